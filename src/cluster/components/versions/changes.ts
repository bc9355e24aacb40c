// Which versions an `apply` would install or change.
import type { Effect } from '../../../core/public-results.js';
import type { Cluster, SurveyedHost } from '../../hosts/cluster.js';
import { chosen } from '../../spec/spec.js';
import type { VersionVariable } from '../../spec/versions/table.js';
import type { Supplies } from '../../supply/supplies.js';
import { wantedVersions } from './in-use.js';
import { WORKLOADS } from './workloads.js';

const OF_NODES = ['containerd_version', 'runc_version', 'cni_version'] as const;

/** A version that could not be read is not known to change, unless its component is new. */
function change(variable: string, from: string | undefined, to: string, isNew: boolean, hosts: string[]): Effect[] {
  if (from === to || (from === undefined && !isNew)) return [];
  return [{ kind: 'version', what: from ? `${variable} ${from} to ${to}` : `${variable} ${to} (new)`, hosts }];
}

function onHosts(
  hosts: readonly SurveyedHost[],
  variable: VersionVariable,
  wanted: (host: SurveyedHost) => string,
): Effect[] {
  return chosen(hosts).flatMap((host) => {
    const { versions, installed } = host.survey;
    const isNew = variable === 'etcd_version' ? !installed.etcd && !installed.etcdPod : !installed.kubelet;
    return change(variable, versions[variable], wanted(host), isNew, [host.name]);
  });
}

function ofWorkloads(cluster: Cluster): Effect[] {
  const { controlPlanes, workloadVersions: running } = cluster;
  const isUnseen = !running && controlPlanes.some(({ survey }) => survey.installed.apiServer);
  if (isUnseen || controlPlanes.some(({ isHeld }) => isHeld)) return [];
  return wantedVersions(cluster, true)
    .filter(({ variable }) => WORKLOADS.has(variable) || running?.[variable])
    .flatMap(({ variable, version }) => change(variable, running?.[variable], version, true, []));
}

export function versionEffects(cluster: Cluster, supplies: Supplies, withKubernetes: boolean): Effect[] {
  const etcd = onHosts(cluster.etcdHosts, 'etcd_version', ({ settings }) => settings.etcd_version);
  if (!withKubernetes) return etcd;
  const { nodes, controlPlanes, settings } = cluster;
  return [
    ...onHosts(nodes, 'kube_version', (host) => supplies.artifact('kubelet', host).version),
    ...etcd,
    ...OF_NODES.flatMap((variable) => onHosts(nodes, variable, (host) => host.settings[variable])),
    ...onHosts(settings.kube_vip_enabled ? controlPlanes : [], 'kube_vip_version', () => settings.kube_vip_version),
    ...ofWorkloads(cluster),
  ];
}
