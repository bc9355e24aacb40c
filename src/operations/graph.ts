import { packageFile } from '../core/package-files.js';
import type { WritableCluster } from '../cluster/hosts/cluster.js';
import { clusterModules } from '../cluster/modules.js';
import type { Supplies } from '../cluster/supply/supplies.js';
import type { Play } from '../playbook/tree.js';
import { pyStr } from '../values/text.js';
import { openRun, type RunOptions } from './open-run.js';

export interface PlayNode {
  readonly name: string;
  readonly roles: readonly string[];
  /** The positions of the plays that it waits for. */
  readonly after: readonly number[];
}

/** As the engine runs them: a play without `tsprov_needs` waits for all before it, and all after it wait for it. */
function nodesOf(plays: readonly Play[]): PlayNode[] {
  const nodes: PlayNode[] = [];
  let barrier = -1;
  for (const [index, { name, needs, sections }] of plays.entries()) {
    const overlapping = nodes.map((_, position) => position).slice(barrier + 1);
    const isAwaited = (position: number): boolean =>
      needs ? needs.includes(nodes[position]!.name) : !nodes.some(({ after }) => after.includes(position));
    const awaited = overlapping.filter(isAwaited);
    const roles = sections.flat().flatMap((step) => (step.kind === 'role' ? [step.role.fullName] : []));
    nodes.push({ name: pyStr(name), roles, after: awaited.length > 0 || barrier < 0 ? awaited : [barrier] });
    if (!needs) barrier = index;
  }
  return nodes;
}

/** The plays of a playbook, or else those of `apply`. No host is logged in to. */
export async function playGraph(playbook: string | undefined, options: RunOptions): Promise<PlayNode[]> {
  const { run } = await openRun(options);
  try {
    if (playbook !== undefined) return nodesOf(run.load(playbook).plays);
    // Loading needs only the names of the modules, so there is no cluster for them to act on.
    const modules = clusterModules({} as WritableCluster, {} as Supplies);
    return nodesOf(
      run.load(packageFile('playbooks/cluster.yml'), { rolesPath: [packageFile('roles')], modules }).plays,
    );
  } finally {
    await run.close();
  }
}
