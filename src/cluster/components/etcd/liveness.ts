// Whether etcd runs at an address that there is no login for, as far as the other hosts can tell.
import { isIP } from 'node:net';
import { sh } from '../../../transport/command.js';
import { readAnswer } from '../../../transport/probe.js';
import { hintFrom, outputOf } from '../../../transport/question.js';
import type { IpVersion } from '../../../values/ip.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import { readFirewall } from '../../hosts/firewall/read.js';
import { findBlocks } from '../../hosts/firewall/rules.js';
import { plainAddress } from '../../hosts/listeners.js';
import { dialFrom, isRefusal, type DialOutcome } from '../../hosts/reach.js';
import { refuseByReset } from '../../hosts/resets.js';
import { hostPort, type Endpoint } from '../../spec/addresses/endpoints.js';
import { ETCD_CLIENT_PORT, ETCD_PEER_PORT } from '../../spec/layout.js';

/** A member dials a peer that is away ten times a second. */
const LISTEN_SECONDS = 1;

/** What one host has seen of one member. The last three are looked at only after a refusal. */
export interface Signs {
  readonly host: string;
  /** Of dials to its ports; undefined if the host could not try. */
  readonly peer: DialOutcome | undefined;
  readonly client: DialOutcome | undefined;
  readonly ssh: DialOutcome | undefined;
  /** It calls this host's peer port. */
  readonly isCalling?: boolean;
  readonly isReset?: boolean;
  /** A rule of this host that may have answered in its place, or why the rules are not known. */
  readonly ownRule?: string | undefined;
}

export interface Liveness {
  readonly state: 'alive' | 'stopped' | 'unreached';
  readonly evidence: readonly string[];
}

/** The addresses that are connected to the host's member as its peers. */
export async function readCallers({ remote }: ClusterHost): Promise<Set<string>> {
  const command = sh`ss -Htn state established ${`sport = :${ETCD_PEER_PORT}`}`;
  const sockets = await readAnswer(remote, outputOf("etcd's connections", command));
  return new Set(Array.from(sockets.matchAll(/(\S+):\d+\s*$/gm), ([, address]) => plainAddress(address!)));
}

/** Where the host's own member is down, a listener takes its place for a moment: its peers keep calling. */
async function listenForCallers({ remote, addresses }: ClusterHost): Promise<string[]> {
  const port = hostPort({ address: addresses.bind.value, port: ETCD_PEER_PORT });
  const command = sh`SYSTEMD_LOG_TARGET=console SYSTEMD_LOG_LEVEL=info \
    timeout ${LISTEN_SECONDS} systemd-socket-activate -a --inetd -l ${port} /bin/true 2>&1 </dev/null`;
  const log = await readAnswer(remote, hintFrom("who calls etcd's peer port", command));
  return Array.from(log.matchAll(/^Connection from (\S+):\d+ to /gm), ([, address]) => plainAddress(address!));
}

async function lookIntoRefusals(host: ClusterHost, refusing: readonly Endpoint[]): Promise<Partial<Signs>[]> {
  if (refusing.length === 0) return [];
  const [connected, callers, resets, { tables, unread }] = await Promise.all([
    readCallers(host),
    listenForCallers(host),
    refuseByReset(host.remote, refusing),
    readFirewall(host.remote, 'all'),
  ]);
  const source = host.addresses.bind.value;
  return refusing.map(({ address: destination, port }, index) => {
    const family = (isIP(destination) || isIP(source)) as IpVersion;
    const [block] = findBlocks(tables, { direction: 'output', protocol: 'tcp', family, source, destination, port });
    const ownRule = block ? `it has the rule ${block.rule}` : unread[0]?.sentence;
    return { isCalling: connected.has(destination) || callers.includes(destination), isReset: resets[index]!, ownRule };
  });
}

async function readSigns(host: ClusterHost, members: readonly Endpoint[]): Promise<Signs[]> {
  const dials = members.flatMap(({ address, port: peerPort }) =>
    [peerPort, ETCD_CLIENT_PORT, host.survey.sshPort].map((port) => ({ kind: 'connect' as const, address, port })),
  );
  const outcomes = await dialFrom(host.remote, dials);
  const refusing = members.filter((_, index) => isRefusal(outcomes[3 * index]));
  const details = await lookIntoRefusals(host, refusing);
  return members.map((member, index) => {
    const [peer, client, ssh] = outcomes.slice(3 * index);
    return { host: host.name, peer, client, ssh, ...details[refusing.indexOf(member)] };
  });
}

/** Only a refusal by the member's own kernel tells a stopped member from one behind a broken network. */
function judgeSigns({ peer, client, ssh, isCalling, isReset, ownRule }: Signs): [Liveness['state'], string] {
  if (peer?.kind === 'passed') return ['alive', 'its peer port takes connections'];
  if (client?.kind === 'passed') return ['alive', 'its client port takes connections'];
  if (isCalling) return ['alive', 'it calls the peer port here'];
  if (!peer) return ['unreached', 'no connection could be tried'];
  if (!isRefusal(peer)) return ['unreached', peer.kind === 'failed' ? peer.error : 'no answer'];
  if (ownRule) return ['unreached', `refused, perhaps by this very host: ${ownRule}`];
  if (!isReset) return ['unreached', 'refused with an ICMP error, which a firewall sends and a closed port does not'];
  if (isRefusal(ssh)) return ['unreached', 'refused, but so is SSH, as by a firewall that refuses every port'];
  return ['stopped', 'its peer port is closed'];
}

export function livenessOf(seen: readonly Signs[]): Liveness {
  const verdicts = seen.map(judgeSigns);
  const shown = (['alive', 'stopped'] as const).find((sought) => verdicts.some(([state]) => state === sought));
  const evidence = verdicts.flatMap(([state, why], index) =>
    state === (shown ?? 'unreached') ? `from ${seen[index]!.host}: ${why}` : [],
  );
  // One that no host could try may be alive.
  return { state: shown ?? (seen.some(({ peer }) => peer) ? 'unreached' : 'alive'), evidence };
}

/** `members` are their peer ports. */
export async function readLiveness(hosts: readonly ClusterHost[], members: readonly Endpoint[]): Promise<Liveness[]> {
  const signs = await Promise.all(hosts.map((host) => readSigns(host, members)));
  return members.map((_, index) => livenessOf(signs.map((ofHost) => ofHost[index]!)));
}
