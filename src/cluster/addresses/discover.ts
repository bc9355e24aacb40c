import { finding, type Finding } from '../../core/findings.js';
import type { IpVersion } from '../../values/ip.js';
import type { SurveyedHost } from '../cluster.js';
import { isReachable } from '../hosts/reach.js';
import type { InterfaceAddress } from '../hosts/survey.js';
import type { ClusterSpec } from '../spec/spec.js';
import { BIND_VARIABLE } from './plan.js';

/** So many peers try each candidate, besides etcd and the control plane, which keeps a large cluster linear. */
const WORKERS_ASKED = 3;

/** The bind address of a host that does not set one: the only candidate that its peers reach. */
export async function discoverAddress(
  cluster: ClusterSpec<SurveyedHost>,
  host: SurveyedHost,
  family: IpVersion,
  holders: ReadonlyMap<string, number>,
): Promise<string | Finding> {
  const all = host.survey.addresses.filter((found) => found.family === family && found.isCandidate);
  // An address that a running service already uses stays, whatever has been added beside it.
  const inUse = all.find(({ address }) => host.survey.boundAddresses.includes(address));
  if (inUse) return inUse.address;
  // One that several hosts have, such as Vagrant's 10.0.2.15, leads each of them to itself.
  const distinct = all.filter(({ address }) => holders.get(address) === 1);
  const candidates = distinct.length > 1 ? await reachedByPeers(cluster, host, distinct) : distinct;
  if (candidates.length === 1) return candidates[0]!.address;
  // Alone in the cluster, a host has no peer whose view could differ from its default route.
  const routed = cluster.hosts.length === 1 && candidates.find(({ hasDefaultRoute }) => hasDefaultRoute);
  if (routed) return routed.address;

  const variable = BIND_VARIABLE[family];
  const problem = all.length === 0 ? 'no' : candidates.length === 0 ? 'no reachable' : 'more than one usable';
  return finding({
    code: all.length === 0 && cluster.families.includes(6) ? 'ipv6-unsupported-path' : 'address-ambiguous',
    hosts: [host.name],
    message: `${host.name} has ${problem} IPv${family} address, and ${variable} is not set`,
    evidence: all.map((found) => {
      const verdict = !distinct.includes(found)
        ? 'other hosts have it too'
        : candidates.includes(found)
          ? 'usable'
          : 'peers do not reach it';
      return `${found.address} on ${found.device}: ${verdict}`;
    }),
    fix: `Set ${variable} of ${host.name} to the IPv${family} address that the cluster should use.`,
    source: host.source(),
  });
}

/** How many hosts have each address. */
export function countHolders(hosts: readonly SurveyedHost[]): Map<string, number> {
  const holders = new Map<string, number>();
  for (const { survey } of hosts) {
    for (const address of new Set(survey.addresses.map((found) => found.address))) {
      holders.set(address, (holders.get(address) ?? 0) + 1);
    }
  }
  return holders;
}

async function reachedByPeers(
  cluster: ClusterSpec<SurveyedHost>,
  host: SurveyedHost,
  candidates: readonly InterfaceAddress[],
): Promise<InterfaceAddress[]> {
  const everyone = [...cluster.etcdHosts, ...cluster.controlPlanes, ...cluster.nodes.slice(0, WORKERS_ASKED)];
  const peers = [...new Set(everyone)].filter((peer) => peer !== host);
  const reached = await Promise.all(
    candidates.map(async ({ address }) => {
      const answers = peers.map(({ remote }) => isReachable(remote, address, host.survey.sshPort));
      return (await Promise.all(answers)).every(Boolean);
    }),
  );
  return candidates.filter((_, index) => reached[index]);
}
