import assert from 'node:assert/strict';
import { useDefaultCluster } from './cluster.js';

describe('Calico with IPv6 alone', function () {
  this.timeout(900_000);
  this.bail(true);
  const cluster = useDefaultCluster({ nodes: 2, ipv6: true });

  it('has one pool, with VXLAN, and pods that reach each other', async () => {
    await cluster().initWith(cluster().lab.hosts.map(({ address, address6 }) => `${address6},${address}`));
    await cluster().run('apply');
    const pools = await cluster().field('ippools.crd.projectcalico.org', ".items[*].spec['cidr','vxlanMode']");
    assert.equal(pools, 'fd85:ee78:d8a6:8607::1:0/112 Always');
    await cluster().startWeb();
    await cluster().assertPodsConnect(2);
  });

  it('changes nothing the second time, and has no error', () => cluster().assertSettled());
});
