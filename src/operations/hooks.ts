import { existsSync } from 'node:fs';
import { FindingsError } from '../core/errors.js';
import { finding } from '../core/findings.js';
import type { Cluster } from '../cluster/hosts/cluster.js';
import { besideInventory } from '../cluster/supply/own/files.js';
import type { OpenCluster } from './open-cluster.js';
import { UserPlaybooks, type UserRun } from './user-playbooks.js';

export type Hooks = Readonly<Record<'before' | 'after', UserPlaybooks>>;

/** Reads the playbooks of `tsprov_hooks`, so that a mistake in the last one stops the run before any change. */
export function readHooks(open: OpenCluster): Hooks {
  const { spec, variablesOf } = open;
  const locate = (written: string): string => {
    const { path } = besideInventory(spec, variablesOf, written);
    if (existsSync(path)) return path;
    const message = `the playbook ${path} of tsprov_hooks does not exist`;
    const fix = "Correct its path, which counts from the inventory's folder.";
    const variable = 'tsprov_hooks';
    throw new FindingsError([
      finding({ code: 'variable-invalid', variable, message, fix, source: spec.source(variable) }),
    ]);
  };
  const { before = [], after = [] } = spec.settings.tsprov_hooks ?? {};
  return { before: new UserPlaybooks(open, before.map(locate)), after: new UserPlaybooks(open, after.map(locate)) };
}

/** In check mode a task may well fail for want of what an earlier one would have made, so that is only a warning. */
export async function previewHook(
  open: OpenCluster,
  hook: UserPlaybooks,
  cluster: Cluster,
  run: UserRun,
): Promise<void> {
  try {
    await hook.run(cluster, { ...run, checkMode: true });
  } catch (error) {
    if (!(error instanceof FindingsError)) throw error;
    const fix =
      'The plan lacks the rest of this hook. If the task needs an earlier change, skip it with "when: not ansible_check_mode".';
    open.require(error.findings.map((found) => ({ ...found, severity: 'warning', fix })));
  }
}
