import { InputError } from '../../core/errors.js';
import { sh } from '../../transport/command.js';
import type { Lab } from '../lab.js';

const TABLE = 'inet tsprov_partition';

export interface Sender {
  readonly address: string;
  /** None while the host is stopped. */
  readonly macs: readonly string[];
}

/** nftables input that replaces the last partition. Pods' packets have other addresses, but their host's MAC. */
function partitionRules(unheard: readonly Sender[]): string {
  const drops = unheard.flatMap(({ address, macs }) => [
    `ip saddr ${address} drop`,
    ...macs.map((mac) => `ether saddr ${mac} drop`),
  ]);
  const table = [`table ${TABLE} {`, 'chain cut {', 'type filter hook prerouting priority raw;', ...drops, '}', '}'];
  return [`add table ${TABLE}`, `delete table ${TABLE}`, ...(drops.length > 0 ? table : []), ''].join('\n');
}

/** Cuts these hosts off from the others, and no others. With none, the network is whole again. */
export async function partition(lab: Lab, names: readonly string[]): Promise<void> {
  const side = new Set(names.map((name) => lab.host(name).name));
  if (side.size === lab.hosts.length) {
    throw new InputError('no host is left on the other side', { fix: 'name the hosts of one side only' });
  }
  const running = await lab.runningHosts();
  const macsOf = async (name: string): Promise<string[]> =>
    running.includes(name) ? (await lab.output(name, 'cat /sys/class/net/eth*/address')).split('\n') : [];
  const senders = await Promise.all(
    lab.hosts.map(async ({ name, address }) => ({ name, address, macs: await macsOf(name) })),
  );
  await Promise.all(
    running.map((name) => {
      const rules = partitionRules(senders.filter((other) => side.has(other.name) !== side.has(name)));
      return lab.output(name, sh`printf %s ${rules} | nft -f -`.text);
    }),
  );
}
