import { Command, script, sh } from '../../../transport/command.js';
import { hostNamed, type WritableCluster } from '../cluster.js';
import { allFinished } from '../wait.js';
import { mustRun } from '../write.js';
import type { FirewallFinding } from './advice.js';

/** Runs exactly the commands that the findings print. */
export async function openFirewalls(cluster: WritableCluster, findings: readonly FirewallFinding[]): Promise<void> {
  const names = [...new Set(findings.flatMap(({ hosts }) => hosts))];
  await allFinished(
    names.map(async (name) => {
      const commands = findings.filter(({ hosts }) => hosts.includes(name)).flatMap((found) => found.commands);
      const steps = [sh`set -e; PATH=$PATH:/usr/sbin:/sbin`, ...commands.map((command) => new Command(command))];
      await mustRun(hostNamed(cluster, name), 'open its firewall', script(steps));
      for (const command of commands) cluster.emit({ type: 'notice', host: name, message: `firewall: ${command}` });
      cluster.emit({ type: 'changed', message: `open the firewall on ${name}` });
    }),
  );
}
