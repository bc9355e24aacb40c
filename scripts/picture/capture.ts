import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import { sh } from '../../src/transport/command.js';

export interface Capture {
  /** With their colour codes, and with those that have scrolled off. */
  readonly lines: string[];
  readonly exitCode: number;
}

/** Shows a prompt and runs one line of shell in a terminal of its own, where `tsprov` is this checkout's. */
export function captureInTmux(line: string, columns: number, cwd: string): Capture {
  const dir = mkdtempSync(join(tmpdir(), 'tsprov-picture-'));
  const [script, exitFile] = [join(dir, 'script'), join(dir, 'exit-code')];
  const server = ['-u', '-S', join(dir, 'socket'), '-f', '/dev/null'];
  const tmux = (...words: string[]): string => execFileSync('tmux', [...server, ...words], { encoding: 'utf8' });
  const steps = [
    sh`tsprov() { ${process.execPath} ${packageFile('dist/cli.js')} "$@"; }`,
    sh`printf '\\033[1m$ %s\\033[0m\\n' ${line}`,
    sh`(unset NO_COLOR; eval ${line}); echo $? > ${exitFile}`,
    // The pane has to outlive the capture.
    sh`sleep 0.2; tmux ${server} wait-for -S ended; read`,
  ];
  writeFileSync(script, steps.map(({ text }) => text).join('\n'));
  try {
    tmux('new-session', '-d', '-x', String(columns), '-y', '40', '-c', resolve(cwd), 'bash', script);
    tmux('wait-for', 'ended');
    const screen = tmux('capture-pane', '-e', '-p', '-S', '-');
    tmux('kill-server');
    return { lines: screen.trimEnd().split('\n'), exitCode: Number(readFileSync(exitFile, 'utf8')) };
  } finally {
    rmSync(dir, { recursive: true });
  }
}
