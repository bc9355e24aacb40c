// What the calls that work on a cluster share.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import type { Finding } from '../core/public-events.js';
import type { ApplyOptions as OperationOptions } from '../operations/scope.js';
import { call, type Given, type OptionTypes } from './call.js';
import { clusterOptionsOf, COMMON_OPTIONS, isInventoryObject } from './run-options.js';
import type { ApplyOptions, ApplyResult, CommonOptions, ResetOptions, Result } from './types.js';

export const CONSENT_OPTIONS: OptionTypes<ResetOptions> = { ...COMMON_OPTIONS, confirm: ['boolean', 'function'] };

export interface ClusterContext {
  readonly run: OperationOptions;
  /** The text of a kubeconfig that the operation has saved, and its path if it is going to stay. */
  readonly read: (file: string | null) => Promise<Pick<ApplyResult, 'kubeconfig' | 'kubeconfigFile'>>;
}

function forPrograms(found: Finding): Finding {
  const fix = 'If that is what you want, make the same call with confirm: true.';
  return found.code === 'confirmation-required' ? { ...found, fix } : found;
}

/** Operations save the admin's kubeconfig beside the inventory, so an object without a folder gets one for the time. */
export function clusterCall<Options extends CommonOptions, Details>(
  options: Options,
  types: OptionTypes<Options>,
  nothing: Details,
  work: (given: Given<Options>, context: ClusterContext) => Promise<Result & Details>,
): Promise<Result & Details> {
  return call(options, types, nothing, async (given, context) => {
    const common = given as Given<ApplyOptions>;
    const needsFolder = isInventoryObject(common.inventory) && !common.inventoryDirectory;
    const scratch = needsFolder ? await mkdtemp(join(tmpdir(), 'tsprov-')) : undefined;
    const read: ClusterContext['read'] = async (file) => ({
      kubeconfig: file && (await readFile(file, 'utf8')),
      kubeconfigFile: scratch && file?.startsWith(scratch + sep) ? null : file,
    });
    try {
      const run = await clusterOptionsOf({ inventoryDirectory: scratch, ...common }, context);
      const result = await work(given, { run, read });
      return { ...result, findings: result.findings.map(forPrograms) };
    } finally {
      if (scratch) await rm(scratch, { recursive: true, force: true });
    }
  });
}
