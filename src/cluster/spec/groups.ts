import { finding, type Finding } from '../../core/findings.js';
import { nearestName } from '../../core/nearest.js';
import { formatPosition } from '../../core/source.js';
import type { Inventory } from '../../inventory/inventory.js';

export const GROUP = {
  controlPlane: 'kube_control_plane',
  worker: 'kube_node',
  etcd: 'etcd',
  node: 'k8s_cluster',
} as const;

const LEGACY_NAMES: Readonly<Record<string, string>> = {
  'kube-master': GROUP.controlPlane,
  kube_master: GROUP.controlPlane,
  'kube-control-plane': GROUP.controlPlane,
  'kube-node': GROUP.worker,
  'k8s-cluster': GROUP.node,
};

export function groupSource(inventory: Inventory, group: string): string | null {
  const position = inventory.groupPosition(group);
  return position ? formatPosition(position) : (inventory.sources[0] ?? null);
}

/** Fills kubespray's groups from their old spellings, and `k8s_cluster` from its parts, so that group_vars apply. */
export function completeGroups(inventory: Inventory): Finding[] {
  const legacy = Object.entries(LEGACY_NAMES).filter(([old]) => inventory.hostsOf(old).length > 0);
  const findings = legacy.map(([old, current]) =>
    finding({
      code: 'group-name-legacy',
      severity: 'warning',
      message: `the group ${old} is now called ${current}; its hosts are taken as such`,
      fix: `Rename ${old} to ${current}, and its group_vars with it.`,
      source: groupSource(inventory, old),
    }),
  );
  for (const [old, current] of legacy) {
    // A copy, and not a child group: the old name's variables must not gain precedence over the new one's.
    for (const host of inventory.hostsOf(old)) inventory.addToGroup(host, current);
  }
  inventory.addGroup(GROUP.etcd);
  inventory.addChild(GROUP.node, GROUP.controlPlane);
  inventory.addChild(GROUP.node, GROUP.worker);
  inventory.reconcile();
  return findings;
}

/** In pods, etcd runs on every control-plane host and on no other. */
export function stackEtcd(inventory: Inventory): Finding[] {
  const controlPlanes = inventory.hostsOf(GROUP.controlPlane);
  const apart = inventory.hostsOf(GROUP.etcd).filter((host) => !controlPlanes.includes(host));
  for (const host of controlPlanes) inventory.addToGroup(host, GROUP.etcd);
  inventory.reconcile();
  if (apart.length === 0) return [];
  return [
    finding({
      code: 'variable-invalid',
      hosts: apart,
      message: `etcd_deployment_type is kubeadm, which runs etcd on the control plane, but the group etcd also lists ${apart.join(', ')}`,
      fix: 'Take those hosts out of the group etcd, or set etcd_deployment_type: host.',
      source: groupSource(inventory, GROUP.etcd),
    }),
  ];
}

export function emptyGroupFinding(inventory: Inventory, group: string): Finding {
  const others = inventory.groupNames().filter((name) => name !== group && inventory.hostsOf(name).length > 0);
  const lookalike = nearestName(group, others);
  const listing = inventory.hostCount === 0 ? 'Name an inventory with -i, and list' : 'List';
  return finding({
    code: 'role-group-empty',
    message: `the group ${group} has no host`,
    fix: lookalike ? `Rename the group ${lookalike} to ${group}.` : `${listing} at least one host under ${group}.`,
    source: groupSource(inventory, lookalike ?? group),
  });
}
