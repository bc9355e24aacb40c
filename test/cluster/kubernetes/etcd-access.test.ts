import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../../../src/cluster/hosts/cluster.js';
import { whileEtcdServes } from '../../../src/cluster/components/control-plane/etcd-access.js';
import type { FindingsError } from '../../../src/core/errors.js';
import { framed } from '../checks/host/readings.js';
import { hostSpec, plannedCluster } from '../specs.js';

/** Its one host has no certificates, so etcd never serves it. */
function clusterWithoutEtcd(): Cluster {
  const remote = { name: 'n1', read: async ({ text }) => ({ exitCode: 0, stdout: framed('', text), stderr: '' }) };
  const host = { ...hostSpec('n1', { etcd_election_timeout: 10 }), remote };
  return { ...plannedCluster([host]), emit() {}, signal: new AbortController().signal } as unknown as Cluster;
}

describe('work that needs etcd', () => {
  it('keeps a usable signal once it has ended', async () => {
    const signal = await whileEtcdServes(clusterWithoutEtcd(), (cluster) => Promise.resolve(cluster.signal));
    assert.equal(signal.aborted, false);
  });

  it('is ended with a finding when etcd does not serve', async () => {
    const endless = whileEtcdServes(clusterWithoutEtcd(), ({ signal }) => sleep(50_000, undefined, { signal }));
    await assert.rejects(endless, ({ findings }: FindingsError) => findings[0]!.code === 'apiserver-etcd-unreachable');
  });
});
