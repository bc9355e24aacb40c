import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { packageFile } from '../../src/core/package-files.js';
import { validate } from '../../src/operations/validate.js';
import { scratchFiles } from '../support/scratch-files.js';

const GROUPS = '[kube_control_plane]\na\n[etcd]\na\n[kube_node]\nb\n';

function check(hosts: string, files: Record<string, string> = {}) {
  return validate({ inventory: [join(scratchFiles({ 'hosts.ini': hosts, ...files }), 'hosts.ini')] });
}

const withVariables = (yaml: string) => check(GROUPS, { 'group_vars/all.yml': `---\n${yaml}\n` });

describe('validate', () => {
  for (const sample of readdirSync(packageFile('inventory-samples'))) {
    it(`finds nothing in the sample ${sample}`, async () => {
      const { findings, hosts } = await validate({
        inventory: [packageFile(`inventory-samples/${sample}/hosts.yaml`)],
      });
      assert.deepEqual(findings, []);
      assert.deepEqual(hosts[0]?.roles.slice(0, 2), ['etcd', 'control-plane']);
    });
  }

  const cases: [string, () => ReturnType<typeof check>, string][] = [
    ['old group names', () => check('[kube-master]\na\n[etcd]\na\n'), 'warning group-name-legacy hosts.ini:1'],
    ['no etcd host', () => check('[kube_control_plane]\na\n[etcd]\n'), 'error role-group-empty hosts.ini:3'],
    ['a misspelt group', () => check('[etcd]\na\n[kube_controlplane]\na\n'), 'error role-group-empty hosts.ini:3'],
    ['two etcd hosts', () => check(`${GROUPS}[etcd]\nb\n`), 'warning etcd-even-count hosts.ini:3'],
    ['an address behind #', () => check(`a # ip=10.0.0.1\n${GROUPS}`), 'warning ip-commented-out hosts.ini:1'],
    ['a mistyped address', () => check(`a\nb ip=10.0.0.300\n${GROUPS}`), 'error address-invalid hosts.ini:2'],
    [
      'a mistyped access address',
      () => check(`a access_ip=10.0.0.300\n${GROUPS}`),
      'error address-invalid hosts.ini:1',
    ],
    ['IPv4 as ip6', () => check(`a ip6=10.0.0.1\n${GROUPS}`), 'error address-invalid hosts.ini:1'],
    [
      'one address twice',
      () => check(`a ip=10.0.0.1\nb ip=10.0.0.1\n${GROUPS}`),
      'error address-duplicate hosts.ini:2',
    ],
    ['a host inside the pod range', () => check(`a ip=10.233.64.9\n${GROUPS}`), 'error cidr-overlap '],
    ['a name that no Node can have', () => check(`${GROUPS}Big_One\n`), 'error host-name-invalid hosts.ini:7'],
    [
      'two nodes of one name',
      () => check(`a\nb kube_override_hostname=a\n${GROUPS}`),
      'error duplicate-hostname hosts.ini:2',
    ],
    ['a blank address', () => withVariables('access_ip:'), 'warning address-invalid all.yml:2'],
    ['overlapping ranges', () => withVariables('kube_pods_subnet: 10.233.0.0/16'), 'error cidr-overlap all.yml:2'],
    [
      'too few node ranges',
      () => withVariables('kube_pods_subnet: 10.9.0.0/24\nkube_network_plugin: flannel'),
      'error variable-invalid all.yml:2',
    ],
    ['a short version', () => withVariables('kube_version: 1.34'), 'error variable-invalid all.yml:2'],
    ['a short etcd version', () => withVariables('etcd_version: "3.5"'), 'error variable-invalid all.yml:2'],
    ['an unknown network', () => withVariables('kube_network_plugin: weave'), 'error variable-invalid all.yml:2'],
    ['an undefined variable', () => withVariables('bin_dir: "{{ nowhere }}"'), 'error variable-invalid all.yml:2'],
    ['a folder that would break a unit', () => withVariables('bin_dir: "/a b"'), 'error variable-invalid all.yml:2'],
    ['another runtime', () => withVariables('container_manager: crio'), 'error variable-unsupported all.yml:2'],
    [
      'a waived error',
      () => withVariables('container_manager: crio\ntsprov_waive: [variable-unsupported]'),
      'warning variable-unsupported all.yml:2',
    ],
    [
      'a wrong value, even if waived',
      () => withVariables('bin_dir: x\ntsprov_waive: [variable-invalid]'),
      'error variable-invalid all.yml:2',
    ],
    ['a misspelt waiver', () => withVariables('tsprov_waive: [disk_slow]'), 'warning waiver-unknown all.yml:2'],
    [
      'a misspelt waiver of a variable',
      () => withVariables('tsprov_waive: [disk-slow, own-check, container_manger]'),
      'warning waiver-unknown all.yml:2',
    ],
    ['a release of the future', () => withVariables('kube_version: v1.43.0'), 'warning version-too-new all.yml:2'],
    ['a keyword written as a variable', () => withVariables('become: true'), 'warning variable-unsupported all.yml:2'],
    ['a misspelt variable', () => withVariables('kube_versoin: 1.33.4'), 'warning variable-unknown all.yml:2'],
    [
      'a misspelt variable on the command line',
      () =>
        validate({
          inventory: [join(scratchFiles({ 'hosts.ini': GROUPS }), 'hosts.ini')],
          extraVars: ['kube_versoin=1.33.4'],
        }),
      'warning variable-unknown ',
    ],
    ['an etcd without learners', () => withVariables('etcd_version: v3.3.27'), 'error variable-invalid all.yml:2'],
    ['broken YAML', () => withVariables('a: 1\n  b: 2'), 'error input-invalid all.yml:3'],
  ];
  for (const [name, run, expected] of cases) {
    it(`reports ${name}`, async () => {
      const { ok, findings } = await run();
      assert.deepEqual(
        findings.map(({ severity, code, source }) => `${severity} ${code} ${basename(source ?? '')}`),
        [expected],
      );
      assert.ok(findings[0]!.fix);
      assert.equal(ok, expected.startsWith('warning'));
    });
  }

  const advice = {
    'kube_version: 1.34.3\nkube_versoin: 1.33.4': /Did you mean kube_version\?/,
    'bin_dri: /opt/bin': /Did you mean bin_dir\?/,
    'acces_ip: 10.0.0.1': /Did you mean access_ip\?/,
    'kubernetes_version: 1.34.3': /Did you mean kube_version\?/,
    'kubeNetworkPlugin: calico': /Did you mean kube_network_plugin\?/,
    'enable_helm: true': /Did you mean helm_enabled\?/,
    'kube_pod_cidr: 10.9.0.0/16': /Did you mean kube_pods_subnet\?/,
    'ansible_usr: ops': /Did you mean ansible_user\?/,
    'gvisor_enabeld: true': /Did you mean gvisor_enabled\?/,
    'kubelet_config_extra_args: {maxpods: 50}': /has maxpods, a field that the kubelet does not have.*mean maxPods\?/,
    'kubelet_node_config_extra_args: {memorySwap: {size: 1}}': /has memorySwap\.size, a field/,
    'kube_version: 1.32.3\nkubelet_config_extra_args: {userNamespaces: {}}': /ignores before Kubernetes 1\.33/,
    'kube_service_addresses: 10.40.3.0/16':
      /10\.40\.3\.0\/16, has host bits set, so the range will be 10\.40\.0\.0\/16/,
    'ipv6_stack: true\nkube_pods_subnet_ipv6: fd00::1/112': /will be fd00::\/112/,
  };
  for (const [yaml, expected] of Object.entries(advice)) {
    it(`warns once of ${JSON.stringify(yaml)}`, async () => {
      const { ok, findings } = await withVariables(yaml);
      const [found, ...more] = findings.filter(({ code }) => !code.startsWith('version-'));
      assert.match(`${found.message} ${found.fix}`, expected);
      assert.deepEqual([ok, basename(found.source), more], [true, `all.yml:${yaml.split('\n').length + 1}`, []]);
    });
  }

  for (const yaml of [
    "k8s_pods_subnet: 10.9.0.0/16\nkube_pods_subnet: '{{ k8s_pods_subnet }}'",
    'private_ip: 10.0.0.1\nansible_ssh_user: ops\nipv6: true\netcd_binary_checksums: {}',
    'kubelet_config_extra_args: {evictionSoft: {memory.available: 1Gi}, authentication: {webhook: {cacheTTL: 1m}}}',
  ]) {
    it(`has no warning for ${JSON.stringify(yaml)}`, async () =>
      assert.deepEqual((await withVariables(yaml)).findings, []));
  }

  it('gives each address with its origin, and never takes one from ansible_host', async () => {
    const { hosts } = await check(
      `a ansible_host=h ip=10.0.0.1 access_ip=203.0.113.1\nb ansible_host=10.0.0.2\n${GROUPS}`,
    );
    const [a, b] = hosts.map(({ addresses: { ssh, bind, access, etcd, apiServer } }) =>
      [ssh, bind, access, etcd, apiServer].map(({ value, origin }) => `${value} ${origin}`),
    );
    assert.deepEqual(a, [
      'h ansible_host',
      '10.0.0.1 ip',
      '203.0.113.1 access_ip',
      '203.0.113.1 access_ip',
      '10.0.0.1 ip',
    ]);
    assert.deepEqual(b, ['10.0.0.2 ansible_host', ...Array(4).fill('null discovered')]);
  });

  it("lets group_vars of k8s_cluster reach hosts under old names, and refer to kubespray's defaults", async () => {
    const files = { 'group_vars/k8s_cluster.yml': 'ip: "10.0.0.{{ kube_network_node_prefix }}"' };
    const { hosts } = await check('[kube-master]\na\n[etcd]\ne\n', files);
    assert.deepEqual(
      hosts.map(({ addresses }) => addresses.bind.value),
      ['10.0.0.24', null],
    );
  });
});
