import assert from 'node:assert/strict';
import { defaultVersion } from '../../src/cluster/spec/versions/lookup.js';
import { useDefaultCluster } from './cluster.js';

describe('Flannel with dual stack', function () {
  this.timeout(900_000);
  this.bail(true);
  const cluster = useDefaultCluster({ nodes: 3, ipv6: true });

  it('lets pods reach each other and a Service in both families', async () => {
    await cluster().init(3);
    cluster().set('network', { kube_network_plugin: 'flannel', ipv6_stack: true });
    await cluster().run('apply');
    assert.equal((await cluster().versions()).flannel_version, defaultVersion('flannel_version'));
    await cluster().startWeb();
    await cluster().assertPodsConnect(3, 2);
  });

  it('changes nothing the second time, and has no error', () => cluster().assertSettled());

  it('comes back by itself after a worker is restarted', async () => {
    await cluster().lab.restart('node2');
    await cluster().assertPodsConnect(3, 2);
  });

  it('leaves nothing after a reset', async () => {
    await cluster().run('reset', '--yes');
    assert.deepEqual(await cluster().networkTraces(), ['', '', '']);
  });
});
