import { FindingsError, InputError, findingsOf } from '../core/errors.js';
import { hasErrors, type Finding } from '../core/findings.js';
import { chain, explain } from '../cluster/checks/chain.js';
import { waive } from '../cluster/checks/check.js';
import { examineCluster } from '../cluster/checks/examine.js';
import { hasKubernetes } from '../cluster/checks/kubernetes/node-services.js';
import type { LiveCheck, LiveSubject } from '../cluster/checks/live.js';
import { networkChecks } from '../cluster/checks/network/index.js';
import { preflightChecks, runProbesFirst } from '../cluster/checks/preflight.js';
import { refusalChecks } from '../cluster/checks/refusals.js';
import { withAllVersions } from '../cluster/components/versions/choose.js';
import { runningVersions, wantedVersions } from '../cluster/components/versions/in-use.js';
import type { WritableCluster, SurveyedCluster } from '../cluster/hosts/cluster.js';
import { otherRun } from '../cluster/hosts/lease.js';
import { runsEtcdInPods } from '../cluster/spec/spec.js';
import type { Supplies } from '../cluster/supply/supplies.js';
import type { Host } from '../transport/host.js';
import { suppliesFor, type OpenCluster } from './open-cluster.js';
import { checkAndOpenFirewalls } from './open-firewalls.js';
import { survey } from './reach.js';

export interface ProvenCluster {
  readonly cluster: WritableCluster;
  readonly supplies: Supplies;
  readonly withKubernetes: boolean;
}

export interface PreflightScope {
  /** By default, whether the hosts have it. */
  readonly withKubernetes?: boolean;
  /** Checks of what the command is there to mend. */
  readonly without?: readonly LiveCheck[];
  readonly takesOver?: boolean;
  readonly syncsAddOns?: boolean;
  /** For a plan: the lease on the hosts is this run's own. */
  readonly holdsLease?: boolean;
}

/** Proves the plan, and throws before anything has been changed. A cluster with a forecast is for `plan`. */
export async function preflight(
  open: OpenCluster,
  { cluster: surveyed, absent, findings }: SurveyedCluster<Host>,
  { withKubernetes = hasKubernetes(surveyed), without = [], takesOver, syncsAddOns, holdsLease }: PreflightScope = {},
): Promise<ProvenCluster> {
  if (!withKubernetes && runsEtcdInPods(surveyed)) {
    const fix = 'Run apply without --tags etcd, or set etcd_deployment_type: host.';
    throw new InputError('with etcd_deployment_type: kubeadm, etcd cannot run without the kubelets', { fix });
  }
  const supplies = suppliesFor(open);
  const cluster = await withAllVersions({ ...surveyed, syncsAddOns }, supplies);
  open.onLabel?.({
    found: runningVersions(cluster, cluster.workloadVersions),
    wanted: wantedVersions(cluster, withKubernetes),
  });
  const { forecast, settings } = cluster;
  const subject: LiveSubject = { cluster, absent, supplies, withKubernetes, takesOver, purpose: 'preflight' };
  const rival = forecast && !holdsLease && (await otherRun(cluster.hosts));
  if (rival) open.require([rival]);
  const skipped = [...without, ...(rival ? networkChecks : [])];
  const checks = [...preflightChecks, ...refusalChecks].filter((check) => !skipped.includes(check));
  checks.push(...open.checks.map((own) => own(open)));
  const check = async (): Promise<Finding[]> =>
    waive(await runProbesFirst(checks, subject), settings.tsprov_waive).map((found) =>
      excuseHeldWorkers(cluster, found),
    );
  const found = await checkAndOpenFirewalls(cluster, check, !forecast && absent.length === 0);
  // No waiver leaves a host out of the cluster. What its absence has done to a running one is shown too.
  if (absent.length > 0 || hasErrors(found.filter(({ code }) => code === 'quorum-lost'))) {
    const consequences = await examineCluster(subject).then((examination) => examination.findings, findingsOf);
    throw new FindingsError(explain([...findings, ...found], consequences, open.spec));
  }
  open.require(chain(found, open.spec));
  return { cluster, supplies, withKubernetes };
}

/** The same cluster after this run has changed it, ready for another pass of the playbook. */
export async function afresh(open: OpenCluster, proven: ProvenCluster): Promise<ProvenCluster> {
  const { cluster, absent, findings } = await survey(open, proven.cluster);
  if (absent.length > 0) throw new FindingsError(findings);
  const [supplies, { savedVersions }] = [suppliesFor(open), proven.cluster];
  return { ...proven, cluster: await withAllVersions({ ...cluster, savedVersions }, supplies), supplies };
}

/** What is wrong with a worker outside `--limit` does not stop the work on the others. */
function excuseHeldWorkers(cluster: WritableCluster, found: Finding): Finding {
  const isExcused = (name: string): boolean =>
    cluster.hosts.some((host) => host.name === name && host.isHeld && !host.isEtcd && !host.isControlPlane);
  return found.hosts.length > 0 && found.hosts.every(isExcused) ? { ...found, severity: 'warning' } : found;
}
