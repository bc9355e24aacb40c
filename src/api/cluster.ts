import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apply as applyOperation } from '../operations/apply.js';
import { doctor as doctorOperation } from '../operations/doctor.js';
import { plan as planOperation } from '../operations/plan.js';
import { call, type CallContext, type Given, type OptionTypes } from './call.js';
import { clusterOptionsOf, COMMON_OPTIONS, isInventoryObject } from './run-options.js';
import type { ApplyOptions, ApplyResult, ClusterOptions, PlanOptions, PlanResult, Result } from './types.js';

const CLUSTER_OPTIONS: OptionTypes<ClusterOptions> = { ...COMMON_OPTIONS, etcdOnly: ['boolean'], checks: ['array'] };
const PLAN_OPTIONS: OptionTypes<PlanOptions> = { ...CLUSTER_OPTIONS, limit: ['string'], bundle: ['string'] };

async function applyInFolder(given: Given<ApplyOptions>, context: CallContext): Promise<ApplyResult> {
  const { ok, findings, changed, kubeconfig: file } = await applyOperation(await clusterOptionsOf(given, context));
  return { ok, findings, changed, kubeconfig: file && (await readFile(file, 'utf8')), kubeconfigFile: file };
}

/** Brings the hosts to the cluster that the inventory describes. */
export function apply(options: ApplyOptions): Promise<ApplyResult> {
  const nothing: Omit<ApplyResult, keyof Result> = { changed: 0, kubeconfig: null, kubeconfigFile: null };
  return call(options, { ...PLAN_OPTIONS, diff: ['boolean'] }, nothing, async (given, context) => {
    if (!isInventoryObject(given.inventory) || given.inventoryDirectory) return applyInFolder(given, context);
    // The kubeconfig is saved beside the inventory, and this one has no folder to keep it in.
    const inventoryDirectory = await mkdtemp(join(tmpdir(), 'tsprov-'));
    try {
      return { ...(await applyInFolder({ ...given, inventoryDirectory }, context)), kubeconfigFile: null };
    } finally {
      await rm(inventoryDirectory, { recursive: true, force: true });
    }
  });
}

/** What `apply` would change, and why. It writes nothing to the hosts. */
export function plan(options: PlanOptions): Promise<PlanResult> {
  const nothing: Omit<PlanResult, keyof Result> = { changed: 0, changes: [] };
  return call(options, PLAN_OPTIONS, nothing, async (given, context) => {
    const { ok, findings, changed, changes } = await planOperation(await clusterOptionsOf(given, context));
    return { ok, findings, changed, changes };
  });
}

/** Finds what is wrong with the hosts or the cluster, root causes first. It changes nothing. */
export function doctor(options: ClusterOptions): Promise<Result> {
  return call(options, CLUSTER_OPTIONS, {}, async (given, context) => {
    const { ok, findings } = await doctorOperation(await clusterOptionsOf(given, context));
    return { ok, findings };
  });
}
