// Members of the hosts' etcd that the inventory does not list.
import { finding, type Finding, type PlainCode } from '../../../core/findings.js';
import type { Cluster } from '../../hosts/cluster.js';
import { addressIn, etcdPeerUrl } from '../../spec/addresses/endpoints.js';
import { ETCD_PEER_PORT } from '../../spec/layout.js';
import { listNames, namesOf } from '../../spec/spec.js';
import { readLiveness, type Liveness } from './liveness.js';
import { askMember } from './observe.js';

/** A member as a list names it. etcd's settings do not have the IDs. */
export interface Peer {
  readonly id?: string;
  readonly name: string;
  readonly peerUrl: string;
}

export interface Roster {
  readonly peers: readonly Peer[];
  /** A member with a quorum gave it. */
  readonly isCurrent: boolean;
}

/** From a member that serves; or else all that any member says, or has in its settings. */
export async function readRoster({ etcdHosts }: Cluster): Promise<Roster> {
  const holders = etcdHosts.filter(({ survey }) => survey.affiliation.member);
  const replies = await Promise.all(holders.map((host) => askMember(host)));
  const current = replies.find(({ answer }) => answer?.hasQuorum)?.members;
  if (current) return { peers: current, isCurrent: true };
  const recorded = etcdHosts
    .flatMap(({ survey }) => survey.affiliation.recordedMembers)
    .map((entry) => entry.split('='))
    .map(([name = '', peerUrl = '']) => ({ name, peerUrl }));
  const known = [...recorded, ...replies.flatMap(({ members }) => members ?? [])];
  return { peers: [...new Map(known.map((peer) => [peer.peerUrl, peer])).values()], isCurrent: false };
}

export function isListed({ etcdHosts }: Cluster, { id, peerUrl }: Peer): boolean {
  return etcdHosts.some(
    (host) =>
      (id !== undefined && host.survey.affiliation.member?.memberId === id) ||
      peerUrl === etcdPeerUrl(host) ||
      host.survey.addresses.some(({ address }) => address === addressIn(peerUrl)),
  );
}

/** An error if some listen or may have a quorum out of reach, or else a warning. `harm` completes "this would ...". */
export async function outsiderFindings(cluster: Cluster, peers: readonly Peer[], harm: string): Promise<Finding[]> {
  const outsiders = peers.filter((peer) => !isListed(cluster, peer));
  if (outsiders.length === 0) return [];
  const endpoints = outsiders.map(({ peerUrl }) => ({
    address: addressIn(peerUrl),
    port: Number(/:(\d+)(?:,|$)/.exec(peerUrl)?.[1] ?? ETCD_PEER_PORT),
  }));
  const liveness = await readLiveness(cluster.etcdHosts, endpoints);
  const thatAre = (state: Liveness['state']): Peer[] =>
    outsiders.filter((_, index) => liveness[index]!.state === state);
  const [alive, unreached] = [thatAre('alive'), thatAre('unreached')];
  const about = (some: readonly Peer[]): Pick<Finding<PlainCode>, 'code' | 'hosts' | 'evidence'> => ({
    code: 'member-outside',
    hosts: namesOf(some).filter(Boolean).sort(),
    evidence: some.flatMap((peer) => {
      const who = `${peer.name || 'unstarted'} at ${peer.peerUrl}`;
      return liveness[outsiders.indexOf(peer)]!.evidence.map((seen) => `${who}, ${seen}`);
    }),
  });
  const label = (some: readonly Peer[]): string => listNames(some.map(({ name, peerUrl }) => name || peerUrl).sort());
  if (alive.length > 0) {
    const message = `etcd may still run on ${label(alive)}, which the inventory does not list, so this would ${harm}`;
    const fix = 'List every member in the etcd group. Or, on each that is to go for good: systemctl disable --now etcd';
    return [finding({ ...about(alive), message, fix })];
  }
  // Half is a quorum if a peer is a learner.
  if (unreached.length * 2 >= peers.length) {
    const message = `No host can reach ${label(unreached)}, which the inventory does not list. If etcd still runs there, this would ${harm}`;
    const fix = `Make sure that etcd is off there for good, then add: -e '{"tsprov_waive": ["members-unreachable"]}'`;
    return [finding({ ...about(unreached), code: 'members-unreachable', message, fix })];
  }
  const message = `etcd also counted ${label(outsiders)}, which the inventory does not list and no host can reach`;
  const fix = 'Keep etcd from starting there again.';
  return [finding({ ...about(outsiders), severity: 'warning', message, fix })];
}
