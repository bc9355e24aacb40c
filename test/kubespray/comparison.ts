// What kubespray's templates and tsprov give the programs of one host, each as a flat table of settings.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { parse, parseAllDocuments } from 'yaml';
import { runChecks } from '../../src/cluster/checks/check.js';
import { inventoryChecks } from '../../src/cluster/checks/inventory.js';
import {
  clusterConfiguration,
  initConfiguration,
  kubeProxyConfiguration,
} from '../../src/cluster/components/control-plane/kubeadm-config.js';
import { componentOptions } from '../../src/cluster/components/control-plane/options.js';
import { etcdEnvironment } from '../../src/cluster/components/etcd/configuration.js';
import { kubeletWords } from '../../src/cluster/components/kubelet/adopted.js';
import { kubeletConfiguration, kubeletFlags } from '../../src/cluster/components/kubelet/config.js';
import { additionalRuntimes, criFields, runcOptions } from '../../src/cluster/components/runtime/runtimes.js';
import type { ClusterHost } from '../../src/cluster/hosts/cluster.js';
import { parseAssignments } from '../../src/cluster/hosts/read.js';
import { etcdCertificateNames } from '../../src/cluster/spec/addresses/endpoints.js';
import { planAddresses, type PlannedCluster } from '../../src/cluster/spec/addresses/plan.js';
import { etcdVariableOf } from '../../src/cluster/spec/features/node.js';
import { meansTheSame } from '../../src/cluster/spec/meaning.js';
import { withHosts } from '../../src/cluster/spec/spec.js';
import { packageFile } from '../../src/core/package-files.js';
import type { Run } from '../../src/engine/run.js';
import { openRun, type RunOptions } from '../../src/operations/open-run.js';
import { readSpec } from '../../src/operations/read-spec.js';
import { toDict, toJson } from '../../src/values/plain.js';
import { isDict, trustedText, type Dict, type Value } from '../../src/values/value.js';
import { parseYamlDocuments } from '../../src/values/yaml-load.js';
import { kubesprayFolder } from './ansible.js';
import { filesUnder } from './rendering-project.js';

export type Table = Map<string, unknown>;

const CONTROL_PLANE = 'kubernetes/control-plane';
const ROLES = [
  'network_plugin/calico_defaults',
  'kubespray_defaults',
  'etcd_defaults',
  'container-engine/containerd',
  'kubernetes/node',
  'kubernetes/kubeadm_common',
  CONTROL_PLANE,
];

const TEMPLATES = {
  kubeadm: `${CONTROL_PLANE}/templates/kubeadm-config.v1beta4.yaml.j2`,
  scheduler: `${CONTROL_PLANE}/templates/kubescheduler-config.yaml.j2`,
  kubelet: 'kubernetes/node/templates/kubelet-config.v1beta1.yaml.j2',
  kubeletFlags: 'kubernetes/node/templates/kubelet.env.v1beta1.j2',
  etcd: 'etcd/templates/etcd.env.j2',
  etcdNames: 'etcd/templates/openssl.conf.j2',
  containerd: 'container-engine/containerd/templates/config.toml.j2',
};

/** The API server's files. Each counts where either tool writes it. */
const API_FILES = {
  'eventratelimit.yaml': 'kube_apiserver_admission_control_config_file',
  'podsecurity.yaml': 'kube_apiserver_admission_control_config_file',
  'podnodeselector.yaml': 'kube_apiserver_admission_control_config_file',
  'resourcequota.yaml': 'kube_apiserver_admission_control_config_file',
  'webhook-token-auth-config.yaml': 'kube_webhook_token_auth',
  'webhook-authorization-config.yaml': 'kube_webhook_authorization',
  'apiserver-audit-webhook-config.yaml': 'kubernetes_audit_webhook',
};

/** In a pod, kubeadm chooses these. */
const OF_KUBEADM =
  /^(image|ETCD_(EXPERIMENTAL_INITIAL_CORRUPT_CHECK|NAME|DATA_DIR|INITIAL_CLUSTER\w*|\w*(CLIENT|PEER)_URLS|\w+_FILE|\w*CERT_AUTH))$/;

const inRoles = (path: string) => join(kubesprayFolder(), 'roles', path);
const readData = (file: string) => withTemplates(parseYamlDocuments(readFileSync(file, 'utf8'), { file })[0] ?? null);
const apiTemplate = (file: string) => `${CONTROL_PLANE}/templates/${file}.j2`;

function withTemplates(value: Value): Value {
  if (isDict(value)) return new Map([...value].map(([key, item]) => [key, withTemplates(item)]));
  return Array.isArray(value) ? value.map(withTemplates) : typeof value === 'string' ? trustedText(value) : value;
}

let defaults: Dict | undefined;

/** The variables of kubespray's roles, with what their tasks would add. */
export function kubesprayDefaults(): Dict {
  if (defaults) return defaults;
  const files = ROLES.flatMap((role) => ['defaults', 'vars'].flatMap((part) => filesUnder(inRoles(`${role}/${part}`))));
  const tasks = readData(inRoles(`${CONTROL_PLANE}/tasks/kubeadm-setup.yml`)) as Dict[];
  const naming = tasks.find((task) => (task.get('set_fact') as Dict | undefined)?.has('apiserver_sans'))!;
  const given = {
    etcd_cluster_is_healthy: { rc: 1 },
    kube_resolv_conf: '/etc/resolv.conf',
    kubelet_cgroup_driver: 'systemd',
  };
  const layers = [...files.map(readData), naming.get('vars'), naming.get('set_fact'), toDict(given)] as (Dict | null)[];
  return (defaults = new Map(layers.flatMap((layer) => [...(layer ?? [])])));
}

/** Every word of the templates, and of the defaults that those name, however indirectly. */
export function wordsOfTemplates(): Set<string> {
  const wordsIn = (text: string) => text.match(/\b[a-z_]\w+/g) ?? [];
  const templates = [...Object.values(TEMPLATES), ...Object.keys(API_FILES).map(apiTemplate)];
  const words = new Set(templates.flatMap((path) => wordsIn(readFileSync(inRoles(path), 'utf8'))));
  // The kubelet's template puts these names together.
  for (const name of kubesprayDefaults().keys())
    if (/^(kube|system)_\w*reserved/.test(name as string)) words.add(name as string);
  for (const word of words) {
    if (kubesprayDefaults().has(word))
      for (const next of wordsIn(JSON.stringify(toJson(kubesprayDefaults().get(word)!)))) words.add(next);
  }
  return words;
}

function flatten(path: string, value: unknown): [string, unknown][] {
  if (value === undefined || value === null || value === '') return [];
  if (Array.isArray(value)) return value.length > 0 ? [[path, value]] : [];
  // An IPv6 range has several spellings.
  if (typeof value === 'string') return [[path, value.replace(/:0+\//g, ':0/')]];
  if (typeof value !== 'object') return [[path, value]];
  return Object.entries(value).flatMap(([key, item]) => flatten(`${path}.${key}`, item));
}

const asSet = (names: readonly string[] = []) => Object.fromEntries(names.map((name) => [name.toLowerCase(), true]));
const asFlags = (words: readonly string[]) =>
  Object.fromEntries(words.map((word) => /^-*([^=]*)=?(.*)$/.exec(word)!.slice(1)));

interface Flag {
  name: string;
  value: string;
}

interface Pod {
  extraArgs?: Flag[] | Record<string, string>;
  extraVolumes?: { hostPath: string; mountPath: string }[];
  certSANs?: string[];
}

function pod({ extraArgs = [], extraVolumes, certSANs }: Pod = {}) {
  return {
    ...(Array.isArray(extraArgs) ? Object.fromEntries(extraArgs.map(({ name, value }) => [name, value])) : extraArgs),
    volume: Object.fromEntries((extraVolumes ?? []).map(({ hostPath, mountPath }) => [mountPath, hostPath])),
    name: asSet(certSANs),
  };
}

/** The two write different versions of the format, which keep the same fields in different tables. */
function containerd(text: string) {
  const fields = flatten('', parseToml(text)).map(([path, value]) => [
    path
      .replace(/^\.(plugins\.io\.containerd\.(grpc\.v1\.cri|cri\.v1\.\w+)\.(containerd\.)?)?/, '')
      .replace('pinned_images.sandbox', 'sandbox_image'),
    value,
  ]);
  return Object.fromEntries(fields);
}

function table({ init, cluster, kubelet, ...rest }: Record<string, object>): Table {
  const { apiServer, controllerManager, scheduler, ...kubeadm } = cluster as Record<string, Pod>;
  const { localAPIEndpoint, nodeRegistration } = init as Record<string, { name?: string }>;
  const parts = {
    kubeadm: { ...kubeadm, ...localAPIEndpoint, name: nodeRegistration!.name, apiVersion: undefined },
    api: pod(apiServer),
    controllers: pod(controllerManager),
    scheduler: pod(scheduler),
    // An inventory may spell out this default of the kubelet's.
    kubelet: { enforceNodeAllocatable: ['pods'], ...kubelet },
    ...rest,
  };
  return new Map(Object.entries(parts).flatMap(([name, part]) => flatten(name, part)));
}

function render(run: Run, host: string, variables: Dict, file: string): string {
  const rendering = trustedText(`{{ lookup('template', '${file}', convert_data=false) }}`);
  return run.variables(host, new Map([...variables, ['rendering', rendering]])).get('rendering') as string;
}

function ofKubespray(run: Run, { name, defaults: versions }: ClusterHost): Table {
  const variables = new Map([...kubesprayDefaults(), ...versions!]);
  const valueOf = (variable: string) => run.variables(name, variables).get(variable);
  if (valueOf('loadbalancer_apiserver'))
    variables.set('kubeadm_config_api_fqdn', valueOf('apiserver_loadbalancer_domain_name')!);
  const text = (path: string) => render(run, name, variables, inRoles(path));
  const YAML = { version: '1.1', uniqueKeys: false } as const;
  const [init, cluster, , proxy] = parseAllDocuments(text(TEMPLATES.kubeadm), YAML).map((document) => document.toJS());
  const { leaseDuration, renewDeadline } = parse(text(TEMPLATES.scheduler), YAML).leaderElection;
  cluster.scheduler.extraArgs.unshift(
    { name: 'leader-elect-lease-duration', value: leaseDuration },
    { name: 'leader-elect-renew-deadline', value: renewDeadline },
  );
  const plugins = String(pod(cluster.apiServer)['enable-admission-plugins' as never]).toLowerCase();
  const files = Object.entries(API_FILES).filter(
    ([file, variable]) =>
      valueOf(variable) && (file.includes('webhook') || plugins.includes(file.replace('.yaml', ''))),
  );
  const { extraArgs: etcdFlags, serverCertSANs: etcdNames, ...etcdPod } = cluster.etcd.local ?? {};
  if (etcdFlags) cluster.etcd.local = { ...etcdPod, peerCertSANs: undefined };
  const etcd: [string, string][] = etcdFlags?.map(({ name, value }: Flag) => [etcdVariableOf(name), value]) ?? [
    ...parseAssignments(text(TEMPLATES.etcd)),
  ];
  return table({
    ...{ init, cluster, proxy },
    file: Object.fromEntries(files.map(([file]) => [file, parse(text(apiTemplate(file)), YAML)])),
    kubelet: parse(text(TEMPLATES.kubelet), YAML),
    kubeletFlag: asFlags(kubeletWords(text(TEMPLATES.kubeletFlags))),
    etcd: Object.fromEntries(etcd),
    etcdName: asSet(etcdNames ?? text(TEMPLATES.etcdNames).match(/(?<=^(DNS|IP)\.\d+ = )\S+/gm)!),
    containerd: containerd(text(TEMPLATES.containerd)),
  });
}

function ofTsprov(run: Run, cluster: PlannedCluster, host: ClusterHost): Table {
  const { settings } = cluster;
  const own = {
    ...host.settings,
    containerd_fields: criFields(host.settings),
    runc_options: runcOptions(host.settings),
    containerd_runtimes: additionalRuntimes(host.settings),
  };
  const tsprov = toDict({ tsprov: { cluster: settings, host: own } } as never);
  const { files } = componentOptions(settings, host, 'kube-apiserver');
  const named = files.map(({ path, content }) => [path.split('/').at(-1)!, content] as const);
  const etcd = etcdEnvironment(host, host.settings.etcd_member_name ?? host.name, { members: '', state: 'new' });
  return table({
    init: initConfiguration(cluster, host),
    cluster: clusterConfiguration(cluster, host),
    proxy: kubeProxyConfiguration(cluster, settings.kube_proxy_mode ?? 'iptables'),
    file: Object.fromEntries(
      named.filter(([file]) => file in API_FILES).map(([file, content]) => [file, parse(content)]),
    ),
    kubelet: kubeletConfiguration(cluster, host),
    kubeletFlag: asFlags(kubeletFlags(host)),
    etcd: Object.fromEntries([...etcd].filter(([name]) => !host.kubeadmCertDir || !OF_KUBEADM.test(name))),
    // Kubespray gives each member the names of all.
    etcdName: asSet(cluster.etcdHosts.flatMap(etcdCertificateNames)),
    containerd: containerd(render(run, host.name, tsprov, packageFile('roles/containerd/templates/config.toml.j2'))),
  });
}

/** Both tables for the first control-plane host, and what tsprov says of the inventory. */
export async function compare(options: RunOptions) {
  const opened = await openRun(options);
  const { run, inventory } = opened;
  try {
    const { spec, findings: resolved, variablesOf } = await readSpec(opened, false);
    const findings = [...resolved, ...(await runChecks(inventoryChecks, { spec, inventory, variablesOf }))];
    const hosts = spec.hosts.map((host, index) => {
      const found = { 4: `198.51.100.${index + 1}`, 6: `2001:db8::${index + 1}` };
      const addresses = planAddresses(host, spec.families, (family) => found[family]);
      const [binds, access] = [addresses.binds.map(({ value }) => value), addresses.access.value];
      const facts = {
        ...{ ansible_hostname: host.name, ansible_fqdn: host.name, ansible_architecture: 'x86_64' },
        ...{ ansible_system: 'Linux', ansible_os_family: 'Debian', ansible_distribution: 'Debian' },
        ...{ main_ip: binds[0], main_ips: binds, main_access_ip: access, main_access_ips: [access] },
      };
      run.addFacts(host.name, toDict(facts));
      return { ...host, addresses, survey: { nameservers: [] } } as unknown as ClusterHost;
    });
    // Older releases of kubespray wrote a v before the version, and its templates are rendered inside a play.
    const given = toDict({
      kube_version: spec.settings.kube_version,
      ansible_play_hosts: hosts.map(({ name }) => name),
    });
    for (const { name } of hosts) run.setVariables(name, given);
    const cluster = withHosts(spec, hosts);
    const host = hosts.find(({ name }) => name === inventory.hostsOf('kube_control_plane')[0])!;
    return { findings, spec, theirs: ofKubespray(run, host), ours: ofTsprov(run, cluster, host) };
  } finally {
    await run.close();
  }
}

export function differingPaths(left: Table, right: Table): string[] {
  const paths = new Set([...left.keys(), ...right.keys()]);
  return [...paths].filter((path) => !meansTheSame(left.get(path), right.get(path))).sort();
}
