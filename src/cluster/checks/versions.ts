// Versions that have ended, and versions that do not go together.
import { finding, type Finding } from '../../core/findings.js';
import { runningVersions, wantedVersions, type VersionInUse } from '../components/versions/in-use.js';
import { isStated } from '../spec/defaults.js';
import { isOlderThan, manages, runsEtcdInPods, usesKubeProxy, type ClusterSpec } from '../spec/spec.js';
import { isOlder, minorRelease } from '../spec/versions/compare.js';
import { defaultVersion, endOfLife, headOf, releasesOf } from '../spec/versions/lookup.js';
import { COMPONENTS, ETCD_FOR_KUBEADM, KUBERNETES_CHANGES, type VersionVariable } from '../spec/versions/table.js';
import type { Check } from './check.js';
import { kubeadmIgnores } from './host/kubeadm-waivers.js';
import type { InventorySubject } from './inventory.js';
import { unknownKubeletFields } from './kubelet-fields.js';
import type { LiveCheck, LiveSubject } from './live.js';
import { removedSettings } from './removals.js';

/** A running cluster gets these one minor release at a time. */
const STEPWISE: ReadonlySet<VersionVariable> = new Set(['kube_version', 'etcd_version', 'cilium_version']);

const currentDay = (): string => new Date().toISOString().slice(0, 10);

function wayOut(spec: ClusterSpec, { variable, version }: VersionInUse, today: string): string {
  const target = defaultVersion(variable, spec.settings.kube_version);
  const latest = releasesOf(variable)[0]!.version;
  if (endOfLife(variable, latest, today)) return `Use a newer tsprov, which knows a later release than ${latest}.`;
  if (endOfLife(variable, target, today)) return `Upgrade Kubernetes first, then set ${variable}: ${latest}.`;
  const name = variable.replace(/_version$/, '');
  if (/^(calico|cilium|cert_manager)$/.test(name) && !manages(spec, name))
    return `Upgrade it with kubespray, or add ${name} to tsprov_manage and set ${variable}: ${target}.`;
  const [major, minor] = version.split('.');
  const next = `${major}.${Number(minor) + 1}`;
  if (!STEPWISE.has(variable) || next === minorRelease(target)) return `Set ${variable}: ${target}.`;
  const first = headOf(variable, next)?.version ?? `a ${next} release`;
  return `Set ${variable}: ${target}. A running cluster gets there one minor release at a time, first to ${first}.`;
}

export function endedFindings(spec: ClusterSpec, used: readonly VersionInUse[], today = currentDay()): Finding[] {
  return used.flatMap((each) => {
    const when = endOfLife(each.variable, each.version, today);
    if (when === undefined) return [];
    const message = `${COMPONENTS[each.variable].label} ${each.version} reached its end of life ${when}`;
    const fix = wayOut(spec, each, today);
    return finding({ code: 'version-ended', severity: 'warning', message, fix, source: each.source });
  });
}

/** Why a component does not work with the cluster's Kubernetes. */
function mismatch(spec: ClusterSpec, { variable, version }: VersionInUse): string | undefined {
  const { settings } = spec;
  const kubernetes = `Kubernetes ${settings.kube_version}`;
  if (variable === 'etcd_version') {
    const oldest = ETCD_FOR_KUBEADM.find(([from]) => !isOlderThan(settings, from))?.[1];
    const isChecked = !runsEtcdInPods(spec) && !kubeadmIgnores(spec, 'ExternalEtcdVersion');
    return isChecked && oldest && isOlder(version, oldest)
      ? `kubeadm of ${kubernetes} refuses etcd ${version}, as it wants ${oldest} or later`
      : undefined;
  }
  if (
    variable === 'containerd_version' &&
    isOlder(version, '2') &&
    !isOlderThan(settings, KUBERNETES_CHANGES.needsContainerd2)
  )
    return `${kubernetes} needs containerd 2, not ${version}`;
  const needs = headOf(variable, version)?.needs;
  return needs && isOlderThan(settings, needs)
    ? `${COMPONENTS[variable].label} ${version} needs Kubernetes ${needs} or later, not ${settings.kube_version}`
    : undefined;
}

export function mismatchFindings(
  spec: ClusterSpec,
  used: readonly VersionInUse[],
  severityOf: (used: VersionInUse) => Finding['severity'] | undefined,
): Finding[] {
  return used.flatMap((each) => {
    const message = mismatch(spec, each);
    const severity = message && severityOf(each);
    if (!message || !severity) return [];
    const { variable, version } = each;
    const sameMinor = variable === 'etcd_version' && !isOlder(version, '3.5') && headOf(variable, version)?.version;
    const fix = `Set ${variable}: ${sameMinor || defaultVersion(variable, spec.settings.kube_version)}.`;
    return finding({
      code: 'version-mismatch',
      severity,
      message,
      fix,
      source: each.source ?? spec.source('kube_version'),
    });
  });
}

export function untestedCalico(spec: ClusterSpec, version: string | undefined): Finding[] {
  const { kube_version: kubernetes } = spec.settings;
  const oldest = releasesOf('calico_version').at(-1)!;
  const release = version && (isOlder(version, oldest.version) ? oldest : headOf('calico_version', version));
  if (!release || !release.testedUpTo || !isOlder(release.testedUpTo, minorRelease(kubernetes))) return [];
  const target = defaultVersion('calico_version', kubernetes);
  // A Kubernetes that is newer than the table has its own warning.
  if (minorRelease(target) === minorRelease(version)) return [];
  return [
    finding({
      code: 'network-plugin-outdated',
      severity: 'warning',
      message: `Calico ${version} supports Kubernetes up to ${release.testedUpTo}, and the cluster is to run ${kubernetes}`,
      fix: manages(spec, 'calico')
        ? `Set calico_version: ${target}.`
        : 'Upgrade Calico first: tsprov leaves it as it is.',
      source: spec.source('calico_version') ?? spec.source('kube_version'),
    }),
  ];
}

function deprecatedProxyMode(spec: ClusterSpec): Finding[] {
  const { settings } = spec;
  const since = KUBERNETES_CHANGES.deprecatesIpvs;
  if (settings.kube_proxy_mode !== 'ipvs' || !usesKubeProxy(settings) || isOlderThan(settings, since)) return [];
  return [
    finding({
      code: 'setting-deprecated',
      severity: 'warning',
      message: `kube-proxy's IPVS mode is deprecated since Kubernetes ${since}`,
      fix: 'For a new cluster, remove kube_proxy_mode or set it to nftables.',
      source: spec.source('kube_proxy_mode'),
    }),
  ];
}

/** Without the hosts, an unset version is taken for a new cluster's, so only what is stated can be an error. */
export const plannedVersions: Check<InventorySubject> = {
  name: 'planned-versions',
  run({ spec, variablesOf }) {
    const used = wantedVersions(spec, true);
    const severity = isStated(variablesOf, spec.controlPlanes[0]!.name, 'kube_version') ? 'error' : 'warning';
    const calico = used.find(({ variable }) => variable === 'calico_version')?.version;
    return [
      ...mismatchFindings(spec, used, () => severity),
      ...removedSettings(spec).map((found): Finding => ({ ...found, severity })),
      ...endedFindings(spec, used),
      ...untestedCalico(spec, calico),
      ...deprecatedProxyMode(spec),
    ];
  },
};

/** A pair that runs already stops nothing, and kubeadm looks at etcd only when it sets a control plane up. */
function severityIn({ cluster, supplies }: LiveSubject): (used: VersionInUse) => Finding['severity'] | undefined {
  const running = runningVersions(cluster, cluster.workloadVersions);
  const changesServers = cluster.controlPlanes.some(
    ({ isHeld, survey }) => !isHeld && survey.installed.apiServerVersion !== cluster.settings.kube_version,
  );
  return ({ variable, version }) => {
    if (variable === 'etcd_version') return changesServers ? 'error' : undefined;
    const runs = running.some((each) => each.variable === variable && each.version === version);
    if (variable === 'containerd_version') return runs && !changesServers ? 'warning' : 'error';
    return runs || !isStated(supplies.variablesOf, cluster.controlPlanes[0]!.name, variable) ? 'warning' : 'error';
  };
}

export const supportCheck: LiveCheck = {
  name: 'version-support',
  run(subject) {
    const { cluster, withKubernetes } = subject;
    const used = wantedVersions(cluster, withKubernetes);
    if (!withKubernetes) return endedFindings(cluster, used);
    const wantedCalico = used.find(({ variable }) => variable === 'calico_version')?.version;
    return [
      ...mismatchFindings(cluster, used, severityIn(subject)),
      ...removedSettings(cluster),
      // An unset version is known only now.
      ...unknownKubeletFields(cluster),
      ...endedFindings(cluster, used),
      ...untestedCalico(cluster, wantedCalico ?? cluster.workloadVersions?.calico_version),
      ...deprecatedProxyMode(cluster),
    ];
  },
};
