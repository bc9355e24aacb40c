// What the cluster has and the inventory does not. It is reported, and never removed unasked.
import { finding, type Finding } from '../../core/findings.js';
import { memberOf, type EtcdView } from '../components/etcd/view.js';
import { listNodes } from '../components/kubelet/nodes.js';
import type { Cluster } from '../hosts/cluster.js';
import { withApi } from '../kube-api/client.js';
import type { HostSpec } from '../spec/spec.js';
import { staleFinding } from './etcd/membership.js';
import type { LiveCheck } from './live.js';

export function unlistedMembers({ hosts, members = [] }: EtcdView): Finding[] {
  return members
    .filter((member) => !hosts.some((host) => memberOf(host, members) === member || host.memberName === member.name))
    .map((member) => ({ ...staleFinding(member), severity: 'warning' }));
}

export function unlistedNodes(hosts: readonly HostSpec[], nodeNames: Iterable<string>): Finding[] {
  const listed = new Set(hosts.filter(({ isNode }) => isNode).map(({ nodeName }) => nodeName));
  return [...nodeNames]
    .filter((name) => !listed.has(name))
    .map((name) =>
      finding({
        code: 'node-unlisted',
        severity: 'warning',
        hosts: [name],
        message: `Kubernetes has the node ${name}, which is no node of the inventory`,
        fix: `List its host again, or take it out: tsprov remove-node ${name}`,
      }),
    );
}

function hasApiServer({ controlPlanes }: Cluster): boolean {
  return controlPlanes.some(({ survey }) => survey.installed.apiServer);
}

export const unlistedNodesCheck: LiveCheck = {
  name: 'unlisted-nodes',
  async run({ cluster, absent, withKubernetes }) {
    // Under --limit, a worker that is down has been left out of the cluster.
    if (!withKubernetes || !hasApiServer(cluster) || cluster.hosts.some(({ isHeld }) => isHeld)) return [];
    const nodes = await withApi(cluster, listNodes, () => new Map<string, unknown>());
    return unlistedNodes([...cluster.hosts, ...absent], nodes.keys());
  },
};
