// What the inventory alone can show. `validate` runs these, and every other command before it logs in.
import { InputError } from '../../core/errors.js';
import { finding, type Finding, type PlainCode } from '../../core/findings.js';
import { formatPosition } from '../../core/source.js';
import type { Inventory } from '../../inventory/inventory.js';
import type { VariablesOf } from '../spec/defaults.js';
import { groupSource } from '../spec/groups.js';
import { dnsName } from '../spec/kinds.js';
import { isOlderThan, listNames, namesOf, type ClusterSpec, type HostSpec } from '../spec/spec.js';
import { isOlder, minorRelease } from '../spec/versions/compare.js';
import { DEFAULT_KUBERNETES } from '../spec/versions/lookup.js';
import { OLDEST_ETCD, OLDEST_KUBERNETES } from '../spec/versions/table.js';
import { chooseArtifact, programsOf } from '../supply/supplies.js';
import type { Check } from './check.js';
import { featuresAgree, imagesCanBePulled, runtimesAgree } from './features.js';
import { unknownKubeletFields } from './kubelet-fields.js';
import { manifestMirrors } from './mirrors.js';
import { rangeChecks } from './ranges.js';
import { waiverSpelling } from './waivers.js';

export interface InventorySubject {
  readonly spec: ClusterSpec;
  readonly inventory: Inventory;
  readonly variablesOf: VariablesOf;
}

type InventoryCheck = Check<InventorySubject>;

const etcdCount: InventoryCheck = {
  name: 'etcd-count',
  run({ spec, inventory }) {
    const count = spec.etcdHosts.length;
    if (count === 0 || count % 2 === 1) return [];
    const tolerated = count / 2 - 1;
    return [
      finding({
        code: 'etcd-even-count',
        severity: 'warning',
        message: `${count} etcd members survive the loss of ${tolerated === 0 ? 'none' : tolerated}, no more than ${count - 1} would`,
        fix: `List ${count - 1} or ${count + 1} hosts in the etcd group.`,
        source: groupSource(inventory, 'etcd'),
      }),
    ];
  },
};

const commentedAddresses: InventoryCheck = {
  name: 'commented-addresses',
  run: ({ spec, inventory }) =>
    spec.hosts.flatMap(({ name, settings }) =>
      inventory.hostComments(name).flatMap(({ text, position }) => {
        const variables = (['ip', 'ip6', 'access_ip'] as const).filter(
          (variable) => settings[variable] === undefined && new RegExp(`(^|[\\s#])${variable}=\\S`).test(text),
        );
        if (variables.length === 0) return [];
        return finding({
          code: 'ip-commented-out',
          severity: 'warning',
          hosts: [name],
          message: `${listNames(variables)} of ${name} stands behind a #, so it is not set`,
          fix: 'Remove the # if that address is meant.',
          source: formatPosition(position),
        });
      }),
    ),
};

const hostNames: InventoryCheck = {
  name: 'host-names',
  run: ({ spec }) =>
    spec.hosts.flatMap((host) => {
      // The inventory name is part of file names and certificates; a Node's name is stricter still.
      if (/^\w[\w.-]*$/.test(host.name) && (!host.isNode || dnsName.parse(host.nodeName))) return [];
      return finding({
        code: 'host-name-invalid',
        hosts: [host.name],
        message: `${host.name} cannot be the name of a cluster host`,
        fix: 'Name it with lower-case letters, digits, dashes and dots, and put its address in ansible_host.',
        source: host.source(),
      });
    }),
};

function duplicates(
  hosts: readonly HostSpec[],
  variable: string,
  valueOf: (host: HostSpec) => string | undefined,
  code: PlainCode,
): Finding[] {
  const sharing = new Map<string, HostSpec[]>();
  for (const host of hosts) {
    const value = valueOf(host);
    if (value === undefined) continue;
    if (!sharing.has(value)) sharing.set(value, []);
    sharing.get(value)!.push(host);
  }
  return [...sharing]
    .filter(([, holders]) => holders.length > 1)
    .map(([value, holders]) =>
      finding({
        code,
        hosts: namesOf(holders),
        message: `${listNames(namesOf(holders))} have the same ${variable}, ${value}`,
        fix: `Give each host its own ${variable}.`,
        source:
          holders.findLast((host) => host.source(variable) !== host.source())?.source(variable) ??
          holders.at(-1)!.source(),
      }),
    );
}

const uniqueness: InventoryCheck = {
  name: 'uniqueness',
  run: ({ spec }) => [
    ...duplicates(spec.nodes, 'kube_override_hostname', ({ nodeName }) => nodeName, 'duplicate-hostname'),
    ...duplicates(
      spec.etcdHosts,
      'etcd_member_name',
      ({ name, settings }) => settings.etcd_member_name ?? name,
      'duplicate-hostname',
    ),
    ...(['ip', 'ip6', 'access_ip', 'access_ip6', 'advertise_ip', 'etcd_access_address'] as const).flatMap((variable) =>
      duplicates(spec.hosts, variable, ({ settings }) => settings[variable], 'address-duplicate'),
    ),
  ],
};

const settingsAgree: InventoryCheck = {
  name: 'settings-agree',
  run({ spec }) {
    const { settings } = spec;
    const problem = (variable: string, message: string, fix: string): Finding =>
      finding({ code: 'variable-invalid', message, fix, source: spec.source(variable) });
    const refusal = (variable: string, message: string, fix: string): Finding => ({
      ...problem(variable, message, fix),
      variable,
    });
    const usesIpip = settings.kube_network_plugin === 'calico' && settings.calico_ipip_mode !== 'Never';
    const usesVxlan = settings.calico_vxlan_mode !== 'Never';
    return [
      isOlderThan(settings, OLDEST_KUBERNETES) &&
        refusal(
          'kube_version',
          `kube_version ${settings.kube_version} is older than tsprov supports`,
          `Set kube_version to ${OLDEST_KUBERNETES} or newer.`,
        ),
      settings.loadbalancer_apiserver &&
        !settings.loadbalancer_apiserver.address &&
        !settings.apiserver_loadbalancer_domain_name &&
        refusal(
          'loadbalancer_apiserver',
          'loadbalancer_apiserver has no address',
          'Give it an address, or set apiserver_loadbalancer_domain_name.',
        ),
      usesIpip &&
        (usesVxlan || settings.calico_network_backend !== 'bird') &&
        problem(
          'calico_ipip_mode',
          'IP in IP needs BGP, and excludes VXLAN',
          'Set calico_network_backend: bird and calico_vxlan_mode: Never.',
        ),
      settings.kube_network_plugin === 'calico' &&
        !usesVxlan &&
        settings.calico_network_backend === 'vxlan' &&
        problem(
          'calico_vxlan_mode',
          'with neither VXLAN nor BGP, Calico has no routes between nodes',
          'Set calico_network_backend: bird.',
        ),
    ].filter((found) => typeof found === 'object');
  },
};

const knownRelease: InventoryCheck = {
  name: 'known-release',
  run({ spec }) {
    const [wanted, latest] = [spec.settings.kube_version, minorRelease(DEFAULT_KUBERNETES)];
    if (!isOlder(latest, minorRelease(wanted))) return [];
    return [
      finding({
        code: 'version-too-new',
        severity: 'warning',
        message: `kube_version ${wanted} is newer than ${latest}, the latest release that tsprov knows`,
        fix: 'Check the number. If it is meant, try it on a test cluster first.',
        source: spec.source('kube_version'),
      }),
    ];
  },
};

function artifactProblem(variablesOf: VariablesOf, host: HostSpec): Finding | undefined {
  let lastRead: string | undefined;
  const noting: VariablesOf = (hostName, defaults) => {
    const variables = variablesOf(hostName, defaults);
    return { ...variables, get: (name) => variables.get((lastRead = name)) };
  };
  try {
    for (const name of programsOf(host)) chooseArtifact(name, noting, host, { architecture: 'amd64' });
    return undefined;
  } catch (error) {
    if (!(error instanceof InputError) || error.code !== 'variable-invalid') throw error;
    return { ...error.toFinding(), variable: lastRead };
  }
}

/** Hosts rarely differ in these variables, and preflight reads them on every one. */
const artifactVariables: InventoryCheck = {
  name: 'artifact-variables',
  run({ spec, variablesOf }) {
    for (const host of [...spec.controlPlanes.slice(0, 1), ...spec.etcdHosts.slice(0, 1)]) {
      const problem = artifactProblem(variablesOf, host);
      if (problem) return [problem];
    }
    const [member] = spec.etcdHosts;
    const version = member?.settings.etcd_version;
    if (!member || !version || !isOlder(version, OLDEST_ETCD)) return [];
    const message = `etcd_version ${version} is older than tsprov supports`;
    const fix = `Set etcd_version to ${OLDEST_ETCD} or newer.`;
    const variable = 'etcd_version';
    return [finding({ code: 'variable-invalid', variable, message, fix, source: member.source(variable) })];
  },
};

export const inventoryChecks: readonly InventoryCheck[] = [
  etcdCount,
  commentedAddresses,
  hostNames,
  uniqueness,
  settingsAgree,
  knownRelease,
  waiverSpelling,
  featuresAgree,
  imagesCanBePulled,
  runtimesAgree,
  { name: 'kubelet-fields', run: ({ spec }) => unknownKubeletFields(spec) },
  artifactVariables,
  manifestMirrors,
  ...rangeChecks,
];
