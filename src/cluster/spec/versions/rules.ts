// The publishers' rules for changing a running cluster's version.
import { compareVersions, isOlder, minorRelease } from './compare.js';
import { headOf } from './lookup.js';
import { LAST_STOPS_OF_ETCD } from './table.js';

export interface VersionProblem {
  readonly message: string;
  /** What to set the version to instead. */
  readonly instead: string;
}

const KUBELET_MINORS_BEHIND = 3;

function minorOf(version: string): number {
  return Number(version.split('.')[1]);
}

function releaseOf(version: string, step: number = 0): string {
  return `a ${version.split('.')[0]}.${minorOf(version) + step} release`;
}

/** One minor at a time. The way back is open only while a server still runs the older minor. */
function stepProblem(name: string, running: readonly string[], wanted: string): VersionProblem | undefined {
  const [oldest] = running.toSorted(compareVersions);
  if (oldest === undefined) return undefined;
  if (oldest.split('.')[0] !== wanted.split('.')[0] || minorOf(wanted) < minorOf(oldest))
    return { message: `${name} cannot go from ${oldest} back to ${wanted}`, instead: releaseOf(oldest) };
  if (minorOf(wanted) > minorOf(oldest) + 1)
    return { message: `${name} cannot skip from ${oldest} to ${wanted}`, instead: `${releaseOf(oldest, 1)} first` };
  return undefined;
}

export function etcdVersionProblem(running: readonly string[], wanted: string): VersionProblem | undefined {
  const problem = stepProblem('etcd', running, wanted);
  const lastStop = LAST_STOPS_OF_ETCD[minorRelease(wanted)];
  if (problem || lastStop === undefined) return problem;
  const behind = running.find((version) => isOlder(version, lastStop));
  if (behind === undefined) return undefined;
  return {
    message: `etcd cannot go from ${behind} to ${wanted}, which needs every member at ${lastStop} or later`,
    instead: `${headOf('etcd_version', lastStop)?.version ?? lastStop} first`,
  };
}

export interface KubernetesVersions {
  /** What runs now. */
  readonly apiServers: readonly string[];
  readonly kubelets: readonly string[];
  /** What the API servers that this run leaves alone have. */
  readonly heldApiServers: readonly string[];
  /** This run gives a kubelet the wanted version. */
  readonly changesKubelets: boolean;
}

export function kubernetesVersionProblem(found: KubernetesVersions, wanted: string): VersionProblem | undefined {
  const problem = stepProblem('Kubernetes', found.apiServers, wanted);
  if (problem) return problem;
  const server = found.heldApiServers.find((version) => minorOf(version) < minorOf(wanted));
  if (server && found.changesKubelets) {
    const message = `a kubelet of ${wanted} must not be newer than an API server, and --limit leaves one at ${server}`;
    return { message, instead: `${server}, or upgrade every control-plane host first` };
  }
  const kubelet = found.kubelets.find((version) => minorOf(wanted) - minorOf(version) > KUBELET_MINORS_BEHIND);
  if (!kubelet) return undefined;
  const message = `an API server of ${wanted} does not support a kubelet of ${kubelet}`;
  return { message, instead: `${found.apiServers[0] ?? kubelet} first, which upgrades the kubelets` };
}

/** Cilium may go back a minor release too. */
export function ciliumVersionProblem(running: string | undefined, wanted: string): VersionProblem | undefined {
  if (running === undefined || Math.abs(minorOf(wanted) - minorOf(running)) <= 1) return undefined;
  const next = releaseOf(running, Math.sign(minorOf(wanted) - minorOf(running)));
  return { message: `Cilium cannot skip from ${running} to ${wanted}`, instead: `${next} first` };
}

/** Kubernetes reads the data of the minor releases next to its own, and etcd none of a later one. */
export function snapshotVersionProblem(
  name: 'Kubernetes' | 'etcd',
  saved: string | undefined,
  wanted: string,
): string | undefined {
  const distance = saved === undefined ? 0 : minorOf(wanted) - minorOf(saved);
  if (name === 'etcd' ? distance >= 0 : Math.abs(distance) <= 1) return undefined;
  return `the snapshot is of ${name} ${minorRelease(saved!)}, whose data ${wanted} cannot be trusted with`;
}
