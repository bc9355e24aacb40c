import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { captureInTmux } from '../../scripts/picture/capture.js';
import { terminalSvg } from '../../scripts/picture/svg.js';
import { needProgram } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';

describe('the picture of a run', function () {
  this.timeout(300_000);

  it('has the colours of a real terminal, and its text as text', async () => {
    await needProgram('tmux');
    await needProgram('xmllint');
    const line = String.raw`seq 60; printf '\033[32m<b>&\nstill\033[39m plain\n'; exit 3`;
    const { lines, exitCode } = captureInTmux(line, 100, scratchFiles({}));
    const input = terminalSvg(lines, 100);
    const textOf = (path: string) => String(execFileSync('xmllint', ['--xpath', `string(${path})`, '-'], { input }));
    assert.deepEqual([exitCode, lines.length], [3, 63]);
    assert.deepEqual(
      ['//*[@font-weight]', '(//*[@fill="#3fb950"])[1]', '(//*[@fill="#3fb950"])[2]'].map((path) =>
        textOf(path).trim(),
      ),
      [`$ ${line}`, '<b>&', 'still'],
    );
  });
});
