import type { Variables } from '../group-variables.js';
import type { Route } from '../route.js';

/** etcd's own defaults. A first election waits for up to the whole timeout. */
const QUICK_ELECTIONS = { etcd_election_timeout: 1000, etcd_heartbeat_interval: 100 };

/** A test cluster has a default StorageClass wherever its provisioner's image can be pulled. */
export function testClusterVariables(route: Route, etcdOnly: boolean, own: Variables): Variables {
  const setsTiming = Object.keys(QUICK_ELECTIONS).some((name) => name in own);
  return {
    ...(!setsTiming && QUICK_ELECTIONS),
    ...(route === 'publishers' && !etcdOnly && { local_path_provisioner_enabled: true }),
    ...own,
  };
}
