import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  closeSync,
  existsSync,
  linkSync,
  lstatSync,
  openSync,
  readFileSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import { loadDataFile } from '../../src/values/data-file.js';
import { pyStr } from '../../src/values/text.js';
import type { Dict } from '../../src/values/value.js';
import { encryptVault, VaultSecrets } from '../../src/values/vault-secrets.js';
import { scratchFiles } from '../support/scratch-files.js';

const secret = (password: string, id = 'default') => ({ id, password: Buffer.from(password) });
const sealed = (text: string, id?: string) => encryptVault(Buffer.from(text), secret('one', id));

function workspace(files: Record<string, string>) {
  const cwd = scratchFiles({ 'ansible.cfg': '', one: 'one\n', two: 'two\n', ...files });
  const path = (name: string) => join(cwd, name);
  const read = (name: string) => readFileSync(path(name), 'utf8');
  return {
    path,
    read,
    open: (name: string, password = 'one') => new VaultSecrets([secret(password)]).decrypt(read(name)).toString(),
    tsprov: (line: string, { input = '', editor = 'false' } = {}) => {
      const args = ['--import', import.meta.resolve('tsx'), packageFile('src/cli.ts'), ...line.split(' ')];
      const env = { ...process.env, EDITOR: editor };
      return spawnSync(process.execPath, args, { cwd, env, input, encoding: 'utf8' });
    },
  };
}

describe('tsprov inventory', () => {
  it('shows a host with its vaulted, playbook and extra variables', () => {
    const { tsprov } = workspace({
      hosts: 'h a=1\n',
      'host_vars/h': sealed('b: 2'),
      'site/group_vars/all': 'c: 3',
      more: 'f: 6',
    });
    const { stdout } = tsprov(
      'inventory -i hosts --host h --vault-id one --playbook-dir site -e d=4 -e {"e":5} -e @more',
    );
    assert.deepEqual(JSON.parse(stdout), { a: 1, b: 2, c: 3, d: '4', e: 5, f: 6 });
  });

  it('fails on a broken inventory with file and line, and prints no result', () => {
    const { status, stdout, stderr } = workspace({ hosts: '[web]\n[all:children]\nwbe\n' }).tsprov(
      'inventory -i hosts --list',
    );
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, /hosts:3/);
  });

  it("has Ansible's exit code for a missing action", () => {
    assert.equal(workspace({}).tsprov('inventory -i a,').status, 5);
  });
});

describe('tsprov vault', () => {
  it('encrypts through a link, for the owner only', () => {
    const { tsprov, open, path } = workspace({ real: 'a: 1\n' });
    symlinkSync('real', path('link'));
    tsprov('vault encrypt --vault-password-file one link');
    assert.equal(open('real'), 'a: 1\n');
    assert.deepEqual([lstatSync(path('link')).isSymbolicLink(), statSync(path('real')).mode & 0o777], [true, 0o600]);
  });

  it('overwrites the plain text that it replaces, unless another link has it', () => {
    const { tsprov, read, path } = workspace({ alone: 'a: 1', linked: 'b: 2' });
    linkSync(path('linked'), path('other'));
    const descriptor = openSync(path('alone'), 'r');
    tsprov('vault encrypt --vault-password-file one alone linked');
    assert.deepEqual([readFileSync(descriptor, 'utf8'), read('other')], ['\0\0\0\0', 'b: 2']);
    closeSync(descriptor);
  });

  it('changes no file if one of them cannot be opened', () => {
    const good = sealed('a');
    const { tsprov, read } = workspace({ good, plain: 'b' });
    assert.equal(tsprov('vault decrypt --vault-id one good plain').status, 1);
    assert.equal(read('good'), good);
  });

  it('rekeys, and keeps the mode', () => {
    const { tsprov, open, read, path } = workspace({ file: sealed('a') });
    chmodSync(path('file'), 0o640);
    tsprov('vault rekey --vault-id one --new-vault-id prod@two file');
    assert.deepEqual([open('file', 'two'), statSync(path('file')).mode & 0o777], ['a', 0o640]);
    assert.match(read('file'), /^\$ANSIBLE_VAULT;1\.2;AES256;prod\n/);
  });

  it('edits under the same label, and removes the plain copy', () => {
    const editor = '#!/bin/sh\necho b >> "$1"; printf %s "$1" > copy';
    const { tsprov, open, read } = workspace({ file: sealed('a\n', 'prod'), editor });
    tsprov('vault edit --vault-id one file', { editor: './editor' });
    assert.equal(open('file'), 'a\nb\n');
    assert.match(read('file'), /;prod\n/);
    assert.equal(existsSync(read('copy')), false);
  });

  it('creates a file that it can view', () => {
    const { tsprov } = workspace({});
    tsprov('vault create --vault-id one --skip-tty-check new/file', { editor: 'cp two' });
    assert.equal(tsprov('vault view --vault-id one new/file').stdout, 'two\n');
  });

  it('encrypts stdin as a variable', () => {
    const { tsprov, path } = workspace({});
    tsprov('vault encrypt_string --vault-id one --stdin-name key --output vars.yml', { input: 'x y' });
    const variables = loadDataFile(path('vars.yml'), new VaultSecrets([secret('one')])) as Dict;
    assert.equal(pyStr(variables.get('key')!), 'x y');
  });
});
