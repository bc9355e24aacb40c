// The pools, peers and advertisements that have left `metallb_config`.
import { NO_CHANGE, type Change } from '../../change.js';
import type { Cluster } from '../../cluster.js';
import { listNames } from '../../spec/spec.js';
import { removalOf } from '../apply-objects.js';
import { withApi, type KubeClient } from '../client.js';
import { findLeftovers } from '../leftovers.js';
import type { KubeObject } from '../objects.js';
import { METALLB_KINDS, METALLB_NAMESPACE, metalLbResources } from './metallb.js';

const POOL_ANNOTATIONS = ['metallb.io', 'metallb.universe.tf'].map((domain) => `${domain}/ip-allocated-from-pool`);

async function removable(cluster: Cluster, api: KubeClient): Promise<KubeObject[]> {
  const wanted = metalLbResources(cluster.settings.metallb_config);
  const kinds = { cluster: [], namespaced: METALLB_KINDS };
  const leftovers = await findLeftovers(api, wanted, /./, kinds, [METALLB_NAMESPACE]);
  const pools = leftovers.filter(({ kind }) => kind === 'IPAddressPool').map(({ metadata }) => metadata.name);
  const services = pools.length > 0 ? await api.list<KubeObject>('/api/v1/services') : [];
  const used = pools.filter((pool) => {
    const users = services
      .filter(({ metadata }) => POOL_ANNOTATIONS.some((name) => metadata.annotations?.[name] === pool))
      .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
    const message = `MetalLB's pool ${pool} has left metallb_config, but stays while ${listNames(users)} would lose an address.`;
    if (users.length > 0) cluster.emit({ type: 'notice', message });
    return users.length > 0;
  });
  // Any of the others may be what announces that address.
  return used.length > 0 ? [] : leftovers;
}

export function inspectMetalLbLeftovers(cluster: Cluster): Promise<Change> {
  return withApi(
    cluster,
    async (api) => removalOf(await removable(cluster, api)),
    () => NO_CHANGE,
  );
}
