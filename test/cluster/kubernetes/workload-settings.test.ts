import assert from 'node:assert/strict';
import { podNetworkPorts } from '../../../src/cluster/checks/network/connections.js';
import { corednsObjects } from '../../../src/cluster/components/dns/coredns.js';
import { configureCalico } from '../../../src/cluster/components/network/calico.js';
import { chartValues } from '../../../src/cluster/components/network/cilium.js';
import { readWorkloadVersions } from '../../../src/cluster/components/versions/workloads.js';
import { imagesOf } from '../../../src/cluster/kube-api/pod-images.js';
import { ADD_ONS } from '../../../src/cluster/spec/add-ons/index.js';
import { calicoEnvironment } from '../../../src/cluster/spec/features/network.js';
import { inRegistry } from '../../../src/cluster/spec/objects/edit.js';
import { addOnStandIns } from '../../support/add-on-manifests.js';
import { standIns } from '../../support/network-manifests.js';
import { plannedCluster, specFrom } from '../specs.js';

async function clusterFrom(variables: object) {
  const { hosts, settings } = await specFrom(variables);
  return plannedCluster(hosts, settings);
}

const podOf = (objects) => objects.find(({ kind }) => kind === 'Deployment').spec.template.spec;

describe("an image's own name and tag", () => {
  const cilium = { kube_network_plugin: 'cilium' };
  const rows: [object, string, string][] = [
    [{ quay_image_repo: 'q.test' }, 'quay.io/calico/node:v1', 'q.test/calico/node:v1'],
    [
      { calico_node_image_repo: 'quay.io/me/n', quay_image_repo: 'q.test' },
      'quay.io/calico/node:v1',
      'quay.io/me/n:v1',
    ],
    [{ calico_node_image_repo: 'r.test/n' }, 'quay.io/calico/cni:v1', 'quay.io/calico/cni:v1'],
    [{ calico_cni_image_tag: '1.2.3' }, 'quay.io/calico/cni:v1.2.3', 'quay.io/calico/cni:v1.2.3'],
    [
      { metallb_enabled: true, metallb_image_tag: 'mine' },
      'quay.io/metallb/speaker:v1',
      'quay.io/metallb/speaker:mine',
    ],
    [{ kube_network_plugin: 'flannel', flannel_image_repo: 'r.test/f' }, 'docker.io/flannel/flannel:v1', 'r.test/f:v1'],
    [{ ...cilium, cilium_image_tag: 'mine' }, 'quay.io/cilium/cilium:v1@sha256:ab', 'quay.io/cilium/cilium:mine'],
    ...['r.test:5000/o', 'r.test:5000/o-generic'].map((name): [object, string, string] => [
      { ...cilium, cilium_operator_image_repo: name },
      'quay.io/cilium/operator-generic:v1@sha256:ab',
      'r.test:5000/o-generic:v1@sha256:ab',
    ]),
    [{}, 'redis:7', 'redis:7'],
  ];
  for (const [variables, published, expected] of rows)
    it(`make ${expected} of ${published} with ${JSON.stringify(variables)}`, async () =>
      assert.equal(inRegistry(published, (await specFrom(variables)).settings), expected));
});

describe('the settings of workloads', () => {
  const affinity = { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [] } };

  for (const [name, variable] of [
    ['cert_manager', 'cert_manager_affinity'],
    ['metrics_server', 'metrics_server_extra_affinity'],
  ])
    it(`give ${name} its affinity`, async () => {
      for (const [stated, expected] of [
        [affinity, affinity],
        [[], undefined],
      ]) {
        const { settings } = await specFrom({ [`${name}_enabled`]: true, [variable]: stated });
        assert.deepEqual(podOf(ADD_ONS[name].configure(settings, addOnStandIns[name]())).affinity, expected);
      }
    });

  it('place CoreDNS, and add to its zone', async () => {
    const objects = corednsObjects(
      await clusterFrom({
        ...{ coredns_affinity: affinity, dns_extra_tolerations: [{ key: 'k' }], coredns_image_tag: 'mine' },
        ...{ enable_coredns_k8s_external: true, enable_coredns_k8s_endpoint_pod_names: true },
      }),
    );
    const pod = podOf(objects);
    assert.deepEqual([pod.affinity, pod.tolerations.at(-1)], [affinity, { key: 'k' }]);
    assert.equal(pod.containers[0].image, 'registry.k8s.io/coredns/coredns:mine');
    const { Corefile } = objects.find(({ kind }) => kind === 'ConfigMap').data;
    assert.match(Corefile, /insecure\n +endpoint_pod_names\n[^}]+}\n +k8s_external k8s_external.local\n/);
  });

  it('put Argo CD in its namespace', async () => {
    const { settings } = await specFrom({
      ...{ argocd_enabled: true, argocd_namespace: 'cd', quay_image_repo: 'q.test' },
    });
    const objects = ADD_ONS.argocd.configure(settings, addOnStandIns.argocd());
    assert.deepEqual(objects[0].metadata, { name: 'cd' });
    assert.deepEqual(
      objects.slice(1).map(({ metadata }) => metadata.namespace),
      ['cd', 'cd', 'cd', undefined],
    );
    assert.equal(objects.at(-1).subjects[0].namespace, 'cd');
    assert.deepEqual(imagesOf(objects), ['q.test/a/a:v0', 'q.test/a/a:v0']);
  });

  it("salt Argo CD's password anew for each cluster and password, and otherwise keep its hash", async () => {
    async function hashed(password: string, installed?: string) {
      const { settings } = await specFrom({ argocd_enabled: true, argocd_admin_password: password });
      const objects = ADD_ONS.argocd.configure(settings, addOnStandIns.argocd());
      const secrets = {
        '/api/v1/namespaces/argocd/secrets/argocd-secret': installed && { data: { 'admin.password': btoa(installed) } },
      };
      await ADD_ONS.argocd.addSecrets(settings, objects, async (path) => secrets[path]);
      return atob(objects[3].data['admin.password']);
    }
    // From libxcrypt.
    const known = '$2a$10$tsprov.argocd.admin...1DCD6GcJYyQc7nV5B1ydcLtT35ehyEC';
    assert.equal(await hashed('sesame', known), known);
    const hashes = [known, await hashed('sesame'), await hashed('sesame'), await hashed('other', known)];
    assert.equal(new Set(hashes.map((hash) => /^\$2a\$10\$(.{22}).{31}$/.exec(hash)![1])).size, 4);
    assert.equal(await hashed('sesame', hashes[1]), hashes[1]);
  });

  it("give cert-manager its resolvers, and metrics-server a port in its node's network", async () => {
    const dnsConfig = { nameservers: ['192.0.2.1'] };
    const { settings } = await specFrom({
      ...{ cert_manager_enabled: true, cert_manager_dns_policy: 'None', cert_manager_dns_config: dnsConfig },
      ...{ metrics_server_enabled: true, metrics_server_host_network: true, metrics_server_container_port: 4443 },
    });
    const manager = podOf(ADD_ONS.cert_manager.configure(settings, addOnStandIns.cert_manager()));
    assert.deepEqual([manager.dnsPolicy, manager.dnsConfig], ['None', dnsConfig]);
    const objects = addOnStandIns.metrics_server();
    podOf(objects).containers[0].ports = [{ name: 'https', containerPort: 10250 }];
    const { hostNetwork, containers } = podOf(ADD_ONS.metrics_server.configure(settings, objects));
    assert.deepEqual(
      [hostNetwork, containers[0].args.at(-1), containers[0].ports],
      [true, '--secure-port=4443', [{ name: 'https', containerPort: 4443 }]],
    );
  });

  it("give Calico's pods their Node's ranges, forwarding and WireGuard", async () => {
    const cluster = await clusterFrom({
      ...{ calico_ipam_host_local: true, calico_allow_ip_forwarding: true, calico_wireguard_enabled: true },
    });
    const objects = standIns.calico();
    const pod = objects.at(-1).spec.template.spec;
    pod.initContainers = ['upgrade-ipam', 'install-cni'].map((name) => ({ name, image: 'calico/cni:v0' }));
    configureCalico(cluster, objects);
    assert.deepEqual(JSON.parse(objects[0].data.cni_network_config.replace('__MTU__', '0')), {
      mtu: 0,
      container_settings: { allow_ip_forwarding: true },
      ipam: { type: 'host-local', ranges: [[{ subnet: 'usePodCidr' }]] },
    });
    const env = Object.fromEntries(pod.containers[0].env.map(({ name, value }) => [name, value]));
    assert.deepEqual([env.USE_POD_CIDR, env.FELIX_WIREGUARDENABLED], ['true', 'true']);
    assert.deepEqual(
      pod.initContainers.map(({ name }) => name),
      ['install-cni'],
    );
    assert.deepEqual(podNetworkPorts(cluster, 4).at(-1), { protocol: 'udp', port: 51820 });
  });

  it("keep the Gateway API's release, which its definitions tell", async () => {
    const definition = { metadata: { annotations: { 'gateway.networking.k8s.io/bundle-version': 'v1.3.0' } } };
    const api = { get: async (path: string) => (path.includes('/gatewayclasses.') ? definition : undefined) };
    assert.deepEqual(await readWorkloadVersions(api as never), { gateway_api_version: '1.3.0' });
  });

  it('give Calico its pool, and a Typha that comes before the nodes', async () => {
    const cluster = await clusterFrom({ calico_pool_cidr: '10.233.64.0/20', typha_enabled: true, typha_replicas: 3 });
    const objects = standIns.calico();
    configureCalico(cluster, objects);
    const env = Object.fromEntries(
      objects.at(-1).spec.template.spec.containers[0].env.map(({ name, value }) => [name, value]),
    );
    assert.deepEqual([env.CALICO_IPV4POOL_CIDR, env.FELIX_TYPHAK8SSERVICENAME], ['10.233.64.0/20', 'calico-typha']);
    assert.deepEqual(imagesOf(objects), ['quay.io/calico/typha:v0', 'quay.io/calico/node:v0']);
    assert.equal(objects.at(-2).spec.replicas, 1);
    assert.deepEqual(podNetworkPorts(cluster, 4).at(-1), { protocol: 'tcp', port: 5473 });
  });

  for (const [variables, expected] of [
    [{ cilium_hubble_metrics: ['dns'], cilium_enable_hubble_ui: true }, { enabled: false }],
    [
      {
        cilium_enable_hubble: true,
        cilium_enable_hubble_ui: false,
        cilium_hubble_metrics: ['dns'],
        dns_domain: 'c.test',
      },
      {
        ...{ enabled: true, relay: { enabled: true }, ui: { enabled: false } },
        ...{ metrics: { enabled: ['dns'] }, peerService: { clusterDomain: 'c.test' } },
      },
    ],
  ])
    it(`set Hubble from ${JSON.stringify(variables)}`, async () =>
      assert.deepEqual(
        chartValues(await clusterFrom({ kube_network_plugin: 'cilium', ...variables })).hubble,
        expected,
      ));
});

describe("Felix's choices, which it reads in any case", () => {
  for (const [variable, stated, name, expected] of [
    ['calico_iptables_backend', 'auto', 'FELIX_IPTABLESBACKEND', 'Auto'],
    ['calico_iptables_backend', 'nft', 'FELIX_IPTABLESBACKEND', 'NFT'],
    ['calico_iptables_backend', 'Legacy', 'FELIX_IPTABLESBACKEND', 'Legacy'],
    ['calico_felix_chaininsertmode', 'append', 'FELIX_CHAININSERTMODE', 'Append'],
  ])
    it(`make ${expected} of ${variable}: ${stated}`, async () => {
      const objects = standIns.calico();
      configureCalico(await clusterFrom({ [variable]: stated }), objects);
      const { env } = objects.at(-1).spec.template.spec.containers[0];
      assert.equal(env.find((entry) => entry.name === name).value, expected);
    });

  it('have no others', () => assert.equal(calicoEnvironment.calico_iptables_backend.kind.parse('nftables'), undefined));
});
