// Which components a cluster has, and in which versions.
import type { SurveyedHost } from '../../hosts/cluster.js';
import { ADD_ON_NAMES } from '../../spec/add-ons/index.js';
import { manages, usesDnsCache, type ClusterSpec, type HostSpec } from '../../spec/spec.js';
import { VERSION_VARIABLES } from '../../spec/versions/lookup.js';
import type { Versions, VersionVariable } from '../../spec/versions/table.js';

export interface VersionInUse {
  readonly variable: VersionVariable;
  readonly version: string;
  /** `file:line` of the variable, if the inventory sets it. */
  readonly source: string | null;
}

function sourceOn(host: HostSpec, variable: string): string | null {
  return host.source(variable) === host.source() ? null : host.source(variable);
}

/** Each version once, as the first host has it. */
function onHosts<H extends HostSpec>(
  hosts: readonly H[],
  variable: VersionVariable,
  versionOf: (host: H) => string | undefined,
): VersionInUse[] {
  const holders = new Map(hosts.toReversed().map((host) => [versionOf(host), host]));
  return [...holders].flatMap(([version, host]) =>
    version ? { variable, version, source: sourceOn(host, variable) } : [],
  );
}

/** What `apply` installs or keeps, of those that have rules or an end of life. */
export function wantedVersions(spec: ClusterSpec, withKubernetes: boolean): VersionInUse[] {
  const { settings } = spec;
  const etcd = onHosts(spec.etcdHosts, 'etcd_version', (host) => host.settings.etcd_version);
  if (!withKubernetes) return etcd;
  const ours = [
    ...(['calico', 'flannel', 'cilium'] as const).filter((name) => settings.kube_network_plugin === name),
    ...([...ADD_ON_NAMES, 'kube_vip'] as const).filter((name) => settings[`${name}_enabled`]),
    ...(settings.dns_mode === 'coredns' ? (['coredns'] as const) : []),
    ...(usesDnsCache(settings) ? (['nodelocaldns'] as const) : []),
  ].filter((name) => manages(spec, name));
  const ofCluster = (['kube', ...ours] as const).map((name): VersionInUse => {
    const variable = `${name}_version` as const;
    return { variable, version: settings[variable], source: spec.source(variable) };
  });
  const ofNodes = (['containerd_version', 'runc_version', 'cni_version'] as const).flatMap((variable) =>
    onHosts(spec.nodes, variable, (host) => host.settings[variable]),
  );
  return [...ofCluster, ...etcd, ...ofNodes];
}

/** What the hosts have, and what the API has told of. */
export function runningVersions(spec: ClusterSpec<SurveyedHost>, workloads: Versions = {}): VersionInUse[] {
  return VERSION_VARIABLES.flatMap((variable) => {
    const version = workloads[variable];
    if (version !== undefined) return { variable, version, source: spec.source(variable) };
    const hosts = variable === 'etcd_version' ? spec.etcdHosts : spec.nodes;
    return onHosts(hosts, variable, ({ survey }) => survey.versions[variable]);
  });
}
