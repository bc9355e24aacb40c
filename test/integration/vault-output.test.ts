import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createAuthority } from '../../src/cluster/pki/certificates.js';
import { kubeconfigText } from '../../src/cluster/kube-api/kubeconfig.js';
import { encryptVault } from '../../src/values/vault-secrets.js';
import { useLab } from '../support/lab.js';
import { scratchFiles } from '../support/scratch-files.js';
import { tsprov } from '../support/tsprov.js';

describe('what the cluster commands show of secrets', function () {
  this.timeout(120_000);
  const lab = useLab({ kind: 'systemd', nodes: 1 });

  /** Everything that a command prints and writes, with `word` and some lines from a vault. */
  async function outputOf(command: string, word: string) {
    const variables = JSON.stringify({ word, lines: `${word} up\n${word} down` });
    const folder = scratchFiles({
      password: 'pw',
      'vault.yml': encryptVault(Buffer.from(variables), { id: '', password: Buffer.from('pw') }),
      'uses.yml': "etcd_extra_vars: {ONE: '{{ word }}', TWO: '{{ lines | indent(4) | to_json }}'}",
    });
    const files = ['events', 'report', 'junit'];
    const { stdout, stderr, exitCode } = await tsprov(
      [
        command,
        '-i',
        lab().inventory,
        '--tags=etcd',
        '--vault-password-file=password',
        '-e@vault.yml',
        '-e@uses.yml',
      ].concat(files.map((name) => `--${name}=${name}`)),
      { cwd: folder },
    );
    assert.equal(exitCode, 0, stdout + stderr);
    return [stdout, stderr, ...files.map((name) => readFileSync(join(folder, name), 'utf8'))].join('\n');
  }

  it("has none of a vault's text, new or former", async () => {
    const applied = await outputOf('apply', 'zebra$"quagga');
    assert.match(await lab().output('node1', 'cat /etc/etcd.env'), /ONE="zebra\\\$\\"quagga"/);
    const planned = await outputOf('plan', 'okapi$`tapir');
    assert.match(planned, /\+ONE="\[removed\]"/);
    assert.doesNotMatch(applied + planned, /zebra|quagga|okapi|tapir/);
  });

  it('says whose kubeconfig it has fetched, and until when', async () => {
    const pair = await createAuthority('admin', 40, 'ecdsa');
    const target = { clusterName: 'c', user: 'admin', server: { address: '127.0.0.1', port: 6443 } };
    const text = Buffer.from(kubeconfigText(target, pair.certificate, pair)).toString('base64');
    await lab().output('node1', `mkdir -p /etc/kubernetes; echo ${text} | base64 -d > /etc/kubernetes/admin.conf`);
    const output = join(scratchFiles({}), 'admin.conf');
    const { stdout } = await tsprov(['kubeconfig', '-i', lab().inventory, '--user', 'alice', '-o', output]);
    const end = execFileSync('openssl', ['x509', '-noout', '-enddate'], { input: pair.certificate, encoding: 'utf8' });
    assert.match(stdout, /--user alice is only the SSH login/);
    assert.ok(
      stdout.includes(`cluster-admin until ${new Date(end.split('=')[1]).toISOString().slice(0, 10)}.`),
      stdout,
    );
  });
});
