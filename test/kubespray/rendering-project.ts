// A project that renders a kubespray checkout's templates and variables into a folder. Of kubespray's tasks it runs
// only those that stay on the controller.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { scratchFiles } from '../support/scratch-files.js';

const GROUPS = {
  kube_control_plane: ['node1', 'node2'],
  etcd: ['node1', 'node2', 'node3'],
  kube_node: ['node2', 'node3'],
};

/** What the templates would get from earlier tasks, and what must not be random. */
const SETTINGS = {
  ansible_connection: 'local',
  ansible_python_interpreter: '/usr/bin/python3',
  http_proxy: 'http://proxy.invalid:3128',
  // Its default is a union, whose order Ansible does not fix.
  kube_node_addresses: '192.0.2.1 192.0.2.2 192.0.2.3',
  kube_encrypt_token: 'a-fixed-token',
  kubeadm_certificate_key: '0'.repeat(64),
  kubeadm_token: 'abcdef.0123456789abcdef',
  https_proxy: 'http://proxy.invalid:3128',
  apiserver_sans: ['kubernetes', '192.0.2.1'],
  kubeadm_discovery_address: '192.0.2.1:6443',
  node_pod_cidr: '10.233.64.0/24',
  forwardTarget: '10.233.0.3',
  clusterIP: '10.233.0.3',
  dns_early: false,
  etcd_cluster_is_healthy: { rc: 1 },
  etcd_events_cluster_is_healthy: { rc: 0 },
  kube_vip_admin_conf: 'admin.conf',
  nginx_conf: { stat: { checksum: 'abc' } },
  haproxy_conf: { stat: { checksum: 'abc' } },
  metallb_config: { address_pools: { main: { ip_range: ['192.0.2.64/28'] } }, layer2: ['main'] },
};

function factsOf(host: string): object {
  const address = `192.0.2.${host.at(-1)}`;
  return {
    ansible_hostname: host,
    ansible_fqdn: `${host}.invalid`,
    ansible_system: 'Linux',
    ansible_architecture: 'x86_64',
    ansible_kernel: '6.1.0-30-amd64',
    ansible_os_family: 'Debian',
    ansible_distribution: 'Debian',
    ansible_distribution_version: '12.9',
    ansible_distribution_major_version: '12',
    ansible_distribution_release: 'bookworm',
    ansible_pkg_mgr: 'apt',
    ansible_service_mgr: 'systemd',
    ansible_memtotal_mb: 4096,
    ansible_user_id: 'root',
    ansible_env: { PATH: '/usr/bin:/bin', HOME: '/root' },
    ansible_selinux: { status: 'disabled' },
    ansible_date_time: { date: '2026-01-01', time: '00:00:00', iso8601: '2026-01-01T00:00:00Z' },
    ansible_default_ipv4: { address, interface: 'eth0' },
    ansible_default_ipv6: {},
    ansible_all_ipv4_addresses: [address],
    ansible_all_ipv6_addresses: [],
  };
}

export function filesUnder(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  return entries.flatMap((entry) => (entry.isFile() ? [join(entry.parentPath, entry.name)] : [])).sort();
}

function write(path: string, content: string | object): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content, null, 1));
}

function link(target: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

/** A template with a line for each variable that the files set. */
function variableListing(files: readonly string[]): string {
  const names = new Set(files.flatMap((file) => readFileSync(file, 'utf8').match(/^\w+(?=:)/gm) ?? []));
  return [...names].map((name) => `${name} {{ ${name} | default('<undefined>') | to_json }}\n`).join('');
}

/** A role with the original's variables and templates, whose one task renders them. */
function addRenderingRole(project: string, name: string, original: string): void {
  const role = join(project, 'roles', name);
  for (const part of ['defaults', 'vars', 'templates']) {
    if (existsSync(join(original, part))) link(join(original, part), join(role, part));
  }
  const variableFiles = ['defaults', 'vars'].flatMap((part) => filesUnder(join(original, part)));
  write(join(role, 'variables'), variableListing(variableFiles));
  const sources = [join(role, 'variables'), ...filesUnder(join(original, 'templates'))];
  write(join(role, 'tasks/main.yml'), [
    {
      template: { src: '{{ source }}', dest: `{{ out }}/{{ inventory_hostname }}-${name}-{{ source | basename }}` },
      loop: sources,
      loop_control: { loop_var: 'source' },
      ignore_errors: true,
    },
  ]);
}

const CONTAINER_FACTS = [
  {
    include_tasks: 'image.yml',
    loop: "{{ downloads | dict2items | selectattr('value.container', 'defined') | list }}",
    vars: { download: '{{ download_defaults | combine(item.value) }}' },
    when: ['download.enabled', 'download.container', 'group_names | intersect(download.groups) | length'],
  },
];

/** Run `site.yml` in the folder that this gives, with `-e out=FOLDER`. */
export function renderingProject(kubespray: string, settings: object = {}): string {
  const project = scratchFiles({
    'ansible.cfg': `[defaults]
inventory = inventory/hosts.yml
roles_path = ${kubespray}/roles
gathering = explicit
fact_caching = jsonfile
fact_caching_connection = ./facts
[connection]
pipelining = true
`,
  });
  const groups = Object.entries(GROUPS).map(([group, hosts]) => [
    group,
    { hosts: Object.fromEntries(hosts.map((host) => [host, {}])) },
  ]);
  write(join(project, 'inventory/hosts.yml'), Object.fromEntries(groups));
  cpSync(join(kubespray, 'inventory/sample/group_vars'), join(project, 'inventory/group_vars'), { recursive: true });
  for (const host of GROUPS.etcd) {
    write(join(project, 'facts', host), factsOf(host));
    write(join(project, `inventory/host_vars/${host}.yml`), { ...SETTINGS, ...settings });
  }

  const files = filesUnder(join(kubespray, 'roles')).filter((file) => !file.includes('/molecule/'));
  const originals = new Set(files.flatMap((file) => /^.*?(?=\/(defaults|vars|templates)\/)/.exec(file)?.[0] ?? []));
  const nameOf = (path: string) => path.slice(join(kubespray, 'roles/').length).replace(/\W/g, '_');
  for (const file of files.filter((path) => /\/defaults\/.*\.ya?ml$/.test(path))) {
    link(file, join(project, 'roles/all_defaults/defaults/main', `${nameOf(dirname(file))}-${basename(file)}`));
  }
  for (const original of originals) addRenderingRole(project, `render_${nameOf(original)}`, original);

  write(join(project, 'image.yml'), [
    { import_tasks: join(kubespray, 'roles/download/tasks/set_container_facts.yml') },
    { debug: { msg: '{{ pull_by_digest }} {{ image_save_command }} {{ image_save_command_on_localhost }}' } },
  ]);
  write(join(project, 'site.yml'), [
    { import_playbook: join(kubespray, 'playbooks/ansible_version.yml') },
    // The order of a group that `group_by` makes is that in which Ansible's hosts finish.
    { hosts: 'all', throttle: 1, roles: ['dynamic_groups'] },
    { hosts: 'all', roles: ['validate_inventory', 'network_facts'], tasks: CONTAINER_FACTS },
    ...Array.from(originals, (original) => ({
      hosts: 'node1:node3',
      roles: ['all_defaults', 'kubespray_defaults', `render_${nameOf(original)}`],
    })),
  ]);
  return project;
}
