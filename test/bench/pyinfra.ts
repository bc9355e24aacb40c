// pyinfra, found through the environment, on a deploy that does the bench playbook's work.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import { timed, type Timed } from './measure.js';
import { CHANGES, SERVICES, type Pass, type Site } from './site.js';

/** The steps that pyinfra counts as carried out: the changes, and each service's check. */
const STEPS = { first: CHANGES.first + SERVICES, unchanged: CHANGES.unchanged + SERVICES };

export async function runPyinfra(program: string, { hosts, names }: Site, pass: Pass, scratch: string): Promise<Timed> {
  const login = { ssh_user: hosts.user, ssh_key: hosts.privateKey, ssh_known_hosts_file: hosts.knownHosts };
  const entries = names.map(({ server, root }, index) => {
    const data = { ...login, ssh_hostname: server.address, ssh_port: server.port, own_root: root };
    return `("host${index}", ${JSON.stringify(data)})`;
  });
  const inventory = join(scratch, 'inventory.py');
  writeFileSync(inventory, `hosts = [${entries.join(', ')}]\n`);
  const deploy = packageFile('test/bench/converge/pyinfra/deploy.py');
  // With --yes it does not look for changes twice.
  const run = await timed(program, ['--yes', '--sudo', '--parallel', String(names.length), inventory, deploy]);
  const [, done, changed] = /Grand total +(\d+) +(\d+) +- /.exec(run.stderr) ?? [];
  assert.deepEqual(
    [done, changed].map(Number),
    [STEPS.first, STEPS[pass]].map((count) => count * names.length),
  );
  return run;
}
