import { grantKubeletAccess, inspectKubeletAccess } from '../components/control-plane/bindings.js';
import type { PartName } from '../components/part.js';
import { NO_CHANGE, reportAsTaken, type Change } from '../hosts/change.js';
import type { Cluster } from '../hosts/cluster.js';
import { chosen } from '../spec/spec.js';
import type { Supplies } from '../supply/supplies.js';
import { Rollout } from './converge.js';
import { describeStep } from './describe.js';
import { HealthWatch } from './health.js';
import { next } from './next.js';
import { observeParts } from './observe.js';
import { foreseeSteps } from './simulate.js';
import { batchSizesOf, isAtRisk, type Goal } from './view.js';

export interface RolloutOptions extends Pick<Goal, 'mayDefer' | 'reason'> {
  readonly parts: readonly PartName[];
}

/** In a plan, the step that issues this certificate has listed its binding already. */
function isAccessListed({ controlPlanes, forecast, settings }: Cluster): boolean {
  const certificate = `${settings.kube_cert_dir}/apiserver-kubelet-client.crt`;
  return controlPlanes.some(({ name }) => forecast?.among(name, [certificate]).size);
}

/** Brings these parts of every node to their files, while the cluster keeps serving. */
export async function inspectRollout(cluster: Cluster, supplies: Supplies, options: RolloutOptions): Promise<Change> {
  const goal: Goal = {
    ...options,
    batchSizes: batchSizesOf(cluster.settings.serial, cluster.nodes.length),
    isRestore: cluster.savedVersions !== undefined,
  };
  const hasControlPlane = goal.parts.includes('control-plane') && chosen(cluster.controlPlanes).length > 0;
  const [{ view: unseen, works }, access] = await Promise.all([
    observeParts(cluster, supplies, goal),
    hasControlPlane ? inspectKubeletAccess(cluster) : NO_CHANGE,
  ]);
  const health = new HealthWatch();
  const isQuiet = !unseen.nodes.some(isAtRisk) && next(goal, { ...unseen, hasApi: true }).kind === 'done';
  if (isQuiet && goal.mayDefer) return NO_CHANGE;
  // With nothing to restart, only the control plane and the Nodes themselves can still call for a step.
  let view = await health.look(
    cluster,
    unseen,
    unseen.nodes,
    (node, check) => !isQuiet || (check === 'control-plane' && !node.isHeld),
  );
  if (isQuiet && next(goal, view).kind !== 'done') view = await health.look(cluster, view, view.nodes, () => true);
  const foreseen = foreseeSteps(goal, view);
  const sentences = foreseen.flatMap(({ step, view: before }) => describeStep(goal, before, step));
  for (const { step } of foreseen)
    for (const { host, parts } of 'part' in step ? step.targets : []) cluster.forecast?.noteRestart(host, parts);
  return {
    steps: [...(access && !isAccessListed(cluster) ? access.steps : []), ...sentences],
    diffs: [...works.values()].flatMap((parts) => Object.values(parts).flatMap(({ diffs }) => diffs ?? [])),
    async apply(writable) {
      if (access) await reportAsTaken(writable, access);
      // A cluster that is new, or was restored from a snapshot without the binding.
      const onceApiAnswers = { run: access ? undefined : () => grantKubeletAccess(writable) };
      const changed = await new Rollout(writable, goal, { view, works }, health, onceApiAnswers).run();
      return { steps: [], changed };
    },
  };
}
