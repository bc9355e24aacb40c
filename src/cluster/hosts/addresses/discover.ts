import { isIP } from 'node:net';
import { finding, type Finding } from '../../../core/findings.js';
import type { IpVersion } from '../../../values/ip.js';
import { BIND_VARIABLE } from '../../spec/addresses/plan.js';
import type { ClusterSpec } from '../../spec/spec.js';
import type { ClusterHost, SurveyedHost } from '../cluster.js';
import { areReachable } from '../reach.js';
import type { InterfaceAddress } from '../survey.js';
import { userlandFindings } from '../userland.js';
import { routesTo } from './lookup.js';

/** So many peers try each candidate, besides etcd and the control plane, which keeps a large cluster linear. */
const WORKERS_ASKED = 3;

/** The bind address of a host that does not set one: the only candidate that its peers reach. */
export async function discoverAddress(
  cluster: ClusterSpec<SurveyedHost>,
  host: SurveyedHost,
  family: IpVersion,
  holders: ReadonlyMap<string, number>,
): Promise<string | Finding> {
  const all = host.survey.addresses.filter(
    (found) => found.family === family && found.isCandidate && found.address !== cluster.settings.kube_vip_address,
  );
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

  // Without `ip`, a host seems to have no address.
  const [unfit] = userlandFindings(host, host.survey.resources.system.userland);
  if (unfit) return unfit;
  const variable = BIND_VARIABLE[family];
  const problem = all.length === 0 ? 'no' : candidates.length === 0 ? 'no reachable' : 'more than one usable';
  const others = host.survey.addresses.filter(({ isCandidate }) => isCandidate).map(({ address }) => address);
  if (all.length === 0 && others.length > 0) {
    return finding({
      code: 'ipv6-unsupported-path',
      hosts: [host.name],
      message: `the cluster uses IPv${family}, but ${host.name} has only ${others.join(', ')}`,
      fix: `Give ${host.name} an IPv${family} address, or set ipv4_stack and ipv6_stack to what all hosts have.`,
      source: cluster.source(`ipv${family}_stack`) ?? host.source(),
    });
  }
  return finding({
    code: 'address-ambiguous',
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
  const endpoints = candidates.map(({ address }) => ({ address, port: host.survey.sshPort }));
  const answers = await Promise.all(peers.map(({ remote }) => areReachable(remote, endpoints)));
  // A peer that reaches none of them has a fault of its own, and does not help to choose.
  const witnesses = answers.filter((reached) => reached.includes(true));
  if (witnesses.length === 0 && peers.length > 0) return [];
  return candidates.filter((_, index) => witnesses.every((reached) => reached[index]));
}

/** Adds the addresses that each etcd member's routes make it dial its peers from. */
export async function withPeerSources<H extends ClusterHost>(hosts: readonly H[]): Promise<H[]> {
  const members = hosts.filter(({ isEtcd }) => isEtcd);
  return Promise.all(
    hosts.map(async (host) => {
      const family = isIP(host.addresses.bind.value);
      const own = host.survey.addresses.filter((found) => found.family === family && found.isCandidate);
      if (!host.isEtcd || own.length < 2) return host;
      const peers = members
        .filter((peer) => peer !== host)
        .map(({ addresses: { etcd, bind } }) => (isIP(etcd.value) ? etcd : bind).value);
      const sources = Array.from((await routesTo(host.remote, peers)).values(), ({ source }) => source);
      return { ...host, peerSources: own.map(({ address }) => address).filter((address) => sources.includes(address)) };
    }),
  );
}
