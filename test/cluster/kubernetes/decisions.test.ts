import assert from 'node:assert/strict';
import { resolverFile } from '../../../src/cluster/components/kubelet/config.js';
import { configureCalico } from '../../../src/cluster/components/network/calico.js';
import { configureFlannel } from '../../../src/cluster/components/network/flannel.js';
import { metadataPatch } from '../../../src/cluster/components/kubelet/node-metadata.js';
import { standIns } from '../../support/network-manifests.js';
import { hostSpec, plannedCluster } from '../specs.js';

const containerOf = (objects) => objects.at(-1).spec.template.spec.containers[0];
const environmentOf = (objects) => Object.fromEntries(containerOf(objects).env.map(({ name, value }) => [name, value]));

describe("the pod network's manifest", () => {
  it('gives Calico the range, the address and the encapsulation of the plan', () => {
    const objects = standIns.calico();
    configureCalico(plannedCluster([], { kube_pods_subnet: '10.5.0.0/16' }), objects);
    assert.deepEqual(environmentOf(objects), {
      KEPT: 'yes',
      FELIX_USAGEREPORTINGENABLED: 'false',
      IP: 'autodetect',
      IP_AUTODETECTION_METHOD: 'kubernetes-internal-ip',
      CALICO_IPV4POOL_CIDR: '10.5.0.0/16',
      CALICO_IPV4POOL_VXLAN: 'Always',
      CALICO_IPV4POOL_IPIP: 'Never',
    });
    assert.equal(containerOf(objects).image, 'quay.io/calico/node:v0');
  });

  it("keeps Calico's installer off the standard plugins", () => {
    const objects = standIns.calico();
    const installer = { name: 'install-cni', image: 'docker.io/calico/cni:v0' };
    objects[1].spec.template.spec.initContainers = [installer];
    configureCalico(plannedCluster([]), objects);
    assert.match(JSON.stringify(installer), /quay\.io.*SKIP_CNI_BINARIES.*portmap/);
  });

  it('turns IPv4 off in Calico for an IPv6 cluster', () => {
    const objects = standIns.calico();
    configureCalico(plannedCluster([], {}, [6]), objects);
    assert.equal(environmentOf(objects).IP, 'none');
    assert.equal(environmentOf(objects).CALICO_IPV6POOL_CIDR, 'fd85:ee78:d8a6:8607::1:0/112');
    assert.match(JSON.stringify(objects[0]), /assign_ipv4\\": \\"false.*assign_ipv6\\": \\"true/);
  });

  it('gives Flannel the range, the address and the transport of the plan', () => {
    const objects = standIns.flannel();
    configureFlannel(
      plannedCluster([], { flannel_backend_type: 'host-gw', github_image_repo: 'mirror:5000/gh' }),
      objects,
    );
    const network = JSON.parse(objects[1].data['net-conf.json']);
    assert.deepEqual(network, {
      Network: '10.233.64.0/18',
      Kept: true,
      EnableIPv4: true,
      EnableIPv6: false,
      Backend: { Type: 'host-gw' },
    });
    assert.deepEqual(containerOf(objects).args, ['--kept', '--iface=$(NODE_IP)']);
    assert.equal(containerOf(objects).image, 'mirror:5000/gh/flannel-io/flannel:v0');
  });

  it('is refused if it is another product', () => {
    assert.throws(() => configureCalico(plannedCluster([]), standIns.flannel()), /no DaemonSet named calico-node/);
  });
});

describe("a node's host", () => {
  const resolvers = [
    [['127.0.0.53'], true, '/run/systemd/resolve/resolv.conf'],
    [['10.0.0.2'], true, '/etc/resolv.conf'],
    [['10.0.0.2'], false, '/etc/resolv.conf'],
  ] as const;
  for (const [nameservers, hasResolvedUplink, expected] of resolvers) {
    it(`with resolver ${nameservers[0]} and systemd-resolved ${hasResolvedUplink ? 'on' : 'off'} gives pods ${expected}`, () => {
      assert.equal(resolverFile({ ...hostSpec('a'), survey: { nameservers, hasResolvedUplink } }), expected);
    });
  }
});

describe("a Node's labels and taints", () => {
  const controlPlane = { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' };
  const foreign = { key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' };

  it('taint a control-plane host that is no worker, beside the taints of others', () => {
    const patch = metadataPatch(hostSpec('a', {}, { isWorker: false }), {
      metadata: { name: 'a' },
      spec: { taints: [foreign] },
    });
    assert.deepEqual(patch.spec.taints, [foreign, controlPlane]);
  });

  it('lose that taint when the host becomes a worker', () => {
    const annotations = { 'tsprov/owned': `${controlPlane.key}:NoSchedule` };
    const patch = metadataPatch(hostSpec('a'), {
      metadata: { name: 'a', annotations },
      spec: { taints: [controlPlane, foreign] },
    });
    assert.deepEqual(patch.spec.taints, [foreign]);
  });

  it('need no patch on a plain worker', () => {
    const node = { metadata: { name: 'a', labels: { mine: 'yes' } }, spec: { taints: [foreign] } };
    assert.equal(metadataPatch(hostSpec('a', {}, { isControlPlane: false }), node), undefined);
  });
});
