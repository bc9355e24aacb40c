// Alpine's apk cannot be had on Debian, so a stand-in notes what it is asked.
import assert from 'node:assert/strict';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagesIn } from '../../../src/modules/packages/apk.js';
import { scratchFiles } from '../../support/scratch-files.js';
import { useLocalHost } from '../support/run-module.js';

const STAND_IN = `#!/bin/sh
[ "$*" = info ] && exec printf 'curl\\njq\\nlibcurl\\n'
echo "$*" >>"$0.calls"`;

describe('apk, with curl and a pinned jq installed', () => {
  const environment = { PATH: '' };
  let tools: string;
  before(() => {
    tools = scratchFiles({ apk: STAND_IN, world: 'curl\njq=1.7-r0\n' });
    chmodSync(join(tools, 'apk'), 0o755);
    environment.PATH = `${tools}:${process.env.PATH}`;
  });
  const local = useLocalHost({ environment });
  const calls = () => (existsSync(`${tools}/apk.calls`) ? readFileSync(`${tools}/apk.calls`, 'utf8') : '');

  const cases: [object, string[], boolean][] = [
    [{ name: ['curl', 'jq'] }, [], false],
    [{ name: ['curl', 'git'] }, ['add git'], true],
    [{ name: 'libcurl' }, ['add libcurl'], true],
    [{ name: 'jq=1.8-r0' }, ['add jq=1.8-r0'], true],
    [{ name: 'jq', state: 'latest' }, ['add --upgrade jq=1.7-r0'], false],
    [{ name: ['jq', 'git'], state: 'absent' }, ['del --purge jq'], true],
    [{ name: 'git', state: 'absent' }, [], false],
    [{ name: 'curl', update_cache: true }, ['update'], false],
    [{ upgrade: true, available: true }, ['upgrade --available'], false],
  ];
  for (const [args, commands, changed] of cases)
    it(`${JSON.stringify(args)} runs ${commands.join() || 'nothing'}`, async () => {
      const earlier = calls();
      const result = await local.run('apk', { world: join(tools, 'world'), ...args });
      assert.equal(calls().slice(earlier.length), commands.map((words) => `--no-progress ${words}\n`).join(''));
      assert.deepEqual([result.changed, result.msg], [changed, undefined]);
    });

  it('reads the names of the packages that changed', () => {
    const output = '( 9/10) Installing git (2.43.0-r0)\n(10/10) Upgrading jq (1.7-r0 -> 1.8-r0)\nOK: 9 MiB in 20 packages';
    assert.deepEqual(packagesIn(output), ['git', 'jq']);
  });
});
