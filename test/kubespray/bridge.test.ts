// Each case runs under real Ansible and under tsprov, which borrows that installation's support code.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import { quote } from '../../src/transport/command.js';
import { transcriptOf } from '../engine/case.js';
import { useSshd } from '../transport/sshd.js';
import { ansibleFolder, collectionsPath, kubesprayFolder } from './ansible.js';

const CASES = packageFile('test/kubespray/bridge-cases');

async function compare(name: string, connection: string): Promise<void> {
  const environment = [
    `PATH=${quote(`${process.env.PATH}:${ansibleFolder()}`)}`,
    `ANSIBLE_COLLECTIONS_PATH=${quote(collectionsPath())}`,
    `ANSIBLE_LIBRARY=${quote(join(kubesprayFolder(), 'library'))}`,
    'ANSIBLE_PIPELINING=1',
  ];
  const hosts = `-- hosts --\nh1 ansible_python_interpreter=${ansibleFolder()}/python3 ${connection}\n`;
  const text = hosts + readFileSync(join(CASES, name), 'utf8').replace(/^playbook /gm, `${environment.join(' ')} $&`);
  const expected = await transcriptOf(text, () => [join(ansibleFolder(), 'ansible-playbook')]);
  assert.deepEqual([...new Set(expected.match(/^exit \d+$/gm))], ['exit 0'], expected);
  const actual = await transcriptOf(text, () => [process.execPath, packageFile('dist/cli.js'), 'playbook']);
  assert.equal(actual, expected, 'the transcripts differ');
}

describe('modules that tsprov does not have run as under Ansible', function () {
  this.timeout(600_000);
  const sshd = useSshd();

  for (const name of readdirSync(CASES)) {
    it(`${name}, on a local connection`, () => compare(name, 'ansible_connection=local'));

    it(`${name}, over SSH`, async () => {
      const { port } = await sshd.start('Subsystem=sftp internal-sftp');
      const options = `-F ${sshd.path('ssh_config')} -i ${sshd.path('key')} -o StrictHostKeyChecking=accept-new`;
      await compare(name, `ansible_host=127.0.0.1 ansible_port=${port} ansible_ssh_args='${options}'`);
    });
  }
});
