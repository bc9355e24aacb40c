import type { Finding } from '../../core/findings.js';
import type { Host, HostReader } from '../../transport/host.js';
import type { AddOnName } from '../spec/add-ons/index.js';
import type { PlannedHost } from '../spec/addresses/plan.js';
import type { ClusterSpec, HostSpec } from '../spec/spec.js';
import type { Versions } from '../spec/versions/table.js';
import type { Forecast } from './forecast.js';
import type { Survey } from './survey.js';
import type { Progress } from './wait.js';

export interface SurveyedHost<Remote extends HostReader = HostReader> extends HostSpec {
  /** The host as root. */
  readonly remote: Remote;
  readonly survey: Survey;
}

export interface ClusterHost<Remote extends HostReader = HostReader> extends SurveyedHost<Remote>, PlannedHost {}

/** The wanted cluster with its hosts logged in to. Whatever takes this type can look, but not write. */
export interface Cluster<Remote extends HostReader = HostReader> extends ClusterSpec<ClusterHost<Remote>>, Progress {
  /** Set while a plan is made. */
  readonly forecast?: Forecast | undefined;
  /** The plan of a takeover, beyond which nothing restarts without a further yes. */
  readonly agreed?: Forecast | undefined;
  /** Asks the user, where there is one. Each action completes "this will ...". */
  readonly confirm?: ((actions: readonly string[]) => boolean | Promise<boolean>) | undefined;
  /** Every certificate is issued anew, whatever its state. */
  readonly renews?: boolean;
  /** Of the snapshot that is being restored. */
  readonly savedVersions?: Versions | undefined;
  /** Of the pod network, DNS and add-ons in the cluster. Undefined until an API server or a snapshot has told. */
  readonly workloadVersions?: Versions | undefined;
  /** The user's add-ons are applied, and unwanted ones removed. Another command's `--yes` must not do that. */
  readonly syncsAddOns?: boolean | undefined;
  /** Those that tsprov has installed. Read only with `syncsAddOns`. */
  readonly installedAddOns?: { readonly builtIn: readonly AddOnName[]; readonly hasOwn: boolean } | undefined;
}

export type WritableCluster = Cluster<Host>;
export type WritableHost = ClusterHost<Host>;

export function hostNamed<H extends HostSpec>(cluster: ClusterSpec<H>, name: string): H {
  // Hosts are sorted by name.
  let [low, high] = [0, cluster.hosts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (cluster.hosts[middle]!.name < name) low = middle + 1;
    else high = middle;
  }
  const host = cluster.hosts[low];
  if (host?.name !== name) throw new RangeError(`${name} is not a host of the cluster`);
  return host;
}

/** The hosts that a step failed on, and why. */
export interface Absences {
  readonly absent: readonly HostSpec[];
  readonly findings: readonly Finding[];
}

export interface SurveyedCluster<Remote extends HostReader = HostReader> extends Absences {
  readonly cluster: Cluster<Remote>;
}
