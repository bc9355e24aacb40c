import assert from 'node:assert/strict';
import { chmodSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { loadAnsibleConfig } from '../../src/core/ansible-config.js';
import { MAX_TEXT_FILE_BYTES, readTextFile } from '../../src/core/text-file.js';
import { inputError, scratchFiles } from '../support/scratch-files.js';

function load(text: string, env = {}) {
  return loadAnsibleConfig({ cwd: scratchFiles({ 'ansible.cfg': text }), env });
}

describe('ansible.cfg', () => {
  it('reads both separators, comments, quotes and continued lines', () => {
    const config = load(
      '\ufeff# note\r\n[defaults]\r\nFORKS: 20 ; note\r\nremote_user = "me"\r\n' +
        '[ssh_connection]\r\nssh_args = -o A=1\r\n  -o B=%h\r\n[tags]\r\nskip = a, b\r\n',
    );
    assert.deepEqual([config.forks, config.remoteUser, config.sshArgs], [20, 'me', '-o A=1\n-o B=%h']);
    assert.deepEqual(config.skipTags, ['a', 'b']);
  });

  it('lets a variable win over the file, and the ssh setting over the general one', () => {
    const text = '[defaults]\ntimeout = 1\nforks = 2\n[ssh_connection]\ntimeout = 3\n';
    const config = load(text, { ANSIBLE_FORKS: '4' });
    assert.deepEqual([config.timeout, config.forks], [3, 4]);
  });

  it('starts paths from the folder of the file, and from the working folder in a variable', () => {
    const cwd = scratchFiles({ 'etc/ansible.cfg': '[defaults]\nroles_path = roles:~/r:$BASE/r\n' });
    const env = { ANSIBLE_CONFIG: 'etc', ANSIBLE_INVENTORY: 'a,b', HOME: '/home/me', BASE: '/base' };
    const config = loadAnsibleConfig({ cwd, env });
    assert.deepEqual(config.rolesPath, [join(cwd, 'etc/roles'), '/home/me/r', '/base/r']);
    assert.deepEqual(config.inventory, [join(cwd, 'a'), join(cwd, 'b')]);
  });

  it('passes over a file in a folder that anyone may write to', () => {
    const cwd = scratchFiles({
      'ansible.cfg': '[defaults]\nforks = 1\n',
      'home/.ansible.cfg': '[defaults]\nforks = 2',
    });
    chmodSync(cwd, 0o777);
    const config = loadAnsibleConfig({ cwd, env: { HOME: join(cwd, 'home') } });
    assert.equal(config.forks, 2);
    assert.match(config.warnings[0].message, /anyone may write/);
  });

  it('warns of a setting that is not followed, unless it asks for what happens anyway', () => {
    const { warnings } = load('[defaults]\nretry_files_enabled = no\nenable_task_debugger = yes\npipelining = true\n');
    assert.deepEqual(
      warnings.map(({ position }) => position?.line),
      [3],
    );
  });

  for (const [line, words] of [
    ['forks = many', /whole number/],
    ['forks = 5 # note', /comment/],
    ['fact_caching = redis', /memory or jsonfile/],
    ['error_on_undefined_vars = false', /not supported/],
    ['forks', /name = value/],
    ['timeout = 2', /twice/],
  ] as const) {
    it(`refuses "${line}"`, () => {
      assert.throws(() => load(`[defaults]\ntimeout = 1\n${line}\n`), inputError('ansible.cfg:3', words));
    });
  }
});

describe('text files', () => {
  it('are refused if they are not UTF-8, or too large', () => {
    const folder = scratchFiles({ wide: Buffer.from('\ufeffa: 1', 'utf16le'), large: '' });
    truncateSync(join(folder, 'large'), MAX_TEXT_FILE_BYTES + 1);
    assert.throws(() => readTextFile(join(folder, 'wide')), inputError('wide', /UTF-8/));
    assert.throws(() => readTextFile(join(folder, 'large')), inputError('large', /32 MiB/));
  });
});
