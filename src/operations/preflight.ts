import { FindingsError } from '../core/errors.js';
import { hasErrors, type Finding } from '../core/findings.js';
import { ArtifactStore } from '../cluster/artifacts/store.js';
import { chain, explain } from '../cluster/checks/chain.js';
import { findingsOf, runChecks, waive } from '../cluster/checks/check.js';
import { examineCluster } from '../cluster/checks/diagnosis.js';
import type { LiveSubject } from '../cluster/checks/live.js';
import { networkChecks } from '../cluster/checks/network/index.js';
import { preflightChecks } from '../cluster/checks/preflight.js';
import { refusalChecks } from '../cluster/checks/refusals.js';
import type { WritableCluster } from '../cluster/cluster.js';
import { onEachHost, surveyCluster, type SurveyedCluster } from '../cluster/connect.js';
import type { Forecast } from '../cluster/forecast.js';
import { waitForCloudInit } from '../cluster/hosts/cloud-init.js';
import { otherRun, takeLease } from '../cluster/lease.js';
import { withHosts } from '../cluster/spec/spec.js';
import { Supplies } from '../cluster/supplies.js';
import type { Host } from '../transport/host.js';
import type { OpenCluster } from './open-cluster.js';
import { checkAndOpenFirewalls } from './open-firewalls.js';

export interface ProvenCluster {
  readonly cluster: WritableCluster;
  readonly supplies: Supplies;
  /** The hosts whose firewalls were opened, or for `plan` would be. */
  readonly opened: readonly string[];
}

/**
 * Logs in to every host, keeps other runs away, and proves the plan. It throws before anything has been changed.
 * With a forecast it is for `plan`, which takes no lease.
 */
export async function preflight(
  open: OpenCluster,
  withKubernetes: boolean,
  forecast?: Forecast,
): Promise<ProvenCluster> {
  const { spec, emit, signal } = open;
  const count = spec.hosts.length;
  emit({ type: 'waiting', pending: `SSH and preflight on ${count} host${count === 1 ? '' : 's'}` });
  const { cluster, absent, findings } = await leaseAndSurvey(open, forecast);
  const supplies = new Supplies(new ArtifactStore({ emit, signal }), open.variablesOf);
  const subject: LiveSubject = { cluster, absent, supplies, withKubernetes, purpose: 'preflight' };
  const rival = forecast && (await otherRun(cluster.hosts));
  if (rival) open.require([rival]);
  const checks = [...preflightChecks, ...refusalChecks].filter((check) => !(rival && networkChecks.includes(check)));
  const check = async (): Promise<Finding[]> => waive(await runChecks(checks, subject), spec.settings.tsprov_waive);
  const { found, opened } = await checkAndOpenFirewalls(cluster, check, !forecast && absent.length === 0);
  // No waiver leaves a host out of the cluster. What its absence has done to a running one is shown too.
  if (absent.length > 0 || hasErrors(found.filter(({ code }) => code === 'quorum-lost'))) {
    const consequences = await examineCluster(subject).then((examination) => examination.findings, findingsOf);
    throw new FindingsError(explain([...findings, ...found], consequences));
  }
  open.require(chain(found));
  return { cluster, supplies, opened };
}

async function leaseAndSurvey(
  { spec, run, emit, signal }: OpenCluster,
  forecast: Forecast | undefined,
): Promise<SurveyedCluster<Host>> {
  const progress = { emit, signal };
  const booted = await onEachHost(spec.hosts, async (host) => {
    const remote = run.hostAsRoot(host.name);
    await waitForCloudInit({ name: host.name, remote }, progress);
    return { ...host, remote };
  });
  if (!forecast) await takeLease(booted.present, 'apply', progress);
  const surveyed = await surveyCluster(withHosts(spec, booted.present), (name) => run.hostAsRoot(name), progress);
  return {
    cluster: { ...surveyed.cluster, forecast },
    absent: [...booted.absent, ...surveyed.absent],
    findings: [...booted.findings, ...surveyed.findings],
  };
}
