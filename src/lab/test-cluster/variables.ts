import type { Variables } from '../group-variables.js';
import type { LabShape } from '../options.js';
import type { Route } from '../route.js';

/** etcd's own defaults. A first election waits for up to the whole timeout. */
const QUICK_ELECTIONS = { etcd_election_timeout: 1000, etcd_heartbeat_interval: 100 };

/** At its default rate the controller manager takes five seconds to make its controllers' accounts, and no pod starts. */
const QUICK_START = { 'kube-api-qps': '200', 'kube-api-burst': '400' };

function controlPlaneArguments(hosts: number): Variables {
  // One of a kind has nobody to wait for, and would exit on a busy machine when it cannot renew its lease.
  const election = hosts === 1 ? { 'leader-elect': 'false' } : {};
  return {
    kube_kubeadm_controller_extra_args: { ...election, ...QUICK_START },
    kube_kubeadm_scheduler_extra_args: election,
  };
}

/** A test cluster has a default StorageClass wherever its provisioner's image can be pulled. */
export function testClusterVariables(
  route: Route,
  { kind, groups }: Pick<LabShape, 'kind' | 'groups'>,
  own: Variables,
): Variables {
  const setsTiming = Object.keys(QUICK_ELECTIONS).some((name) => name in own);
  return {
    ...(!setsTiming && QUICK_ELECTIONS),
    ...(kind === 'node' && controlPlaneArguments(groups.controlPlane.length)),
    ...(route === 'publishers' && kind === 'node' && { local_path_provisioner_enabled: true }),
    ...own,
  };
}
