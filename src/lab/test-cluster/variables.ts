import type { Variables } from '../group-variables.js';
import type { Route } from '../route.js';

/** A test cluster has a default StorageClass wherever its provisioner's image can be pulled. */
export function testClusterVariables(route: Route, own: Variables): Variables {
  return { ...(route === 'publishers' && { local_path_provisioner_enabled: true }), ...own };
}
