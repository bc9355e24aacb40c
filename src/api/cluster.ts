import { apply as applyOperation } from '../operations/apply.js';
import { doctor as doctorOperation } from '../operations/doctor.js';
import { plan as planOperation } from '../operations/plan.js';
import { EMPTY_SUMMARY, status as statusOperation } from '../operations/status.js';
import { validate as validateOperation } from '../operations/validate.js';
import type { OptionTypes } from './call.js';
import { clusterCall, CONSENT_OPTIONS } from './cluster-call.js';
import { COMMON_OPTIONS } from './run-options.js';
import type { ApplyOptions, ApplyResult, ClusterOptions, CommonOptions, PlanOptions, PlanResult } from './types.js';
import type { Result, StatusResult, ValidateResult } from './types.js';

const CLUSTER_OPTIONS: OptionTypes<ClusterOptions> = { ...COMMON_OPTIONS, etcdOnly: ['boolean'], checks: ['array'] };
const PLAN_OPTIONS: OptionTypes<PlanOptions> = { ...CLUSTER_OPTIONS, limit: ['string'], bundle: ['string'] };
const APPLY_OPTIONS: OptionTypes<ApplyOptions> = { ...PLAN_OPTIONS, ...CONSENT_OPTIONS, diff: ['boolean'] };

/** Checks the inventory, without any connection. */
export function validate(options: CommonOptions): Promise<ValidateResult> {
  const nothing: Omit<ValidateResult, keyof Result> = { hosts: [] };
  return clusterCall(options, COMMON_OPTIONS, nothing, async (_, { run }) => {
    const { ok, findings, hosts } = await validateOperation(run);
    return { ok, findings, hosts: hosts.map(({ name, roles }) => ({ name, roles })) };
  });
}

/** Brings the hosts to the cluster that the inventory describes. */
export function apply(options: ApplyOptions): Promise<ApplyResult> {
  const nothing: Omit<ApplyResult, keyof Result> = {
    changed: 0,
    aftermath: null,
    kubeconfig: null,
    kubeconfigFile: null,
  };
  return clusterCall(options, APPLY_OPTIONS, nothing, async (_, { run, read }) => {
    const outcome = await applyOperation(run);
    return { ...outcome, ...(await read(outcome.kubeconfig)) };
  });
}

/** What `apply` would change, and why. It writes nothing to the hosts. */
export function plan(options: PlanOptions): Promise<PlanResult> {
  const nothing: Omit<PlanResult, keyof Result> = { changed: 0, summary: [], changes: [] };
  return clusterCall(options, PLAN_OPTIONS, nothing, (_, { run }) => planOperation(run));
}

/** The members, nodes, certificates and versions as they are now. It changes nothing. */
export function status(options: CommonOptions): Promise<StatusResult> {
  return clusterCall(options, COMMON_OPTIONS, EMPTY_SUMMARY, (_, { run }) => statusOperation(run));
}

/** Finds what is wrong with the hosts or the cluster, root causes first. It changes nothing. */
export function doctor(options: ClusterOptions): Promise<Result> {
  return clusterCall(options, CLUSTER_OPTIONS, {}, async (_, { run }) => {
    const { ok, findings } = await doctorOperation(run);
    return { ok, findings };
  });
}
