import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inventoryText } from '../../../src/lab/inventory-files.js';
import { temporaryLab } from '../../support/lab.js';
import { delayingRelay } from '../relay.js';
import { PACKAGES, WEB_PORT, WORK } from './modules.js';

/** One `systemd` host, which is started when a case first needs it. */
export class Target {
  private started: ReturnType<typeof start> | undefined;

  /** As root, and not through SSH. */
  async run(script: string): Promise<string> {
    return (await (this.started ??= start())).lab.output('node1', script);
  }

  async inventory(roundTripMs: number): Promise<string> {
    const { lab, far } = await (this.started ??= start());
    return roundTripMs === 0 ? lab.inventory : far;
  }

  async close(): Promise<void> {
    await (await this.started)?.close();
  }
}

async function start() {
  const { lab, remove } = await temporaryLab({ kind: 'systemd', python: true, nodes: 1, packages: PACKAGES });
  const host = lab.host('node1');
  const relay = await delayingRelay(host.ssh, 50);
  // Beside the lab's own inventory, it has the same group_vars.
  const far = join(lab.dir, 'far.yaml');
  writeFileSync(far, inventoryText(lab.dir, [{ ...host, ssh: relay }], lab.groups));
  writeFileSync(join(lab.dir, 'group_vars/all/python.yml'), 'ansible_python_interpreter: /usr/bin/python3\n');
  const key = await lab.output('node1', 'cat /etc/ssh/ssh_host_ed25519_key.pub');
  writeFileSync(lab.knownHosts, `[${relay.address}]:${relay.port} ${key}\n`, { flag: 'a' });
  await lab.output('node1', `mkdir ${WORK}; systemd-run python3 -m http.server -b 127.0.0.1 -d ${WORK} ${WEB_PORT}`);
  const close = (): Promise<unknown> => {
    relay.close();
    return remove();
  };
  return { lab, far, close };
}
