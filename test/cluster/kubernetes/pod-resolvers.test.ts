import assert from 'node:assert/strict';
import { startingResolvers } from '../../../src/cluster/rollout/pod-resolvers.js';
import { hostSpec, plannedCluster } from '../specs.js';

const [CACHE, SERVICE, OWN] = ['169.254.25.10', '10.233.0.3', '192.0.2.53'];
const ON = { enable_nodelocaldns: true };

describe('the name server that a kubelet starts a run with', () => {
  // What the cluster has installed, and what the node's kubelet names.
  const cases = [
    ['a new cluster', ON, {}, undefined, CACHE],
    ['a new cluster without the cache', {}, {}, undefined, SERVICE],
    ['a restore on bare hosts', ON, { savedVersions: {} }, undefined, SERVICE],
    ['new nodes on an old etcd', ON, { etcd: true }, undefined, SERVICE],
    ['a new node', ON, { kubelet: true }, undefined, SERVICE],
    ['turning the cache on', ON, { kubelet: true }, SERVICE, SERVICE],
    ["a node of kubespray's", ON, { kubelet: true, adoption: { isOriginal: true } }, CACHE, CACHE],
    ["a worker added to kubespray's", ON, { kubelet: true, adoption: { isOriginal: false } }, undefined, SERVICE],
    ['a cache that is in use', ON, { kubelet: true }, CACHE, CACHE],
    ['turning the cache off', {}, { kubelet: true }, CACHE, SERVICE],
    ['turning CoreDNS on', {}, { kubelet: true }, OWN, OWN],
    ["a server of the user's", { dns_mode: 'manual', manual_dns_server: OWN }, { kubelet: true }, CACHE, OWN],
  ] as const;
  for (const [name, settings, found, present, expected] of cases) {
    it(`is ${expected} for ${name}`, () => {
      const { savedVersions, adoption, ...installed } = found as { savedVersions?: object; adoption?: never };
      const host = {
        ...hostSpec('a', {}, { adoption, isControlPlane: false }),
        survey: { installed, podResolvers: present && [present] },
      };
      const cluster = { ...plannedCluster([host], settings), savedVersions };
      assert.deepEqual(startingResolvers(cluster as never)(host as never), [expected]);
    });
  }
});
