import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { loadAnsibleConfig } from '../../src/core/ansible-config.js';
import { loadDataFile } from '../../src/values/data-file.js';
import { pyStr } from '../../src/values/text.js';
import type { Dict } from '../../src/values/value.js';
import { encryptVault, VaultSecrets } from '../../src/values/vault-secrets.js';
import { loadVaultSecrets } from '../../src/values/vault-sources.js';
import { inputError, scratchFiles } from '../support/scratch-files.js';

// Written by ansible-vault 2.17.6 with the salt "pepper".
const [unlabelled, labelled] = ['1.1', '1.2'].map((version) =>
  readFileSync(new URL(`fixtures/vault-${version}.txt`, import.meta.url), 'utf8'),
);
const PLAINTEXT = 'secret: é\n';
const secret = (id: string, password = 'correct horse') => ({ id, password: Buffer.from(password) });
const vault = new VaultSecrets([secret('other', 'wrong'), secret('default')]);

describe('vault', () => {
  it('opens what ansible-vault wrote, also after a trip through Windows', () => {
    for (const text of [unlabelled, labelled, `\ufeff${labelled.replaceAll('\n', ' \r\n')}`]) {
      assert.equal(vault.decrypt(text).toString(), PLAINTEXT);
    }
  });

  it('writes byte for byte what ansible-vault writes', () => {
    assert.equal(encryptVault(Buffer.from(PLAINTEXT), secret('default'), 'pepper'), unlabelled);
    assert.equal(encryptVault(Buffer.from(PLAINTEXT), secret('prod'), 'pepper'), labelled);
  });

  it('gives back any bytes', () => {
    const property = fc.property(fc.uint8Array({ maxLength: 40 }), (bytes) => {
      const plaintext = Buffer.from(bytes);
      assert.deepEqual(vault.decrypt(encryptVault(plaintext, secret('default'))), plaintext);
    });
    fc.assert(property, { seed: 4, numRuns: 30 });
  });

  const refusals: [string, VaultSecrets, string, RegExp][] = [
    ['no password', new VaultSecrets(), labelled, /--vault-password-file/],
    ['a wrong password', new VaultSecrets([secret('prod', 'wrong')]), labelled, /Decryption failed.*prod/],
    ['another label under vault_id_match', new VaultSecrets([secret('dev')], true), labelled, /Decryption failed/],
    [
      'changed data',
      vault,
      labelled.replace(/..\n$/, (end) => (end === '30\n' ? '31\n' : '30\n')),
      /Decryption failed/,
    ],
    ['data cut short', vault, labelled.slice(0, 120), /damaged/],
    ['plain text', vault, 'a: 1', /not vault-encrypted/],
  ];
  for (const [name, secrets, text, words] of refusals) {
    it(`refuses ${name}`, () => assert.throws(() => secrets.decrypt(text, { file: 'v' }), inputError('v', words)));
  }

  it('decrypts a file at once, and an inline value only when it is used', () => {
    const folder = scratchFiles({ whole: unlabelled, inline: `a: 1\nb: !vault |\n${labelled.replace(/^/gm, '  ')}` });
    const inline = (secrets: VaultSecrets) => (loadDataFile(join(folder, 'inline'), secrets) as Dict).get('b')!;
    assert.deepEqual(loadDataFile(join(folder, 'whole'), vault), new Map([['secret', 'é']]));
    assert.equal(pyStr(inline(vault)), PLAINTEXT);
    const locked = inline(new VaultSecrets());
    assert.throws(() => pyStr(locked), inputError('inline:2', /no vault secrets/));
  });

  it('shows no password when it is printed', () => {
    assert.doesNotMatch(inspect(vault, { depth: null }) + JSON.stringify(vault), /password/);
  });

  describe('passwords', () => {
    const folder = scratchFiles({
      'ansible.cfg': '',
      plain: ' correct horse\r\n',
      'script.sh': '#!/bin/sh\n[ $# = 0 ] && echo correct horse',
      'ring-client.sh': '#!/bin/sh\n[ "$*" = "--vault-id prod" ] && echo correct horse',
      empty: '\n',
    });
    const config = (env = {}) => loadAnsibleConfig({ cwd: folder, env });
    const opens = (secrets: VaultSecrets) => assert.equal(secrets.decrypt(labelled).toString(), PLAINTEXT);

    for (const file of ['plain', 'script.sh', 'ring-client.sh']) {
      it(`come from ${file}`, async () =>
        opens(await loadVaultSecrets({ ids: [`prod@${join(folder, file)}`] }, config())));
    }

    it('come from the configuration and from a prompt', async () => {
      opens(await loadVaultSecrets({}, config({ ANSIBLE_VAULT_PASSWORD_FILE: 'plain' })));
      opens(await loadVaultSecrets({ ask: true }, config(), () => Promise.resolve('correct horse')));
    });

    it('are refused when empty, missing, or from a script that fails', async () => {
      const load = (file: string) => loadVaultSecrets({ passwordFiles: [join(folder, file)] }, config());
      await assert.rejects(load('empty'), /is empty/);
      await assert.rejects(load('missing'), inputError('missing', /no such file/));
      await assert.rejects(load('ring-client.sh'), inputError('ring-client.sh', /exit code 1/));
    });
  });
});
