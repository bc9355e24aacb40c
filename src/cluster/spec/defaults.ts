// The values of the variables that an inventory leaves unset. Its own templates may refer to them, as under kubespray.
import { InputError } from '../../core/errors.js';
import type { HostVariables } from '../../engine/run.js';
import { toDict, toValue, type Plain } from '../../values/plain.js';
import { trustedText, type Dict, type Value } from '../../values/value.js';
import { imageTag } from './features/images.js';
import { SettingsReader } from './settings-reader.js';
import type { HostSpec } from './spec.js';
import { clusterVariables, hostVariables, type Variable } from './variables.js';
import { defaultVersion, VERSION_VARIABLES } from './versions/lookup.js';
import { versionOfTag } from './versions/tags.js';

export type VariablesOf = (hostName: string, defaults: Dict) => HostVariables;

const joinedRanges = (variable: string): string =>
  `{{ (([${variable}] if ipv4_stack else []) + ([${variable}_ipv6] if ipv6_stack | default(enable_dual_stack_networks) else [])) | join(',') }}`;

/** Values that kubespray or its plays provide, and that inventories refer to. */
const DERIVED: Readonly<Record<string, Pick<Variable, 'default'>>> = {
  kube_service_subnets: { default: joinedRanges('kube_service_addresses') },
  kube_pods_subnets: { default: joinedRanges('kube_pods_subnet') },
  ansible_play_hosts: { default: '{{ (groups.k8s_cluster + groups.etcd) | unique }}' },
  ansible_play_hosts_all: { default: '{{ ansible_play_hosts }}' },
  ansible_play_batch: { default: '{{ ansible_play_hosts }}' },
  kube_major_version: { default: "{{ kube_version | string | regex_search('^v?[0-9]+[.][0-9]+') }}" },
  credentials_dir: { default: '{{ inventory_dir }}/credentials' },
  kube_manifest_dir: { default: '{{ kube_config_dir }}/manifests' },
  containerd_use_systemd_cgroup: { default: true },
  kubeadm_version: { default: '{{ kube_version }}' },
  kubelet_version: { default: '{{ kube_version }}' },
  kubectl_version: { default: '{{ kube_version }}' },
};

const DECLARED: Dict = new Map(
  Object.entries<Pick<Variable, 'default'>>({ ...clusterVariables, ...hostVariables, ...DERIVED })
    .filter(([, variable]) => variable.default !== undefined)
    .map(([name, { default: value }]): [string, Value] => [
      name,
      typeof value === 'string' ? trustedText(value) : toValue(value as Plain),
    ]),
);

export function declaredDefaults(): Iterable<string> {
  return Array.from(DECLARED.keys(), String);
}

/** Whether templates find a value under this name even if the inventory has none. */
export function isProvided(name: string): boolean {
  return DECLARED.has(name);
}

/** The default of every version, in a cluster of that Kubernetes. */
export function defaultVersions(kubernetes: string): Dict {
  const versions = VERSION_VARIABLES.map((variable) => [variable, defaultVersion(variable, kubernetes)]);
  return toDict(Object.fromEntries(versions) as Record<string, string>);
}

/** The images whose tags tell which release runs. */
const TELLING_TAGS = {
  calico_version: 'calico_node_image_tag',
  cert_manager_version: 'cert_manager_controller_image_tag',
  ...Object.fromEntries(
    [
      'flannel',
      'cilium',
      'coredns',
      'nodelocaldns',
      'kube_vip',
      'metrics_server',
      'metallb',
      'local_path_provisioner',
    ].map((name) => [`${name}_version`, `${name}_image_tag`]),
  ),
};

/** The releases that the inventory chooses by a tag. One that follows a default, such as its version's, chooses none. */
export function taggedVersions(variablesOf: VariablesOf, hostName: string): Dict {
  const reader = new SettingsReader(hostName, variablesOf(hostName, new Map()), () => {});
  return new Map(
    Object.entries(TELLING_TAGS).flatMap(([variable, tag]) => {
      const version = versionOfTag(imageTag.kind.parse(reader.attempt(tag) ?? null));
      return version === undefined ? [] : [[variable, version] as const];
    }),
  );
}

// Most hosts share theirs.
const merged = new WeakMap<Dict, Dict>();

/** A host's variables, in which its own `defaults` take the place of the declared ones. */
export function variablesOfHost(
  variablesOf: VariablesOf,
  { name: hostName, defaults }: Pick<HostSpec, 'name' | 'defaults'>,
): HostVariables {
  if (!defaults) return variablesOf(hostName, DECLARED);
  if (!merged.has(defaults)) merged.set(defaults, new Map([...DECLARED, ...defaults]));
  const variables = variablesOf(hostName, merged.get(defaults)!);
  return {
    ...variables,
    get(name) {
      const value = variables.get(name);
      return value === null || value === '' ? (defaults.get(name) ?? value) : value;
    },
  };
}

/** Whether the inventory gives the host a value for the variable. */
export function isStated(variablesOf: VariablesOf, hostName: string, variable: string): boolean {
  try {
    return (variablesOf(hostName, new Map()).get(variable) ?? '') !== '';
  } catch (error) {
    // Its template refers to a default.
    if (error instanceof InputError) return true;
    throw error;
  }
}
