import type { ClusterHost } from '../../hosts/cluster.js';
import { isFirewallFinding } from '../../hosts/firewall/advice.js';
import { otherRun } from '../../hosts/lease.js';
import { withHosts } from '../../spec/spec.js';
import type { LiveCheck } from '../live.js';
import { balancerFindings } from './balancer.js';
import { findFaults } from './blame.js';
import { plannedConnections } from './connections.js';
import { describeFaults } from './describe.js';
import { isOwnNameOnLoopback, type Failure } from './failures.js';
import { forwardingFindings } from './forwarding.js';
import { misresolved, nameFindings } from './names.js';
import { firewallReader } from './packets.js';
import { peerSourceFindings } from './peer-sources.js';
import { prove } from './prove.js';

/** Any other host has a finding of its own, which its failed connections would only repeat. */
export function canBeProbed({ survey, addresses }: ClusterHost): boolean {
  const isOnHost = addresses.binds.every(({ value }) => survey.addresses.some(({ address }) => address === value));
  return isOnHost && survey.commands.has('bash');
}

export const connectionCheck: LiveCheck = {
  name: 'connections',
  async run(subject) {
    const { cluster, withKubernetes } = subject;
    const probed = withHosts(cluster, cluster.hosts.filter(canBeProbed));
    const nodes = withKubernetes ? probed.nodes : [];
    const firewallOf = firewallReader();
    // A run that is installing the services needs their ports.
    const mayListen = subject.purpose === 'preflight' || !(await otherRun(probed.hosts));
    const [made] = await Promise.all([
      prove(plannedConnections(probed, withKubernetes), mayListen, subject.onDialling),
      ...nodes.map((host) => firewallOf(host, 'filters')),
    ]);
    const needsOwnName = withKubernetes && cluster.etcdHosts.length === 1;
    const attempts = made.filter(
      (one) => !isOwnNameOnLoopback(one) || (needsOwnName && one.service === 'etcd-client' && one.from.isControlPlane),
    );
    const badNames = new Set(misresolved(attempts));
    const resolved = attempts.filter((attempt) => !badNames.has(attempt));
    const [faults, sources] = await Promise.all([findFaults(resolved, firewallOf), peerSourceFindings(resolved)]);

    const peersOf = ({ service }: Failure, direction: 'input' | 'output'): ClusterHost[] => {
      const alike = attempts.filter((attempt) => attempt.service === service);
      return [...new Set(alike.flatMap(({ from, to }) => (direction === 'input' ? from : (to ?? []))))];
    };
    const blocked = describeFaults(faults, peersOf);
    const openingApi = blocked.filter(isFirewallFinding).filter(({ code }) => code === 'api-endpoint-unreachable');
    const forwarding = nodes.map(async (host) => {
      const opensApi = openingApi.some(({ hosts }) => hosts.includes(host.name));
      return forwardingFindings(cluster, host, await firewallOf(host, 'filters'), opensApi);
    });
    return [
      ...nameFindings(attempts, [...badNames]),
      ...blocked,
      ...sources,
      ...balancerFindings(attempts, subject),
      ...(await Promise.all(forwarding)).flat(),
    ];
  },
};
