import assert from 'node:assert/strict';
import { testImage } from '../../src/lab/index.js';
import { eventually, onEveryHost } from '../support/cluster.js';
import { useDefaultCluster } from './cluster.js';

describe('kube-vip, the DNS cache and the add-ons, on Calico', function () {
  this.timeout(1_200_000);
  this.bail(true);
  const cluster = useDefaultCluster({ nodes: 4 });
  /** An address of the lab's own network that no host has. */
  const spare = (last: number) => cluster().lab.host('node1').address.replace(/\d+$/, String(last));
  const holdersOfAddress = () => onEveryHost(cluster().lab, `ip -o address | grep -c ' ${spare(200)}/' || true`);

  it('come up in one apply', async () => {
    await cluster().allowDnsCache();
    await cluster().init(4, '--control-planes', '3');
    cluster().set('features', {
      ...{ kube_vip_enabled: true, kube_vip_controlplane_enabled: true, kube_vip_arp_enabled: true },
      ...{ kube_vip_address: spare(200), loadbalancer_apiserver: { address: spare(200), port: 6443 } },
      ...{ enable_nodelocaldns: true, metrics_server_enabled: true, local_path_provisioner_enabled: true },
      metallb_enabled: true,
      metallb_config: { address_pools: { lab: { ip_range: [`${spare(210)}/32`] } }, layer2: ['lab'] },
    });
    await cluster().run('apply');
    await cluster().startWeb();
    await cluster().assertPodsConnect(4);
  });

  it("answer pods' questions from the node's cache", async () => {
    const { name, node } = (await cluster().webPods()).at(-1)!;
    assert.match(
      await cluster().kubectl('exec', name, '--', 'cat', '/etc/resolv.conf'),
      /^nameserver 169\.254\.25\.10$/m,
    );
    const hits = async () => {
      const metrics = await cluster().lab.output(node, 'curl -fsS http://127.0.0.1:9253/metrics');
      return Number(/^coredns_cache_hits_total.*type="success".* (\d+)$/m.exec(metrics)?.[1] ?? 0);
    };
    const before = await hits();
    for (let time = 0; time < 3; time++) await cluster().fetchFrom(name, 'web');
    assert.ok((await hits()) > before);
  });

  it('answer kubectl top', () =>
    eventually(async () => {
      const rows = (await cluster().kubectl('top', 'nodes', '--no-headers')).split('\n');
      assert.deepEqual(
        rows.map((row) => /^(node\d) +\d+m /.exec(row)?.[1]),
        ['node1', 'node2', 'node3', 'node4'],
      );
    }));

  it("give a Service an address from MetalLB's pool, which answers from outside", async () => {
    await cluster().kubectl('expose', 'service/web', '--name', 'outside', '--type', 'LoadBalancer');
    await eventually(async () => {
      assert.equal(await cluster().field('service/outside', '.status.loadBalancer.ingress[0].ip'), spare(210));
      const response = await fetch(`http://${spare(210)}:8080/`, { signal: AbortSignal.timeout(3000) });
      assert.match(await response.text(), /^node\d\n$/);
    });
  });

  it("keep a claim's data in a folder of the node", async () => {
    const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Mi' } } };
    const container = { name: 'writer', image: testImage, command: ['sh', '-c', 'echo kept > /data/file'] };
    const pod = {
      restartPolicy: 'Never',
      containers: [{ ...container, volumeMounts: [{ name: 'data', mountPath: '/data' }] }],
      volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
    };
    await cluster().create(
      { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name: 'data' }, spec: claim },
      { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'writer' }, spec: pod },
    );
    await eventually(async () =>
      assert.equal(await cluster().lab.output('node4', 'cat /opt/local-path-provisioner/*/file'), 'kept'),
    );
  });

  it('change nothing the second time, and have no error', () => cluster().assertSettled());

  it("keep the API's address when the host that has it is lost", async () => {
    const { lab } = cluster();
    const holds = await holdersOfAddress();
    assert.deepEqual(holds.toSorted(), ['0', '0', '0', '1']);
    const holder = lab.hosts[holds.indexOf('1')]!.name;
    const viaAddress = ['--server', `https://${spare(200)}:6443`, '--request-timeout=3s'];
    await cluster().kubectl(...viaAddress, 'create', 'configmap', 'before');
    await lab.stop(holder, { force: true });
    await eventually(
      () => cluster().kubectl(...viaAddress, 'label', 'configmap', 'before', 'after=yes', '--overwrite'),
      90,
    );
    await lab.start(holder);
    await cluster().allowDnsCache();
    await cluster().assertPodsConnect(4);
    await cluster().assertSettled();
  });

  it('leave no address and no rule after a reset', async () => {
    await cluster().run('reset', '--yes');
    assert.deepEqual(await holdersOfAddress(), ['0', '0', '0', '0']);
    assert.deepEqual(await cluster().networkTraces(), ['', '', '', '']);
  });
});
