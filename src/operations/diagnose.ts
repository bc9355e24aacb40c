// What `doctor`, `status` and a failed `apply` share: a look at the hosts that takes no lease and changes nothing.
import { loadAnsibleConfig } from '../core/ansible-config.js';
import type { Code } from '../core/codes/index.js';
import { FindingsError } from '../core/errors.js';
import type { Finding } from '../core/findings.js';
import { explain } from '../cluster/checks/chain.js';
import { runChecks } from '../cluster/checks/check.js';
import { examineCluster, type Examination } from '../cluster/checks/examine.js';
import { hasKubernetes } from '../cluster/checks/kubernetes/node-services.js';
import type { LiveCheck } from '../cluster/checks/live.js';
import { preflightChecks } from '../cluster/checks/preflight.js';
import { endedFindings } from '../cluster/checks/versions.js';
import { runningVersions, type VersionInUse } from '../cluster/components/versions/in-use.js';
import type { SurveyedCluster } from '../cluster/hosts/cluster.js';
import { awaitsAdoption } from '../cluster/hosts/survey.js';
import { suppliesFor, withCluster, type OpenCluster, type Outcome } from './open-cluster.js';
import type { RunOptions } from './open-run.js';
import { survey } from './reach.js';

const ANSIBLE_LOGIN_SECONDS = 10;
/** With the probes that follow, a host that drops every packet costs less than ten seconds. */
const LOGIN_SECONDS = 4;

/** Settings that tsprov could not build a cluster from. They do not keep it from looking at one. */
export const UNBUILDABLE = ['variable-unsupported', 'variable-invalid'];
/** A run that stops at one of these has met a symptom, whose cause may lie elsewhere. */
const WORTH_A_DIAGNOSIS = new Set<Code>([
  'wait-timed-out',
  'command-failed',
  'unit-failed',
  'quorum-lost',
  'apiserver-etcd-unreachable',
  'apiserver-down',
  'component-down',
]);

export interface Diagnosis extends SurveyedCluster {
  /** Undefined if a host was lost on the way, which the findings then say. */
  readonly examination: Examination | undefined;
  readonly versions: readonly VersionInUse[];
}

/** Like `withCluster`, for commands that only look. */
export function withRunningCluster<Details extends object>(
  options: RunOptions,
  details: Details,
  work: (open: OpenCluster, details: Details) => Promise<void>,
): Promise<Outcome & Details> {
  const config = options.config ?? loadAnsibleConfig({ cwd: process.cwd(), env: process.env });
  const timeout = config.timeout === ANSIBLE_LOGIN_SECONDS ? LOGIN_SECONDS : config.timeout;
  return withCluster({ ...options, config: { ...config, timeout } }, details, work, UNBUILDABLE);
}

/** Logs in to every host that it can, and runs the checks of the cluster beside the given ones. */
export async function diagnose(open: OpenCluster, checks: readonly LiveCheck[], etcdOnly = false): Promise<Diagnosis> {
  const surveyed = await survey(open);
  const { cluster, absent } = surveyed;
  const isBare = cluster.hosts.every(({ survey }) => !survey.installed.etcd);
  let examination: Examination | undefined;
  const ofCluster: LiveCheck = {
    name: 'cluster',
    run: async (subject) => (examination = await examineCluster(subject)).findings,
  };
  const found = await runChecks([...checks, ofCluster], {
    cluster,
    absent,
    supplies: suppliesFor(open),
    withKubernetes: !etcdOnly && (isBare || hasKubernetes(cluster)),
    purpose: 'diagnosis',
  });
  const versions = runningVersions(cluster, examination?.kubernetes.versions);
  open.onLabel?.({ found: versions });
  const findings = [
    ...ofInventory(open, surveyed),
    ...surveyed.findings,
    ...found,
    ...endedFindings(cluster, versions),
  ];
  return { cluster, absent, examination, versions, findings };
}

/** A setting that tsprov does not know is no fault of a cluster that another tool built. */
function ofInventory({ deferred }: OpenCluster, { cluster }: SurveyedCluster): Finding[] {
  return cluster.hosts.some(awaitsAdoption)
    ? deferred.map((found) => ({ ...found, severity: 'warning' }))
    : [...deferred];
}

/** Runs a step of `apply`. If it stops at a symptom, the error holds the whole chain from the root cause. */
export async function explainingFailure(
  open: OpenCluster,
  etcdOnly: boolean,
  step: () => Promise<void>,
): Promise<void> {
  try {
    await step();
  } catch (error) {
    if (!(error instanceof FindingsError) || !error.findings.some(({ code }) => WORTH_A_DIAGNOSIS.has(code)))
      throw error;
    open.emit({ type: 'waiting', pending: 'the checks to name the cause' });
    const { findings } = await diagnose(open, preflightChecks, etcdOnly);
    throw new FindingsError(explain(error.findings, findings, open.spec));
  }
}
