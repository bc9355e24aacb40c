import assert from 'node:assert/strict';
import { join } from 'node:path';
import { cgroupVersionCheck } from '../../../src/cluster/checks/host/cgroups.js';
import { endedFindings, supportCheck, untestedCalico } from '../../../src/cluster/checks/versions.js';
import { kubeletConfiguration } from '../../../src/cluster/components/kubelet/config.js';
import { wantedVersions } from '../../../src/cluster/components/versions/in-use.js';
import { validate } from '../../../src/operations/validate.js';
import { scratchFiles } from '../../support/scratch-files.js';
import { withoutEnded } from '../../support/tsprov.js';
import { findingsOf, verdicts } from '../checks/host/readings.js';
import { hostSpec, plannedCluster, specFrom } from '../specs.js';

const clusterOf = (kube_version: string) => plannedCluster([hostSpec('a')], { kube_version });

describe('the end of a release', () => {
  const TODAY = '2027-01-02';

  it('has not come for any default, with every add-on', async () => {
    const enabled = ['metrics_server', 'metallb', 'cert_manager', 'local_path_provisioner'].map((name) => [
      `${name}_enabled`,
      true,
    ]);
    const spec = await specFrom(Object.fromEntries(enabled));
    assert.deepEqual(endedFindings(spec, wantedVersions(spec, true), TODAY), []);
  });

  for (const [variable, version, today, expected, kubernetes = '1.36.4'] of [
    ['kube_version', '1.34.3', '2026-10-27', /^$/],
    ['kube_version', '1.34.3', '2026-10-28', /on 2026-10-27 .*kube_version: 1.36.4.* first to 1.35.8/],
    ['kube_version', '1.35.0', TODAY, /^$/],
    ['kube_version', '1.35.0', '2027-03-01', /Set kube_version: 1.36.4.$/],
    ['kube_version', '1.27.3', TODAY, /before 2024-10-28 .*first to 1.28.15/],
    ['kube_version', '1.36.4', '2027-07-01', /Use a newer tsprov/],
    ['kube_version', '1.37.0', '2030-01-01', /^$/],
    ['etcd_version', '3.5.26', TODAY, /^$/],
    ['etcd_version', '3.4.23', TODAY, /first to 3.5.33/],
    ['containerd_version', '2.2.1', TODAY, /Set containerd_version: 2.3.4/],
    ['containerd_version', '2.0.5', TODAY, /^$/],
    ['calico_version', '3.31.1', TODAY, /^$/],
    ['calico_version', '3.30.6', TODAY, /Set calico_version: 3.32.1/],
    ['calico_version', '3.30.6', TODAY, /Upgrade Kubernetes first/, '1.30.4'],
  ] as const)
    it(`${variable} ${version} on ${today} gives ${expected}`, () => {
      const [found] = endedFindings(clusterOf(kubernetes), [{ variable, version, source: null }], today);
      assert.match(found ? `${found.message} ${found.fix}` : '', expected);
    });
});

describe('versions that do not go together', () => {
  async function validated(variables: object) {
    const folder = scratchFiles({
      'hosts.ini': '[kube_control_plane]\na\n[etcd]\na\n',
      'group_vars/all.json': JSON.stringify(variables),
    });
    const { findings } = withoutEnded(await validate({ inventory: [join(folder, 'hosts.ini')] }));
    return findings.map(({ severity, code, fix }) => `${severity} ${code} ${fix}`).join('\n');
  }
  const oldEtcd = { kube_version: '1.34.3', etcd_version: '3.5.16' };
  const kubeVip = { kube_vip_enabled: true, kube_vip_services_enabled: true };

  for (const [variables, expected] of [
    [oldEtcd, /^error version-mismatch Set etcd_version: 3.5.33.$/],
    [{ etcd_version: '3.5.16' }, /^warning version-mismatch/],
    [{ ...oldEtcd, kubeadm_ignore_preflight_errors: ['ExternalEtcdVersion'] }, /^$/],
    [{ ...oldEtcd, etcd_deployment_type: 'kubeadm' }, /^$/],
    [{ ...oldEtcd, kube_version: '1.33.4' }, /^$/],
    [{ kube_version: '1.30.4', metrics_server_enabled: true }, /^$/],
    [
      { kube_version: '1.30.4', metrics_server_enabled: true, metrics_server_version: '0.8.0' },
      /^error .*version: 0.7.2/,
    ],
    [{ kube_version: '1.38.0', containerd_version: '1.7.24' }, /error version-mismatch Set containerd_version: 2/],
    [{ kube_proxy_mode: 'ipvs' }, /^warning setting-deprecated/],
    [{ kube_proxy_mode: 'ipvs', kube_version: '1.34.3' }, /^$/],
    [{ calico_version: '3.31.7' }, /^warning network-plugin-outdated Set calico_version: 3.32.1/],
    [{ kube_feature_gates: ['HonorPVReclaimPolicy=true'] }, /^warning variable-invalid/],
    [{ kube_feature_gates: ['HonorPVReclaimPolicy=true'], kube_version: '1.36.0' }, /^error variable-invalid/],
    [kubeVip, /^error variable-invalid Set kube_vip_arp_enabled/],
    [{ ...kubeVip, kube_vip_arp_enabled: true }, /^$/],
  ] as const)
    it(`validate of ${JSON.stringify(variables)}`, async () => assert.match(await validated(variables), expected));

  for (const [running, expected] of [
    [undefined, ['error']],
    ['1.33.4', ['error']],
    ['1.34.3', []],
  ] as const)
    it(`preflight of an etcd too old for 1.34.3, where the API server is ${running}`, async () => {
      const host = { settings: { etcd_version: '3.5.16' }, installed: { apiServerVersion: running } };
      const findings = await findingsOf(supportCheck, [host], { settings: { kube_version: '1.34.3' } });
      assert.deepEqual(
        withoutEnded({ findings }).findings.map(({ severity }) => severity),
        expected,
      );
    });

  for (const [calico, kubernetes, warnings] of [
    ['3.28.1', '1.30.9', 0],
    ['3.28.1', '1.31.0', 1],
    ['3.9.0', '1.28.0', 1],
    ['3.40.0', '1.36.0', 0],
    [undefined, '1.34.3', 0],
  ] as const)
    it(`Calico ${calico} with Kubernetes ${kubernetes} gives ${warnings} warnings`, () =>
      assert.equal(untestedCalico(clusterOf(kubernetes), calico).length, warnings));
});

describe('a node with cgroup v1', () => {
  const V1 = { cgroups: '#subsys_name\thierarchy\tnum_cgroups\tenabled\ncpu\t1\t1\t1\n' };
  for (const [kube_version, reading, isRefused] of [
    ['1.34.3', V1, false],
    ['1.35.0', V1, true],
    ['1.35.0', {}, false],
    ['1.35.0', { ...V1, roles: { isHeld: true } }, false],
    ['1.35.0', { ...V1, settings: { kubelet_fail_cgroup_v1: false } }, false],
    ['1.35.0', { ...V1, settings: { kubelet_config_extra_args: { failCgroupV1: false } } }, false],
    ['1.35.0', { ...V1, settings: { kubelet_custom_flags: ['--fail-cgroupv1=false'] } }, false],
    ['1.34.3', { ...V1, settings: { kubelet_config_extra_args: { failCgroupV1: true } } }, true],
  ] as const)
    it(`${JSON.stringify({ ...reading, cgroups: undefined })} is ${isRefused ? '' : 'not '}refused for ${kube_version}`, async () =>
      assert.deepEqual(
        await verdicts(cgroupVersionCheck, [reading], { settings: { kube_version } }),
        isRefused ? ['error cgroup-v1-refused node1'] : [],
      ));

  it('has the field only where it is needed and known', () => {
    const fieldOf = (kube_version: string, kubelet_fail_cgroup_v1: boolean) => {
      const cluster = plannedCluster([hostSpec('a', { kubelet_fail_cgroup_v1 })], { kube_version });
      return kubeletConfiguration(cluster, { ...cluster.hosts[0], survey: { nameservers: [] } } as never).failCgroupV1;
    };
    assert.deepEqual(
      [fieldOf('1.35.0', false), fieldOf('1.34.3', true), fieldOf('1.30.0', false)],
      [false, undefined, undefined],
    );
  });
});
