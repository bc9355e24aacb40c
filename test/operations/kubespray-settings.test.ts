// Settings that kubespray accepts, and what they have to give here.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  clusterConfiguration,
  kubeProxyConfiguration,
} from '../../src/cluster/components/control-plane/kubeadm-config.js';
import { frontProxyTrustDomain } from '../../src/cluster/components/control-plane/trust.js';
import { corednsObjects } from '../../src/cluster/components/dns/coredns.js';
import { etcdEnvironment, outdatedSettings } from '../../src/cluster/components/etcd/configuration.js';
import { etcdTrustDomain } from '../../src/cluster/components/etcd/trust.js';
import { kubeletOptions } from '../../src/cluster/components/kubelet/options.js';
import type { Cluster } from '../../src/cluster/hosts/cluster.js';
import { apiServerCertificateNames } from '../../src/cluster/spec/addresses/endpoints.js';
import { openRun } from '../../src/operations/open-run.js';
import { readSpec } from '../../src/operations/read-spec.js';
import { validate } from '../../src/operations/validate.js';
import { plannedCluster } from '../cluster/specs.js';
import { scratchFiles } from '../support/scratch-files.js';

const HOSTS = '[kube_control_plane]\na\nb\nc\n[etcd:children]\nkube_control_plane\n[kube_node]\nd\n';

function inventoryWith(variables: string) {
  return { inventory: [join(scratchFiles({ 'hosts.ini': HOSTS, 'group_vars/all.yml': variables }), 'hosts.ini')] };
}

async function read(variables: string, mayLogIn = false) {
  const opened = await openRun(inventoryWith(variables));
  return readSpec(opened, mayLogIn).finally(() => opened.run.close());
}

async function clusterFrom(variables: string) {
  const { spec, findings } = await read(variables);
  assert.deepEqual(findings, []);
  return plannedCluster(spec.hosts, spec.settings);
}

describe("kubespray's settings", () => {
  const MIRROR = 'kubelet_download_url: https://files.example.org/kubelet';
  const RUNC = 'containerd_runc_runtime: {name: runc, type: io.containerd.runc.v2, options: ';
  const CILIUM = 'kube_network_plugin: cilium\ncilium_';
  const CHART = 'tsprov_charts: [{name: a, chart: "oci://r.test/a", version: 1.2.3, values: ';
  const RATE_LIMIT = `kube_apiserver_enable_admission_plugins: [EventRateLimit]
kube_apiserver_admission_event_rate_limits: {all: {type: Server, qps: 20, burst: 40}}`;
  // The variables, and each finding as `severity code: message`.
  const cases: [string, ...RegExp[]][] = [
    ['kube_pods_subnet: 10.200.0.0/16\ncalico_pool_cidr: "{{ kube_pods_subnet }}"'],
    ['calico_pool_cidr: 10.200.0.0/16', /^error variable-invalid: calico_pool_cidr is not within kube_pods_subnet/],
    ['calico_pool_cidr: 10.233.64.0/20'],
    ['calico_vxlan_mode_ipv6: Never'],
    ['calico_vxlan_mode_ipv6: Always\nipv6_stack: true'],
    ['calico_vxlan_mode_ipv6: Never\nipv6_stack: true', /^warning variable-unsupported: calico_vxlan_mode_ipv6/],
    [`${CILIUM}enable_ipv4: true\ncilium_enable_ipv6: false`],
    [`${CILIUM}enable_ipv6: true\nenable_dual_stack_networks: true`],
    [`${CILIUM}enable_ipv6: true`, /^warning variable-unsupported: cilium_enable_ipv6/],
    [`${CILIUM}enable_ipv6: false\nipv6_stack: true`, /^warning variable-unsupported: cilium_enable_ipv6/],
    [`${CILIUM}enable_ipv4: false`, /^warning variable-unsupported: cilium_enable_ipv4/],
    [`${CILIUM}identity_allocation_mode: crd`],
    [`${CILIUM}identity_allocation_mode: kvstore`, /^warning variable-unsupported: cilium_identity_allocation_mode/],
    ['cilium_identity_allocation_mode: kvstore'],
    ['dns_upstream_forward_extra_opts: {policy: sequential}\nold_dns_domains: [old.test]'],
    ['dns_upstream_forward_extra_opts: [prefer_udp]', /^error variable-invalid: dns_upstream_forward_extra_opts/],
    ['typha_enabled: true\ntypha_secure: true', /^error variable-unsupported: typha_secure/],
    ['ntp_servers: ["a; b"]\nresolvconf_mode: none\nsearchdomains: ["a b"]'],
    ['ntp_enabled: true\nntp_manage_config: true\nntp_servers: ["a; b"]', /^error \S+ .*ntp_servers\[0\] is 'a; b'/],
    ['searchdomains: ["*"]', /^error \S+ .*searchdomains\[0\] is '\*', which is not a domain/],
    ['cert_manager_enabled: true\ncert_manager_affinity: {nodeAfinity: {}}', /^error \S+ cert_manager_affinity is/],
    ['containerd_additional_runtimes: [{name: kata, type: k, engine: "", root: ""}]\ncontainerd_default_runtime: kata'],
    [
      'containerd_default_runtime: kata',
      ...Array(4).fill(/^error \S+ containerd_default_runtime is kata, which . does not/),
    ],
    ['containerd_additional_runtimes: [{name: runc, type: k}]', ...Array(4).fill(/two runtimes named runc/)],
    ['etcd_cert_dir: "{{ etcd_config_dir }}/ssl"'],
    ['etcd_deployment_type: kubeadm\netcd_cert_dir: "{{ kube_cert_dir }}/etcd"'],
    ['etcd_cert_dir: "{{ kube_cert_dir }}/etcd"', /^error variable-invalid: etcd_cert_dir .* not a folder of its own/],
    ['etcd_cert_dir: /etc/ssl', /not a folder of its own/],
    ['etcd_config_dir: /etc/etcd/'],
    ['dns_mode: coredns_dual', /^warning variable-unsupported: dns_mode asks for a second CoreDNS/],
    ['metallb_enabled: true\nmetallb_ip_range: [192.0.2.1-192.0.2.9]', /^warning \S+ metallb_ip_range/],
    ['containerd_insecure_registries: {a: "http://a"}', /^warning \S+ containerd_insecure_registries/],
    [`${CHART}"{{ '# none' | from_yaml }}"}]`],
    [`${CHART}"{{ 'a: 1\\nb: c: d' | from_yaml }}"}]`, /^error .* Invalid YAML: .*\(line 2 of the filter's text\)/],
    ['gvisor_enabled: true', /^warning variable-unsupported: gvisor_enabled/],
    ['metrics_server_enabled: true\nmetrics_server_host_network: true', /^error .* other than the kubelet's/],
    [`${RUNC}{SystemdCgroup: "{{ containerd_use_systemd_cgroup | ternary('true', 'false') }}"}}`],
    [`${RUNC}{SystemdCgroup: "false"}}`, ...Array(4).fill(/^error .* turns SystemdCgroup off/)],
    ['calico_ipam_host_local: true\nkube_pods_subnet: 10.233.64.0/23', /^error .* cannot give each of 4 nodes/],
    ['kube_api_anonymous_auth: "{{ undef() }}"'],
    ['kube_api_anonymous_auth: "{{ mistyped }}"', /^error \S+ kube_api_anonymous_auth cannot be evaluated/],
    ['kube_pods_subnet: "{{ undef() }}"', /^error \S+ kube_pods_subnet cannot be evaluated/],
    [
      `kube_kubeadm_scheduler_extra_args: "{{ {'v': 2} if inventory_hostname != 'c' else {} }}"`,
      /^error \S+ kube_kubeadm_scheduler_extra_args .* differs between a and c/,
    ],
    [
      'kube_kubeadm_apiserver_extra_args: {encryption-provider-config: "/{{ inventory_hostname }}"}',
      /differs between a and b/,
      /differs between a and c/,
    ],
    ['calico_cni_version: "{{ calico_version }}"\ncalico_node_image_tag: "v{{ calico_version }}"'],
    ['calico_cni_version: 3.1.0', /^warning variable-unsupported: calico_cni_version/],
    ['quay_image_repo: q.test\ncalico_node_image_repo: q.test/calico/node'],
    ['kube_apiserver_port: 8443\nloadbalancer_apiserver_port: 8443'],
    [`${CILIUM}ipsec_key: hunter2`],
    [`${CILIUM}ipsec_key: hunter2\ncilium_encryption_enabled: true\ncilium_encryption_type: wireguard`],
    [
      `${CILIUM}ipsec_key: hunter2\ncilium_encryption_enabled: true`,
      /^error \S+ cilium_ipsec_key has a value that tsprov/,
      /^error \S+ cilium_encryption_enabled would use IPsec/,
    ],
    [`${CILIUM}ipsec_enabled: true`, /^error variable-unsupported: cilium_ipsec_enabled is True/],
    [`${CILIUM}pool_cidr: 10.9.0.0/16`, /^error variable-unsupported: cilium_pool_cidr/],
    [`${CILIUM}pool_cidr: 10.9.0.0/16\ncilium_ipam_mode: kubernetes`],
    [`${CILIUM}enable_remote_node_identity: false`, /^warning variable-unsupported: cilium_enable_remote_node/],
    [`${CILIUM}agent_custom_args: [--debug]`, /^warning variable-unsupported: cilium_agent_custom_args/],
    [`${CILIUM}deploy_additionally: true`],
    ['cilium_deploy_additionally: true', /^warning variable-unsupported: cilium_deploy_additionally/],
    ['podsecuritypolicy_enabled: true', /^warning variable-unsupported: podsecuritypolicy_enabled/],
    ['calico_ipv4pool_ipip: CrossSubnet'],
    ['kube_pods_subnet_ipv6: nonsense\nmanual_dns_server: nonsense\nauto_renew_certificates_systemd_calendar: "?"'],
    ['ipv6_stack: true\nkube_pods_subnet_ipv6: nonsense', /^error address-invalid/],
    [
      'metallb_enabled: true\nmetallb_config: {speaker: {tollerations: []}}',
      /^warning variable-unknown: metallb_config.speaker.tollerations is a key/,
    ],
    [
      'metallb_enabled: true\nmetallb_config: {layer3: {metallb_peers: {one: {peer_address: hunter2}}}}',
      /^error \S+ metallb_config is wrong: metallb_config.layer3.metallb_peers.one.peer_address is set to a value which is not an IP/,
    ],
    ['loadbalancer_apiserver: {address: 192.0.2.1, name: x}', /^warning \S+ loadbalancer_apiserver.name is a key/],
    [
      'containerd_registries_mirrors: [{prefix: r.test, mirrors: [{host: m.test, skip_verfy: true}]}]',
      /^warning \S+ containerd_registries_mirrors\[0\].mirrors\[0\].skip_verfy is a key/,
    ],
    ['kubeadm_patches: {enabled: false, source_dir: x}'],
    [
      'kube_proxy_nodeport_addresses: [192.0.2.0/24, eth0]',
      /^error \S+ .*addresses\[1\] is 'eth0', which is not a range/,
    ],
    ['kube_apiserver_enable_admission_plugins: [EventRateLimit]', /^error variable-invalid: .* has EventRateLimit/],
    [`${RATE_LIMIT}\nkube_apiserver_admission_control_config_file: true`],
    [RATE_LIMIT, /has EventRateLimit/],
    [`${RATE_LIMIT}\nkube_kubeadm_apiserver_extra_args: {admission-control-config-file: /a}`],
    ['kube_apiserver_enable_admission_plugins: [ImagePolicyWebhook]', /has ImagePolicyWebhook/],
    ['kube_webhook_token_auth: true', /kube_webhook_token_auth needs a URL/],
    ['authorization_modes: [RBAC]', /lacks Node or RBAC/],
    ['authorization_modes: [Node, RBAC, Webhook]', /no webhook is described/],
    ['kube_webhook_authorization: true\nkube_webhook_authorization_url: https://a.test', /not among the authorizers/],
    ['kube_cert_validity_period: 12h', /is '12h', which is not a number of hours from 24 up/],
    ['kubelet_systemd_hardening: true'],
    ['kubelet_static_pod_path: ""', /^warning variable-unsupported/],
    ['download_run_once: true\ndownload_localhost: true', /^warning variable-unsupported: download_run_once/],
    [`${MIRROR}\nmetrics_server_enabled: true`, /^warning manifest-not-mirrored: .* calico and metrics_server come/],
    [`${MIRROR}\ntsprov_calico_manifest_url: https://files.example.org/calico.yaml`],
    [`${MIRROR}\nkube_network_plugin: cni`],
    [
      'os: "{{ ansible_distribution }}"\netcd_data_dir: "/srv/{{ os }}"',
      /^warning variable-needs-facts: etcd_data_dir/,
    ],
    ['etcd_data_dir: "/srv/{{ distribution }}"', /^error variable-invalid: etcd_data_dir cannot be evaluated/],
    ['ansible_user: x\nbin_dir: "/home/{{ ansible_user }}"\ndocker_release: "{{ ansible_distribution }}"'],
  ];
  for (const [variables, ...expected] of cases) {
    it(`gives ${expected.length} finding(s) for ${JSON.stringify(variables)}`, async () => {
      const { findings } = await validate(inventoryWith(variables));
      const lines = findings.map(({ severity, code, message }) => `${severity} ${code}: ${message}`);
      assert.equal(lines.length, expected.length, lines.join('\n'));
      for (const [index, pattern] of expected.entries()) assert.match(lines[index]!, pattern);
      assert.doesNotMatch(JSON.stringify(findings), /hunter2/);
    });
  }

  it("puts the API's name into its certificate, also without a balancer", async () => {
    const cluster = await clusterFrom('apiserver_loadbalancer_domain_name: api.example.org');
    assert.ok(apiServerCertificateNames(cluster).includes('api.example.org'));
  });

  for (const more of ['', 'kube_proxy_nodeport_addresses: "[{{ kube_proxy_nodeport_addresses_cidr }}]"']) {
    it(`limits the node ports ${more ? "through the sample's template" : 'by the range alone'}`, async () => {
      const cluster = await clusterFrom(`kube_proxy_nodeport_addresses_cidr: 192.0.2.0/24, 2001:db8::/64\n${more}`);
      const { nodePortAddresses } = kubeProxyConfiguration(cluster, 'iptables') as { nodePortAddresses: unknown };
      assert.deepEqual(nodePortAddresses, ['192.0.2.0/24', '2001:db8::/64']);
    });
  }

  it('has the kubelet protect the kernel only if that is stated', async () => {
    const fields = async (variables: string, running = {}) =>
      kubeletOptions((await clusterFrom(variables)).hosts[0]!, running);
    assert.deepEqual(await fields('kubelet_protect_kernel_defaults: true'), { protectKernelDefaults: true });
    assert.deepEqual(await fields('kubelet_protect_kernel_defaults: false'), {});
    const running = { protectKernelDefaults: true };
    assert.deepEqual(await fields('kubelet_protect_kernel_defaults: false', running), { protectKernelDefaults: false });
    assert.deepEqual(await fields('{}', running), {});
  });

  it('gives new certificates and CAs the stated lifetimes', async () => {
    const cluster = await clusterFrom('kube_cert_validity_period: 720h0m0s\nkube_ca_cert_validity_period: 17520h');
    const { days, leaves } = frontProxyTrustDomain(cluster as Cluster);
    assert.deepEqual([days, leaves[0]!.profile.days], [730, 30]);
  });

  it('lets DNS start before a cloud controller does', async () => {
    for (const [variables, tolerates] of [
      ['cloud_provider: external', true],
      ['{}', false],
    ] as const)
      assert.equal(JSON.stringify(corednsObjects(await clusterFrom(variables))).includes('/uninitialized'), tolerates);
  });

  for (const [variables, running, restarts] of [
    ['{}', undefined, false],
    ['{}', 'true', false],
    ['{}', 'false', true],
    ['etcd_experimental_initial_corrupt_check: true', undefined, true],
    ['etcd_experimental_initial_corrupt_check: false', 'true', true],
  ] as const) {
    it(`${restarts ? 'restarts' : 'keeps'} an etcd whose corruption check is ${running}, with ${variables}`, async () => {
      const CHECK = 'ETCD_EXPERIMENTAL_INITIAL_CORRUPT_CHECK';
      const [host] = (await clusterFrom(variables)).hosts;
      const installed = new Map(etcdEnvironment(host!, 'a', { members: '', state: 'new' }));
      assert.equal(installed.get(CHECK), String(!variables.endsWith('false')));
      if (running) installed.set(CHECK, running);
      else installed.delete(CHECK);
      assert.deepEqual(outdatedSettings(host!, 'a', installed), restarts ? [CHECK] : []);
    });
  }

  it('needs no range for each node with Calico', async () => {
    const small = 'kube_pods_subnet: 10.200.0.0/23';
    for (const [variables, isOff] of [
      [small, true],
      ['{}', false],
    ] as const) {
      assert.deepEqual((await validate(inventoryWith(variables))).findings, []);
      const cluster = await clusterFrom(variables);
      assert.equal(
        JSON.stringify(clusterConfiguration(cluster, cluster.hosts[0]!)).includes('allocate-node-cidrs'),
        isOff,
      );
    }
    assert.equal((await validate(inventoryWith(`${small}\nkube_network_plugin: flannel`))).ok, false);
  });

  it('gives each control-plane host its own values of the extra flags', async () => {
    const cluster = await clusterFrom(
      'kube_kubeadm_controller_extra_args: {log-file: "/{{ inventory_hostname }}.log"}',
    );
    const values = cluster.controlPlanes.map(
      (host) => /\/(\w)\.log/.exec(JSON.stringify(clusterConfiguration(cluster, host)))?.[1],
    );
    assert.deepEqual(values, ['a', 'b', 'c']);
  });

  for (const [variables, ofKubernetes, ofEtcd, forKubeadm] of [
    ['certificates_key_size: 3072', { rsaBits: 3072 }, { rsaBits: 3072 }, undefined],
    ['kube_asymmetric_encryption_algorithm: RSA-4096', { rsaBits: 4096 }, { rsaBits: 2048 }, 'RSA-4096'],
    ['kube_asymmetric_encryption_algorithm: ECDSA-P256\netcd_deployment_type: kubeadm', 'ecdsa', 'ecdsa', 'ECDSA-P256'],
  ] as const) {
    it(`makes keys as ${JSON.stringify(variables)} says`, async () => {
      const cluster = (await clusterFrom(variables)) as Cluster;
      const [proxy, etcd] = [frontProxyTrustDomain(cluster), etcdTrustDomain(cluster)];
      assert.deepEqual([proxy.keyType, proxy.leaves[0]!.profile.keyType], [ofKubernetes, ofKubernetes]);
      assert.deepEqual([etcd.keyType, etcd.leaves[0]!.profile.keyType], [ofEtcd, ofEtcd]);
      assert.equal(Reflect.get(clusterConfiguration(cluster, cluster.hosts[0]!), 'encryptionAlgorithm'), forKubeadm);
    });
  }

  it("gives ansible_play_hosts the cluster's hosts", async () => {
    const { settings } = await clusterFrom('supplementary_addresses_in_ssl_keys: "{{ ansible_play_hosts }}"');
    assert.deepEqual(settings.supplementary_addresses_in_ssl_keys, ['a', 'b', 'c', 'd']);
  });

  it('lets each control-plane host renew its certificates at its own time', async () => {
    const minute = '{{ 10 + 10 * groups.kube_control_plane.index(inventory_hostname) }}';
    const { controlPlanes } = await clusterFrom(
      `auto_renew_certificates: true\nauto_renew_certificates_systemd_calendar: "Sun 04:${minute}"`,
    );
    assert.deepEqual(
      controlPlanes.map(({ settings }) => settings.auto_renew_certificates_systemd_calendar),
      ['Sun 04:10', 'Sun 04:20', 'Sun 04:30'],
    );
  });

  it("evaluates a setting with the hosts' facts", async () => {
    const { spec, findings } = await read(
      `ansible_connection: local
etcd_data_dir: "/srv/{{ ansible_system | default('none') }}/{{ hostvars.d.ansible_facts.kernel }}"`,
      true,
    );
    assert.deepEqual(findings, []);
    const kernel = readFileSync('/proc/sys/kernel/osrelease', 'utf8').trim();
    assert.equal(spec.hosts[0]!.settings.etcd_data_dir, `/srv/Linux/${kernel}`);
  });

  it('refuses a setting whose fact the host does not have', async () => {
    const { findings } = await read('ansible_connection: local\nip: "{{ ansible_absent0.ipv4.address }}"', true);
    assert.deepEqual(
      findings.map(({ code }) => code),
      ['variable-invalid'],
    );
  });
});
