import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { namesIn } from '../../src/cluster/spec/support/section.js';
import { SECTIONS, VARIABLE_TABLE } from '../../src/cluster/spec/support/table.js';
import { migrate } from '../../src/operations/migrate.js';
import { validate } from '../../src/operations/validate.js';
import { formatMigration } from '../../src/report/cluster/migration.js';
import { scratchFiles } from '../support/scratch-files.js';

const GROUPS = '[kube_control_plane]\na\n[etcd]\na\n[kube_node]\nb\n';

function inventoryWith(files: string | Record<string, string>, hosts = GROUPS) {
  const folder = scratchFiles({
    'hosts.ini': hosts,
    ...(typeof files === 'string' ? { 'group_vars/all.yml': `${files}\n` } : files),
  });
  return { folder, inventory: [join(folder, 'hosts.ini')] };
}

describe('migrate', () => {
  it("honours the bastion's login, and lists nothing that the user did not write", async () => {
    const hosts = `${GROUPS}[bastion]\nbastion ansible_host=192.0.2.1 ansible_user=jump bin_dir=/x\n`;
    const { variables } = await migrate(inventoryWith({}, hosts));
    assert.deepEqual(
      variables.map(({ name, status }) => `${name} ${status}`),
      ['ansible_host honoured', 'ansible_user honoured', 'bin_dir no-effect'],
    );
  });

  // The variables, the status of each in order, and whether apply goes on.
  const cases: [string | Record<string, string>, string, boolean?][] = [
    ['kube_version: v1.27.5', 'honoured'],
    ['kube_version: v1.26.5', 'unsupported', false],
    ['{etcd_download_url: nonsense, bin_dir: /a}', 'unsupported honoured', false],
    ['{kubelet_max_pods: many, bin_dir: /a}', 'unsupported honoured', false],
    ['skydns_server: 192.0.2.1', 'unsupported', false],
    ['ansible_user: x\nansible_python_interpreter: /x', 'honoured no-effect'],
    ['container_manager: containerd\nepel_enabled: "no"\ncalico_bgp_listen_port: "179"', 'default default default'],
    ['peer_with_router: true\npeers: [{pub_key: x}]\nglobal_as_num: 1', 'no-effect no-effect no-effect'],
    ['calico_network_backend: bird\npeers: [{pub_key: x}]\nglobal_as_num: 1', 'honoured no-effect honoured'],
    ['calico_network_backend: bird\npeer_with_router: true\npeers: [{as: 1}]', 'honoured honoured unsupported', false],
    ['kube_network_plugin: cilium\ncilium_bgp_peer_configs: [{name: a, spec: {}}]', 'honoured no-effect'],
    ['container_manager: crio', 'unsupported', false],
    ['container_manager: crio\ntsprov_waive: [container_manager]', 'unsupported honoured'],
    ['calico_bpf_enabled: true\ntsprov_waive: [container_manager]', 'unsupported honoured', false],
    ['registry_enabled: true\nregistry_namespace: x', 'unsupported no-effect'],
    ['ntp_enabled: true\nntp_servers: [a.test]\nntp_timezone: UTC', 'honoured no-effect honoured'],
    ['kube_network_plugin: weave', 'unsupported', false],
    ['calico_bpf_enabled: true', 'unsupported', false],
    ['calico_bpf_enabled: true\nkube_network_plugin: flannel', 'no-effect honoured'],
    ['cilium_ipam_mode: eni\nkube_oidc_url: nonsense', 'no-effect no-effect'],
    ['kubelet_address: "{{ ansible_eth1.ipv4.address }}"', 'unsupported', false],
    ['kubeadm_patches: {enabled: false, source_dir: x}', 'honoured'],
    ['kubeadm_patches: {enabled: true, source_dir: x}', 'unsupported', false],
    ['kube_oidc_auth: true', 'unsupported', false],
    ['kube_proxy_remove: true', 'unsupported', false],
    ['kubernetes_audit: true\naudit_policy_custom_rules: "level: None"', 'honoured unsupported', false],
    ['metallb_enabled: true\nmetallb_config: {layer2: [x]}', 'honoured unsupported', false],
    ['site: a\nmirror: "{{ site }}.test"\nkube_image_repo: "{{ mirror }}"', 'honoured honoured honoured'],
    ['registry_host: r.test\nquay_image_repo: "{{ registry_host }}"', 'honoured honoured'],
    ['mine: 1\ndocker_options: "{{ mine }}"', 'no-effect no-effect'],
    ['mine: "{{ mine }}"\nlocal: 1\ncluster_name: "{{ \'a\' }}.local"', 'unknown unknown honoured'],
    [{ 'group_vars/all.yml': 'bin_dir: /a', 'group_vars/k8s_cluster.yml': 'bin_dir: /b' }, 'no-effect honoured'],
    [{ 'group_vars/all.yml': 'bin_dir: /a', 'host_vars/b.yml': 'bin_dir: /b' }, 'honoured honoured'],
    [{ 'host_vars/b.yml': 'kube_version: 1.33.0' }, 'no-effect'],
    [{ 'host_vars/b.yml': 'container_manager: docker' }, 'unsupported', false],
  ];
  for (const [files, statuses, passes = true] of cases) {
    it(`sorts ${JSON.stringify(files)} as ${statuses}, and agrees with validate`, async () => {
      const options = inventoryWith(files);
      const { ok, variables, findings } = await migrate(options);
      assert.equal(variables.map(({ status }) => status).join(' '), statuses);
      assert.equal(ok, passes);
      assert.deepEqual(findings, (await validate(options)).findings);
      for (const { status, note } of variables) assert.ok(note || !['unsupported', 'no-effect'].includes(status));
    });
  }

  it('gives the file and line, and the nearest name', async () => {
    const options = inventoryWith('---\nkube_verison: 1.33.0', `b calico_ipip_mod=Always\n${GROUPS}`);
    const outcome = await migrate({ ...options, extraVars: ['become=true'] });
    assert.deepEqual(
      outcome.variables.map(({ source, nearest }) => `${basename(source ?? '-e')} ${nearest}`),
      ['all.yml:2 kube_version', 'hosts.ini:1 calico_ipip_mode', '-e ansible_become'],
    );
    assert.match(
      formatMigration(outcome, (_, text) => text, false).join('\n'),
      /\nUnknown \(3\)\n +kube_verison +\S+all.yml:2 +did you mean kube_version\?/,
    );
  });

  async function reportOn(variables: string, showsAll = false) {
    const options = inventoryWith(variables);
    const lines = formatMigration(await migrate(options), (_, text) => text, showsAll);
    return lines.map((line) => line.replaceAll(`${options.folder}/group_vars/`, '').replace(/(?<=\S) +/g, ' '));
  }

  it('starts with the verdict, and lists only what needs action', async () => {
    const lines = await reportOn(
      'ndots: 2\nkrew_enabled: true\ncontainer_manager: crio\nregistry_enabled: true\nkubelet_fail_swap_on: false\nbin_dir: here',
    );
    assert.deepEqual(lines, [
      'apply would refuse this inventory.',
      '1 honoured, 0 default, 1 without effect, 0 unknown, 4 not supported. --all lists each one.',
      '',
      'Errors (1)',
      "  error [variable-invalid] bin_dir is 'here', which is not an absolute path without spaces or quotes",
      '    at all.yml:6',
      '    fix: Set bin_dir to an absolute path without spaces or quotes, or remove it.',
      '',
      'Refused (1)',
      "  container_manager is 'crio', which tsprov does not support all.yml:3",
      '    tsprov installs only containerd and runc. Install another runtime yourself and list it in containerd_additional_runtimes, or stay with kubespray for this cluster.',
      '  To build the cluster without them, write this in the group_vars of all:',
      '    tsprov_waive: [container_manager]',
      '',
      'Left out (2)',
      '  krew_enabled all.yml:2',
      '  registry_enabled all.yml:4',
      '    tsprov does not install that. Install it yourself, from its publisher.',
      '',
      'Not as under kubespray (1)',
      '  kubelet_fail_swap_on all.yml:5',
      '    Pods use no swap. To let them, as kubespray does, set kubelet_swap_behavior: LimitedSwap.',
    ]);
  });

  it('adds to the waivers that are there', async () => {
    const lines = await reportOn(
      'tsprov_waive: [calico_bpf_enabled]\ncalico_bpf_enabled: true\npeer_with_calico_rr: true',
    );
    assert.match(
      lines.join('\n'),
      /tsprov_waive at all.yml:1:\n +peer_with_calico_rr\n\nLeft out \(1\)\n +calico_bpf_enabled /,
    );
  });

  it('lists the rest with --all', async () => {
    assert.equal((await reportOn('ndots: 2\nbin_dir: /b')).length, 2);
    assert.match(
      (await reportOn('ndots: 2\nbin_dir: /b', true)).join('\n'),
      /\nHonoured \(1\)\n +bin_dir all.yml:2\n\nNo effect here \(1\)\n +ndots all.yml:1\n/,
    );
  });

  it('saves no password, although an honoured variable draws one', async () => {
    const lookup = "lookup('password', credentials_dir + '/key.creds length=32 chars=ascii_letters')";
    const options = inventoryWith(
      `kube_encrypt_secret_data: true\nkube_encrypt_token: "{{ ${lookup} }}"`,
      `${GROUPS}[kube_control_plane]\nb\n`,
    );
    assert.deepEqual((await migrate(options)).findings, []);
    assert.deepEqual(readdirSync(options.folder).sort(), ['group_vars', 'hosts.ini']);
  });

  it('never repeats a secret that is wrong', async () => {
    const outcome = await migrate(inventoryWith('containerd_registry_auth: [{host: r, password: hunter2}]'));
    assert.equal(outcome.variables[0]?.status, 'unsupported');
    assert.doesNotMatch(JSON.stringify(outcome), /hunter2/);
  });

  it('reads an inventory that has no hosts yet', async () => {
    const { ok, variables } = await migrate(
      inventoryWith({ 'group_vars/k8s_cluster.yml': 'ndots: 2\ndns_mode: none' }, '[etcd]\n'),
    );
    assert.deepEqual([ok, ...variables.map(({ status }) => status)], [true, 'no-effect', 'honoured']);
  });

  it('reports a broken file with its line', async () => {
    const { ok, findings } = await migrate(inventoryWith('a: 1\n  b: 2'));
    assert.deepEqual([ok, basename(findings[0]?.source ?? '')], [false, 'all.yml:2']);
  });

  it('has each variable in one place of its table', () => {
    const sections = Object.values(SECTIONS).flat();
    const shadowed = sections.flatMap((section) =>
      namesIn(section).filter((name) => {
        const entry = VARIABLE_TABLE.get(name)!;
        return entry.treatment === 'honoured' || entry.section !== section;
      }),
    );
    assert.deepEqual(shadowed, []);
  });
});
