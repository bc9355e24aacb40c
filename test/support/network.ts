import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { networkCodes } from '../../src/cluster/checks/network/index.js';
import type { Finding } from '../../src/core/findings.js';
import type { Lab, LabHost } from '../../src/lab/index.js';
import { onEveryHost } from './cluster.js';
import { blamed } from './tsprov.js';

export const MEMBERS = ['node1', 'node2', 'node3'];
/** Three members, and node4 as a router, resolver or bastion that is no part of the cluster. */
export const WITH_ROUTER = { kind: 'systemd', nodes: 4, groups: { workers: ['node2', 'node3'] } } as const;

type Variables = Record<string, unknown>;

/** Writes the lab's inventory again with other variables. An undefined value removes one. */
export function inventoryWith(lab: Lab, ofHost: (host: LabHost) => Variables, ofAll: Variables = {}): string {
  const inventory = parse(readFileSync(lab.inventory, 'utf8'));
  for (const host of lab.hosts) Object.assign(inventory.all.hosts[host.name], ofHost(host));
  Object.assign(inventory.all.vars, { etcd_election_timeout: 1000, etcd_heartbeat_interval: 100 }, ofAll);
  const path = join(lab.dir, 'variant.yaml');
  writeFileSync(path, stringify(inventory));
  return path;
}

/** An unused address of the lab's own subnet that stands for a host's second or public one. */
export const aliasOf = ({ address }: LabHost) => address.replace(/\d+$/, (number) => String(Number(number) + 100));

/** Shell text for the name of a host's device on the lab's main network, which Docker does not fix. */
export const mainDevice = (lab: Lab, host: string) =>
  `$(ip -o address show to ${lab.host(host).address} | cut -d' ' -f2)`;

export const filter = (lab: Lab, host: string, hook: string, rules: string) =>
  lab.output(
    host,
    `nft 'table inet fault { chain ${hook}_rules { type filter hook ${hook} priority 0; ${rules}; }; }'`,
  );

/** Drops packets before any hook that a firewall uses, as a cloud's network would. */
export const dropOutside = (lab: Lab, host: string, match: string) =>
  lab.output(
    host,
    `nft "table netdev cloud { chain edge { type filter hook ingress device ${mainDevice(lab, host)} priority 0; ${match} drop; }; }"`,
  );

/** Makes node4 a cloud's gateway, which holds a public address for each member and translates both ways. */
export async function forwardPublicAddresses(lab: Lab, firstRule = ''): Promise<void> {
  const members = MEMBERS.map((name) => lab.host(name));
  const inward = members.map((host) => `ip daddr ${aliasOf(host)} dnat to ${host.address};`).join(' ');
  const outward = members.map((host) => `ip saddr ${host.address} snat to ${aliasOf(host)};`).join(' ');
  await lab.output(
    'node4',
    `${members.map((host) => `ip address replace ${aliasOf(host)}/24 dev ${mainDevice(lab, 'node4')}`).join('; ')}
    sysctl -qw net.ipv4.ip_forward=1 net.ipv4.conf.all.send_redirects=0 net.ipv4.conf.${mainDevice(lab, 'node4')}.send_redirects=0
    nft flush ruleset
    nft 'table ip cloud { chain inward { type nat hook prerouting priority -100; ${inward} };
      chain outward { type nat hook postrouting priority 100; ${firstRule} ${outward} }; }'`,
  );
}

export const removeEtcd = (lab: Lab) =>
  onEveryHost(
    lab,
    `systemctl kill -s KILL etcd; systemctl stop etcd
    rm -rf /etc/etcd.env /etc/ssl/etcd /var/lib/etcd /var/lib/tsprov /etc/systemd/system/etcd.service
    systemctl daemon-reload; systemctl reset-failed`,
  );

/** Hosts of kind `systemd` cannot be nodes, so only the network's part of a whole diagnosis says anything. */
export const blamedForNetwork = ({ findings }: { findings: readonly Finding[] }) =>
  blamed({ findings: findings.filter(({ code }) => code in networkCodes || code === 'cidr-overlap') });

export const firstError = ({ findings }: { findings: readonly Finding[] }, code: string) =>
  findings.find((found) => found.code === code && found.severity === 'error')!;

/** Runs the commands of every finding as a user would: copied from its fix. */
export async function runPrintedCommands(lab: Lab, { findings }: { findings: readonly Finding[] }): Promise<void> {
  for (const { hosts, fix } of findings.filter((found) => found.fix.includes('run as root'))) {
    await lab.output(
      hosts[0]!,
      [
        'set -e',
        ...fix
          .split('\n')
          .slice(1)
          .filter((line) => !line.endsWith('.')),
      ].join('\n'),
    );
  }
}

/** The filter rules of Oracle Cloud's images: SSH and ICMP come in, and nothing is forwarded. */
export function installOracleRules(lab: Lab): Promise<unknown> {
  const rules = [
    ...['*filter', ':INPUT ACCEPT [0:0]', ':FORWARD ACCEPT [0:0]', ':OUTPUT ACCEPT [0:0]'],
    '-A INPUT -m state --state RELATED,ESTABLISHED -j ACCEPT',
    '-A INPUT -p icmp -j ACCEPT',
    '-A INPUT -i lo -j ACCEPT',
    '-A INPUT -p tcp -m state --state NEW -m tcp --dport 22 -j ACCEPT',
    '-A INPUT -j REJECT --reject-with icmp-host-prohibited',
    '-A FORWARD -j REJECT --reject-with icmp-host-prohibited',
    'COMMIT',
  ];
  const file = '/etc/iptables/rules.v4';
  return onEveryHost(lab, `mkdir -p /etc/iptables; echo '${rules.join('\n')}' > ${file}; iptables-restore ${file}`);
}
