import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { FindingsError } from '../../core/errors.js';
import type { Finding } from '../../core/findings.js';
import { formatPosition } from '../../core/source.js';
import type { Run } from '../../engine/run.js';
import type { Inventory } from '../../inventory/inventory.js';
import { pyStr } from '../../values/text.js';
import type { Dict } from '../../values/value.js';
import { routeThroughBastion } from './bastion.js';
import { defaultVersions, taggedVersions, variablesOfHost, type VariablesOf } from './defaults.js';
import { completeGroups, emptyGroupFinding, GROUP, stackEtcd } from './groups.js';
import { NOTHING_KEPT } from './kept.js';
import { SettingsReader } from './settings-reader.js';
import { isOlderThan, manages, withHosts, type ClusterSpec, type HostSpec, type Tool } from './spec.js';
import { misspellingReporter } from './support/misspelt.js';
import { reportKeywordsAsVariables, reportUnsupported } from './support/report.js';
import { unusedBecause } from './support/switches.js';
import {
  clusterVariables,
  componentFlagVariables,
  controlPlaneHostVariables,
  hostVariables,
  wantsEtcdInPods,
  type ClusterSettings,
  type HostSettings,
} from './variables.js';

export interface ResolvedSpec {
  /** With an error among the findings, wrong values have given way to defaults: check it further, but never act on it. */
  readonly spec: ClusterSpec;
  readonly findings: readonly Finding[];
}

/** Turns kubespray's loose variables into a ClusterSpec. Throws if there is no control plane to read them on. */
export function resolveSpec(inventory: Inventory, run: Pick<Run, 'variables'>): ResolvedSpec {
  const findings = completeGroups(inventory);
  const variablesOf = run.variables.bind(run);
  const controlPlanes = inventory.hostsOf(GROUP.controlPlane).toSorted();
  const [name] = controlPlanes;
  const defaults: Dict = new Map(
    name === undefined
      ? []
      : [...defaultVersions(kubernetesOf(variablesOf, { name })), ...taggedVersions(variablesOf, name)],
  );
  const readerOf = (name: string): SettingsReader =>
    new SettingsReader(name, variablesOfHost(variablesOf, { name, defaults }), (problem) => findings.push(problem));

  const [first, ...others] = controlPlanes.map(readerOf);
  const settings = first?.read(clusterVariables);
  if (settings && wantsEtcdInPods(settings)) findings.push(...stackEtcd(inventory));
  for (const group of [GROUP.controlPlane, GROUP.etcd]) {
    if (inventory.hostsOf(group).length === 0) findings.push(emptyGroupFinding(inventory, group));
  }
  if (!first || !settings) throw new FindingsError(findings);
  reportKeywordsAsVariables(first);
  for (const other of others) reportDisagreements(settings, first, other);

  const members = (group: string): Set<string> => new Set(inventory.hostsOf(group));
  const roles = { etcd: members(GROUP.etcd), controlPlane: members(GROUP.controlPlane), worker: members(GROUP.worker) };
  const names = [...new Set([...roles.etcd, ...roles.controlPlane, ...roles.worker])].sort();
  routeThroughBastion(inventory, names, readerOf);
  const reportMisspelt = misspellingReporter(inventory);
  const hosts = names.map(readerOf).map((reader) => {
    const variables = [...reader.names()];
    reportUnsupported(reader, variables, settings);
    reportMisspelt(reader, variables);
    return { ...resolveHost(inventory, reader, roles, settings), defaults };
  });
  const families = familiesOf(settings, first);
  const isStated = (variable: string): boolean => (first.attempt(variable) ?? '') !== '';
  const spec = withHosts({ settings, families, source: (variable) => first.source(variable), isStated }, hosts);
  return { spec, findings: mergeRepeated(findings) };
}

/** For a second reading: what is wrong with the inventory has been reported. */
function quietReader(variablesOf: VariablesOf, host: Pick<HostSpec, 'name' | 'defaults'>): SettingsReader {
  return new SettingsReader(host.name, variablesOfHost(variablesOf, host), () => {});
}

/** The Kubernetes that a host's variables ask for, on which the other versions' defaults depend. */
export function kubernetesOf(variablesOf: VariablesOf, host: Pick<HostSpec, 'name' | 'defaults'>): string {
  return quietReader(variablesOf, host).read({ kube_version: clusterVariables.kube_version }).kube_version;
}

/** The same cluster, with its settings read again over other defaults. */
export function withDefaults<H extends HostSpec>(
  spec: ClusterSpec<H>,
  variablesOf: VariablesOf,
  defaultsOf: (host: H) => Dict,
): ClusterSpec<H> {
  const hosts = spec.hosts.map((host) => ({ ...host, defaults: defaultsOf(host) }));
  const first = hosts.find(({ isControlPlane }) => isControlPlane);
  const settings = first ? quietReader(variablesOf, first).read(clusterVariables) : spec.settings;
  const tools = controlPlaneTools(settings, manages({ ...spec, settings }, 'cilium'));
  const completed = hosts.map((host) => {
    const own = readHost(quietReader(variablesOf, host), settings, host.isControlPlane);
    const nodeName = own.kube_override_hostname ?? host.name;
    return { ...host, settings: own, nodeName, tools: host.isControlPlane ? tools : [] };
  });
  return withHosts({ ...spec, settings }, completed);
}

function readHost(reader: SettingsReader, cluster: ClusterSettings, isControlPlane: boolean): HostSettings {
  return reader.read(
    hostVariables,
    (name, own) =>
      unusedBecause(name, cluster) ??
      unusedBecause(name, own) ??
      (!isControlPlane && name in controlPlaneHostVariables),
  );
}

function resolveHost(
  inventory: Inventory,
  reader: SettingsReader,
  roles: Readonly<Record<'etcd' | 'controlPlane' | 'worker', ReadonlySet<string>>>,
  cluster: ClusterSettings,
): HostSpec {
  const name = reader.hostName;
  const settings = readHost(reader, cluster, roles.controlPlane.has(name));
  const sshVariable = ['ansible_ssh_host', 'ansible_host'].find((variable) => reader.source(variable) !== null);
  const position = inventory.hostPosition(name);
  return {
    name,
    nodeName: settings.kube_override_hostname ?? name,
    isEtcd: roles.etcd.has(name),
    isControlPlane: roles.controlPlane.has(name),
    isWorker: roles.worker.has(name),
    isNode: roles.controlPlane.has(name) || roles.worker.has(name),
    ssh: { address: pyStr((sshVariable && reader.raw(sshVariable)) ?? name), variable: sshVariable },
    settings,
    kept: NOTHING_KEPT,
    kubeadmCertDir: wantsEtcdInPods(cluster) ? cluster.kube_cert_dir : undefined,
    etcdCertDir: posix.normalize(`${cluster.etcd_cert_dir}/.`),
    tools: roles.controlPlane.has(name) ? controlPlaneTools(cluster) : [],
    source: (variable) => (variable && reader.source(variable)) || (position ? formatPosition(position) : null),
  };
}

function controlPlaneTools(settings: ClusterSettings, managesNetwork: boolean = true): Tool[] {
  const needs = {
    // Until then kubeadm reaches the runtime through crictl.
    crictl: isOlderThan(settings, '1.31'),
    helm: settings.helm_enabled || (managesNetwork && settings.kube_network_plugin === 'cilium'),
  };
  return (['crictl', 'helm'] as const).filter((tool) => needs[tool]);
}

/** The checks and the stages of encryption take these for the whole cluster's. */
const SHARED_FLAGS = ['encryption-provider-config', 'feature-gates'];

function sharedPart(name: string, value: unknown): unknown {
  if (!(name in componentFlagVariables)) return value;
  const flags = Object.entries(value as Record<string, string>);
  return new Map(flags.map(([flag, text]) => [flag, SHARED_FLAGS.includes(flag) && text]));
}

function reportDisagreements(settings: ClusterSettings, first: SettingsReader, other: SettingsReader): void {
  for (const [name, value] of Object.entries(other.read(clusterVariables))) {
    const [one, another] = [settings[name as keyof ClusterSettings], value].map((each) => sharedPart(name, each));
    if (isDeepStrictEqual(one, another)) continue;
    other.problem(name, {
      variable: name,
      message: `${name} holds for the whole cluster, but differs between ${first.hostName} and ${other.hostName}`,
      fix:
        name in componentFlagVariables
          ? `Give each control-plane host the same flags, and the same ${SHARED_FLAGS.join(' and ')}.`
          : `Set ${name} once, in the group_vars of k8s_cluster.`,
      source: other.source(name) ?? first.source(name),
    });
  }
}

function familiesOf(settings: ClusterSettings, reader: SettingsReader): ClusterSpec['families'] {
  const usesIpv6 = settings.ipv6_stack ?? settings.enable_dual_stack_networks;
  if (settings.ipv4_stack) return usesIpv6 ? [4, 6] : [4];
  if (!usesIpv6) {
    reader.problem('ipv4_stack', { hosts: [], message: 'both IPv4 and IPv6 are off', fix: 'Set ipv6_stack: true.' });
  }
  return [6];
}

/** One wrong line in group_vars is one finding, however many hosts read it. */
function mergeRepeated(findings: readonly Finding[]): Finding[] {
  const merged = new Map<string, { first: Finding; hosts: Set<string> }>();
  for (const problem of findings) {
    const key = `${problem.code} ${problem.source} ${problem.message}`;
    if (!merged.has(key)) merged.set(key, { first: problem, hosts: new Set() });
    for (const host of problem.hosts) merged.get(key)!.hosts.add(host);
  }
  return Array.from(merged.values(), ({ first, hosts }) => ({ ...first, hosts: [...hosts] }));
}
