import assert from 'node:assert/strict';
import { apiServerCertificateNames, podResolvers } from '../../../src/cluster/spec/addresses/endpoints.js';
import { podNetworkPorts } from '../../../src/cluster/checks/network/connections.js';
import { etcdEnvironment } from '../../../src/cluster/components/etcd/configuration.js';
import { clusterConfiguration } from '../../../src/cluster/components/control-plane/kubeadm-config.js';
import { kubeletOptions } from '../../../src/cluster/components/kubelet/options.js';
import { configureCalico } from '../../../src/cluster/components/network/calico.js';
import { chartValues } from '../../../src/cluster/components/network/cilium.js';
import { configureFlannel } from '../../../src/cluster/components/network/flannel.js';
import { isBalancedByKubeVip } from '../../../src/cluster/components/control-plane/kube-vip.js';
import { whyReconfigured } from '../../../src/cluster/components/control-plane/pod-restarts.js';
import { yamlText } from '../../../src/cluster/spec/objects/yaml.js';
import { programsOf } from '../../../src/cluster/supply/supplies.js';
import { addOnStandIns } from '../../support/add-on-manifests.js';
import { standIns } from '../../support/network-manifests.js';
import { plannedCluster, specFrom } from '../specs.js';
import { ADD_ONS } from '../../../src/cluster/spec/add-ons/index.js';
import { COMPONENTS } from '../../../src/cluster/components/kubelet/static-pod.js';
import { withGracefulShutdown } from '../../../src/cluster/components/kubelet/shutdown.js';

async function clusterFrom(variables: object) {
  const { hosts, settings } = await specFrom(variables);
  return plannedCluster(hosts, settings);
}

describe('graceful shutdown', () => {
  const cases: [object, unknown[]][] = [
    [{}, ['60s', '20s']],
    [{ shutdownGracePeriod: '2m' }, ['2m', '20s']],
    [{ shutdownGracePeriod: '15s' }, ['15s', undefined]],
    [{ shutdownGracePeriod: '0s' }, ['0s', undefined]],
    [{ shutdownGracePeriodCriticalPods: '5s' }, ['60s', '5s']],
    [{ featureGates: { GracefulNodeShutdown: false } }, [undefined, undefined]],
    [{ shutdownGracePeriodByPodPriority: [{ priority: 0, shutdownGracePeriodSeconds: 9 }] }, [undefined, undefined]],
  ];
  for (const [fields, expected] of cases)
    it(`has the periods ${JSON.stringify(expected)} beside ${JSON.stringify(fields)}`, () => {
      const found = withGracefulShutdown(fields);
      assert.deepEqual([found.shutdownGracePeriod, found.shutdownGracePeriodCriticalPods], expected);
    });
});

describe('variables of features', () => {
  const kubelets: [object, object][] = [
    [{}, {}],
    [{ system_memory_reserved: '1Gi' }, { systemReserved: { memory: '1Gi' } }],
    [
      { kube_reserved: true, kube_cpu_reserved: 1, kube_master_memory_reserved: '2Gi', kube_memory_reserved: '1Gi' },
      { kubeReserved: { cpu: '1', memory: '2Gi', 'ephemeral-storage': '500Mi', pid: '1000' } },
    ],
    [{ eviction_hard: { 'memory.available': '1Gi' } }, { evictionHard: { 'memory.available': '1Gi' } }],
    [{ kubelet_cpu_manager_policy: 'static' }, { cpuManagerPolicy: 'static', kubeReserved: { cpu: '100m' } }],
    [
      { kubelet_shutdown_grace_period_critical_pods: '20s' },
      { shutdownGracePeriod: '60s', shutdownGracePeriodCriticalPods: '20s' },
    ],
    [{ kubelet_max_parallel_image_pulls: 3 }, { serializeImagePulls: false, maxParallelImagePulls: 3 }],
    [{ kubelet_pod_pids_limit: 5, kubelet_config_extra_args: { podPidsLimit: 6 } }, { podPidsLimit: 6 }],
  ];
  for (const [variables, expected] of kubelets) {
    it(`configure a control-plane host's kubelet from ${JSON.stringify(variables)}`, async () => {
      assert.deepEqual(kubeletOptions((await specFrom(variables)).hosts[0]!), expected);
    });
  }

  const resolvers: [object, string[]][] = [
    [{}, ['10.233.0.3']],
    [{ enable_nodelocaldns: true }, ['169.254.25.10']],
    [{ enable_nodelocaldns: true, dns_mode: 'none' }, []],
    [{ dns_mode: 'manual', manual_dns_server: '10.0.0.1, 10.0.0.2' }, ['10.0.0.1', '10.0.0.2']],
  ];
  for (const [variables, expected] of resolvers) {
    it(`give pods their resolvers from ${JSON.stringify(variables)}`, async () => {
      assert.deepEqual(podResolvers(await specFrom(variables)), expected);
    });
  }

  it('add crictl and Helm only where they are needed', async () => {
    const cases = [{}, { kube_version: 'v1.30.4' }, { helm_enabled: true }, { kube_network_plugin: 'cilium' }];
    const last = await Promise.all(cases.map(async (each) => programsOf((await specFrom(each)).hosts[0]!).at(-1)));
    assert.deepEqual(last, ['kubectl', 'crictl', 'helm', 'helm']);
  });

  it("restart only the pod whose inputs changed, in kubeadm's older format too", async () => {
    const cluster = await clusterFrom({ kube_version: '1.29.4' });
    const [before, after] = ['1', '2'].map((digest) => {
      const inputs = { 'kube-apiserver': '0', 'kube-controller-manager': '0', 'kube-scheduler': digest };
      return yamlText(clusterConfiguration(cluster, cluster.hosts[0]!, { inputs }));
    });
    assert.deepEqual(
      COMPONENTS.filter((pod) => whyReconfigured(before!, after!, pod)),
      ['kube-scheduler'],
    );
  });

  it("reach etcd's environment, below etcd_extra_vars", async () => {
    const { hosts } = await clusterFrom({
      etcd_compaction_retention: 1,
      etcd_max_wals: 2,
      etcd_extra_vars: { ETCD_MAX_WALS: 3 },
    });
    const environment = etcdEnvironment(hosts[0]!, 'a', { members: '', state: 'new' });
    assert.deepEqual([environment.get('ETCD_AUTO_COMPACTION_RETENTION'), environment.get('ETCD_MAX_WALS')], ['1', '3']);
  });

  it("reach Calico's and Flannel's manifests, and the ports that preflight proves", async () => {
    const [calico, flannel] = [standIns.calico(), standIns.flannel()];
    const withCalico = await specFrom({ calico_mtu: 1400, calico_vxlan_port: 4790, nat_outgoing: false });
    configureCalico(withCalico, calico);
    assert.match(JSON.stringify(calico), /"veth_mtu":"1400".*NAT_OUTGOING","value":"false".*VXLANPORT","value":"4790"/);
    const withFlannel = await specFrom({
      kube_network_plugin: 'flannel',
      flannel_vxlan_port: 4791,
      flannel_interface: 'eth1',
    });
    configureFlannel(withFlannel, flannel);
    assert.match(JSON.stringify(flannel), /Port\\": 4791.*\["--kept","--iface=eth1"\]/);
    assert.deepEqual(
      [withCalico, withFlannel].map((cluster) => podNetworkPorts(cluster, 4)[0]?.port),
      [4790, 4791],
    );
  });

  it("merge into the values of Cilium's chart", async () => {
    const values = chartValues(
      await clusterFrom({
        ...{ kube_network_plugin: 'cilium', cilium_kube_proxy_replacement: 'strict', cilium_tunnel_mode: 'disabled' },
        cilium_extra_values: { operator: { rollOutPods: true } },
      }),
    );
    assert.deepEqual(
      [values.kubeProxyReplacement, values.routingMode, values.k8sServiceHost, values.operator],
      [true, 'native', '10.9.9.1', { replicas: 1, rollOutPods: true }],
    );
  });

  it("count kube-vip's address only while it is enabled", async () => {
    for (const enabled of [true, false]) {
      const cluster = await clusterFrom({
        ...{ kube_vip_enabled: enabled, kube_vip_controlplane_enabled: true, kube_vip_address: '192.0.2.9' },
        kube_vip_arp_enabled: true,
      });
      const balanced = { ...cluster.settings, loadbalancer_apiserver: { address: '192.0.2.9', port: undefined } };
      assert.equal(apiServerCertificateNames(cluster).includes('192.0.2.9'), enabled);
      assert.equal(isBalancedByKubeVip({ ...cluster, settings: balanced }), enabled);
      assert.equal(isBalancedByKubeVip(cluster), false);
    }
  });

  const addOns: [keyof typeof ADD_ONS, object, RegExp][] = [
    [
      'metrics_server',
      { metrics_server_metric_resolution: '9s' },
      /\["--kept","--kubelet-insecure-tls=true",[^\]]*=9s"\]/,
    ],
    ['cert_manager', { quay_image_repo: 'q.test' }, /"q.test\/c\/c:v0".*solver-image=q.test\/c\/s/],
    ['metallb', { metallb_speaker_enabled: false }, /^(?!.*speaker).*controller/],
    [
      'local_path_provisioner',
      { local_path_provisioner_storage_class: 'fast' },
      /docker.io\/r\/p.*"fast".*class":"true"/,
    ],
  ];
  for (const [name, variables, expected] of addOns) {
    it(`reach the manifest of ${name}`, async () => {
      const { settings } = await specFrom({ [`${name}_enabled`]: true, ...variables });
      assert.match(JSON.stringify(ADD_ONS[name].configure(settings, addOnStandIns[name]())), expected);
    });
  }

  it("become MetalLB's pools, announcements and peers", async () => {
    const peer = { peer_address: '192.0.2.1', peer_asn: 1, my_asn: 2, communities: ['vpn'], address_pool: ['p'] };
    const layer3 = { defaults: { peer_port: 180 }, communities: { vpn: '1:2' }, metallb_peers: { r: peer } };
    const config = { address_pools: { p: { ip_range: ['192.0.2.16/28'] } }, layer2: ['p'], layer3 };
    const { settings } = await specFrom({ metallb_enabled: true, metallb_config: config });
    assert.deepEqual(
      ADD_ONS.metallb.resources!.objects(settings).map(({ kind, spec }) => `${kind} ${JSON.stringify(spec)}`),
      [
        'IPAddressPool {"addresses":["192.0.2.16/28"]}',
        'L2Advertisement {"ipAddressPools":["p"]}',
        'BGPPeer {"myASN":2,"peerASN":1,"peerAddress":"192.0.2.1","peerPort":180}',
        'BGPAdvertisement {"peers":["r"],"ipAddressPools":["p"],"communities":["1:2"]}',
      ],
    );
  });
});
