// A version that the inventory leaves unset comes from the running cluster, else from the snapshot that is being
// restored, else from what an offline install has at hand, else from the table.
import type { HostReader } from '../../../transport/host.js';
import { toDict } from '../../../values/plain.js';
import type { Dict } from '../../../values/value.js';
import type { Cluster, SurveyedHost } from '../../hosts/cluster.js';
import { withApi, type KubeClient } from '../../kube-api/client.js';
import { taggedVersions, type VariablesOf } from '../../spec/defaults.js';
import { kubernetesOf, withDefaults } from '../../spec/resolve.js';
import type { ClusterSpec, HostSpec } from '../../spec/spec.js';
import { minorRelease, newest } from '../../spec/versions/compare.js';
import { DEFAULT_KUBERNETES, defaultVersion, VERSION_VARIABLES } from '../../spec/versions/lookup.js';
import type { Versions, VersionVariable } from '../../spec/versions/table.js';
import { known } from '../../spec/versions/tags.js';
import { offlineStock, type Stock } from '../../supply/offline-versions.js';
import type { Supplies } from '../../supply/supplies.js';
import { builtInAddOnsAmong } from '../add-ons/installed.js';
import { RECORD_PATH } from '../add-ons/own/record.js';
import { readWorkloads, versionsOf } from './workloads.js';

export interface VersionSources {
  /** For the whole cluster. A host's own programs come before these. */
  readonly running: Versions;
  readonly saved?: Versions | undefined;
  readonly stock: Stock;
}

type Looked = HostSpec & Partial<Pick<SurveyedHost, 'survey'>>;

/** What a new host gets: the newest that any host has, and the Kubernetes of the API servers. */
export function versionsOnHosts(hosts: readonly Pick<SurveyedHost, 'survey'>[]): Versions {
  const onAny = (variable: VersionVariable): string | undefined =>
    newest([...new Set(hosts.map(({ survey }) => survey.versions[variable]))]);
  return known({
    ...Object.fromEntries(VERSION_VARIABLES.map((variable) => [variable, onAny(variable)])),
    kube_version: newest(hosts.map(({ survey }) => survey.installed.apiServerVersion)) ?? onAny('kube_version'),
  });
}

export function chooseVersion(variable: VersionVariable, sources: VersionSources, kubernetes: string): string {
  const [saved, atHand] = [sources.saved?.[variable], sources.stock.get(variable) ?? []];
  // Of etcd, a snapshot tells only the minor release.
  const likeSaved =
    saved && variable === 'etcd_version'
      ? atHand.find((each) => minorRelease(each) === minorRelease(saved))
      : undefined;
  const usual = defaultVersion(variable, kubernetes);
  return sources.running[variable] ?? likeSaved ?? saved ?? (atHand.includes(usual) ? usual : atHand[0]) ?? usual;
}

export function withVersions<H extends Looked>(
  spec: ClusterSpec<H>,
  variablesOf: VariablesOf,
  sources: VersionSources,
): ClusterSpec<H> {
  const [first = spec.hosts[0]] = spec.controlPlanes;
  if (!first) return spec;
  const unstated = toDict({ kube_version: chooseVersion('kube_version', sources, DEFAULT_KUBERNETES) });
  const kubernetes = kubernetesOf(variablesOf, { name: first.name, defaults: unstated });
  const shared = Object.fromEntries(
    VERSION_VARIABLES.map((variable) => [variable, chooseVersion(variable, sources, kubernetes)]),
  );
  const tagged = taggedVersions(variablesOf, first.name);
  return withDefaults(spec, variablesOf, ({ survey, isControlPlane, kept }): Dict => {
    // The control plane has one version, whatever an upgrade that was cut short has left.
    const own = { ...survey?.versions, ...(isControlPlane && { kube_version: shared.kube_version! }) };
    return new Map([...toDict({ ...shared, ...own }), ...tagged, ...kept.values]);
  });
}

/** From the hosts alone, which is quick and enough for a command that installs nothing. */
export async function withHostVersions<Remote extends HostReader>(
  cluster: Cluster<Remote>,
  supplies: Supplies,
): Promise<Cluster<Remote>> {
  const sources = { running: versionsOnHosts(cluster.hosts), stock: await offlineStock(cluster, supplies, false) };
  return { ...cluster, ...withVersions(cluster, supplies.variablesOf, sources) };
}

type Contents = Pick<Cluster, 'workloadVersions' | 'installedAddOns'>;

async function readContents({ syncsAddOns }: Cluster, api: KubeClient): Promise<Contents> {
  const [workloads, record] = await Promise.all([readWorkloads(api), syncsAddOns && api.get(RECORD_PATH)]);
  const installedAddOns = { builtIn: builtInAddOnsAmong(workloads), hasOwn: Boolean(record) };
  return { workloadVersions: versionsOf(workloads), ...(syncsAddOns && { installedAddOns }) };
}

/** Asks the API too, unless a snapshot is about to replace its contents. With `needsApi` it has to answer. */
export async function withAllVersions<Remote extends HostReader>(
  cluster: Cluster<Remote>,
  supplies: Supplies,
  needsApi: boolean = false,
): Promise<Cluster<Remote>> {
  const { savedVersions: saved } = cluster;
  const mayAnswer = needsApi || cluster.controlPlanes.some(({ survey }) => survey.installed.apiServer);
  const unknown: Contents = {};
  const [{ workloadVersions, installedAddOns }, stock] = await Promise.all([
    mayAnswer && !saved
      ? withApi(cluster, (api) => readContents(cluster, api), needsApi ? undefined : () => unknown)
      : unknown,
    offlineStock(cluster, supplies, true),
  ]);
  const running = { ...versionsOnHosts(cluster.hosts), ...workloadVersions };
  return {
    ...cluster,
    ...withVersions(cluster, supplies.variablesOf, { running, saved, stock }),
    workloadVersions: workloadVersions ?? saved,
    installedAddOns,
  };
}
