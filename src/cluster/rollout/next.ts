// The rollout's decisions. Their one rule: no node is risked while one that has been touched is not back.
import { PART_NAMES, type PartName } from '../components/part.js';
import { namesOf } from '../spec/spec.js';
import { API_CHECKS, failedChecks, isAtRisk, lacking, isDown } from './view.js';
import type { Check, Goal, NodeView, Restarted, RolloutStep, RolloutView } from './view.js';

/** A restart of one of these cuts the watches of a node's kube-proxy. */
export const CARRIES_API: readonly PartName[] = ['control-plane', 'kube-vip', 'api-proxy'];
/** Later steps of the playbook mend these, so alone they do not hold up a run that has no node to risk. */
const MENDED_LATER: readonly Check[] = ['pods', 'workloads', 'routes'];

export function next(goal: Goal, view: RolloutView): RolloutStep {
  if (view.hasFailed) return recover(goal, view);
  const work = goal.parts.map((part) => advance(goal, view, part)).find(Boolean);
  return finishBegun(goal, view, work) ?? work ?? { kind: 'done' };
}

const chosenIn = ({ nodes }: RolloutView): NodeView[] => nodes.filter(({ isHeld }) => !isHeld);
const isUpgraded = ({ parts }: NodeView, part: PartName): boolean => parts[part]?.isUpgrade === true;
const isRunningControlPlane = (node: NodeView): boolean => node.parts['control-plane']?.phase === 'running';

function isDue(node: NodeView, part: PartName): boolean {
  const state = node.parts[part];
  if (!state) return false;
  if (state.restarts.length > 0) return true;
  if (node.changed.includes(part)) return false;
  // A kubelet registers only when it starts.
  return part === 'kubelet' ? node.isUnregistered : part === 'control-plane' && node.problems[part] !== undefined;
}

/** The part, with those that it cannot come up without. */
function withCompanions(view: RolloutView, node: NodeView, part: PartName): PartName[] {
  if (part === 'kubelet') return isDown(node, 'api-proxy') ? ['api-proxy', part] : [part];
  if (part === 'containerd') return [part];
  if (isDown(node, 'kubelet')) return [part, 'kubelet'];
  if (part !== 'control-plane') return [part];
  // A kubelet ends no pod before it has heard from the API, and holds a crashed one back until it is restarted.
  const isCutOff = !view.hasApi || node.problems.lease !== undefined;
  return isCutOff || (isRunningControlPlane(node) && node.problems[part] !== undefined) ? [part, 'kubelet'] : [part];
}

function needsProbe(view: RolloutView, node: NodeView, parts: readonly PartName[]): boolean {
  // With one API server its restart is an outage anyway, and what matters is that no drain follows too soon.
  const hasOthers = view.nodes.filter(({ isControlPlane }) => isControlPlane).length > 1;
  return node.isCordoned || (hasOthers && parts.some((part) => CARRIES_API.includes(part)));
}

export const canBeProbed = ({ problems }: Pick<NodeView, 'problems'>): boolean =>
  [...CARRIES_API, 'lease', 'pods', 'routes'].every((check) => !(check in problems));

function restarting(goal: Goal, view: RolloutView, node: NodeView, due: readonly PartName[]): Restarted {
  const needed = due.flatMap((part) => withCompanions(view, node, part));
  const parts = PART_NAMES.filter((part) => needed.includes(part));
  // A kubelet that has been restarted has to report once there is an API server, whatever it did before.
  const unseen = view.hasApi ? [] : API_CHECKS.filter((check) => check !== 'lease' || !parts.includes('kubelet'));
  const isDeaf = needsProbe(view, node, parts) && node.followsApi !== true;
  const failed = [
    ...failedChecks(node),
    ...unseen,
    ...(isDeaf ? ['routes' as const] : []),
    ...(goal.isRestore ? MENDED_LATER : []),
  ];
  // Under a mark, what it fails now may be the doing of the last restart.
  const excused = node.marked.length > 0 ? node.excused : failed;
  return {
    host: node.name,
    parts,
    excused: [...new Set(excused)].filter((check) => !parts.includes(check as PartName)),
  };
}

/** Sees to the nodes that have been touched. `work` is what would be done if there were none. */
function finishBegun(goal: Goal, view: RolloutView, work: RolloutStep | undefined): RolloutStep | undefined {
  const isOurs = ({ changed }: NodeView): boolean => changed.length > 0;
  const missing = (node: NodeView): Check[] =>
    lacking(view, node).filter((check) => isOurs(node) || work !== undefined || !MENDED_LATER.includes(check));
  const away = view.nodes.filter((node) => missing(node).length > 0);
  // Only a repair of the control plane lets anyone see whether these are back.
  const awaitsRepair = (node: NodeView): boolean =>
    !view.hasApi &&
    missing(node).every((check) => check === 'api-proxy' || !PART_NAMES.includes(check as PartName)) &&
    chosenIn(view).some((other) => !isOurs(other) && other.problems['control-plane'] !== undefined);
  const ours = away.filter((node) => isOurs(node) && !awaitsRepair(node));
  if (ours.length > 0)
    return goal.mayDefer && !view.hasApi && ours.every(isOnlyUnseen) ? { kind: 'done' } : waitFor(ours, 'back');
  const earlier = view.nodes.filter((node) => isAtRisk(node) && !isOurs(node));
  if (goal.mayDefer && earlier.length > 0) return work?.kind === 'start' ? work : { kind: 'done' };
  const back = chosenIn(view).filter((node) => node.marked.length > 0 && !away.includes(node));
  const unprobed = back.filter(
    (node) =>
      needsProbe(view, node, node.marked) &&
      !node.excused.includes('routes') &&
      node.followsApi !== true &&
      canBeProbed(node),
  );
  if (unprobed.length > 0) return { kind: 'probe', hosts: namesOf(unprobed), when: 'after' };
  if (back.length > 0) return { kind: 'unmark', hosts: namesOf(back) };
  const left = away.filter((node) => !awaitsRepair(node));
  if (left.length > 0) return left.map((node) => tryAgain(goal, view, node)).find(Boolean) ?? waitFor(left, 'back');
  return goal.mayDefer || !view.hasApi ? undefined : release(view);
}

const isOnlyUnseen = ({ problems, excused }: NodeView): boolean =>
  PART_NAMES.every((part) => problems[part] === undefined || excused.includes(part));

function waitFor(nodes: readonly NodeView[], until: 'back' | 'settled' | 'api'): RolloutStep {
  return { kind: 'wait', hosts: namesOf(nodes), until };
}

/** A node that an earlier run has left broken is the one to try the present files on. */
function tryAgain(goal: Goal, view: RolloutView, node: NodeView): RolloutStep | undefined {
  const stopped = goal.parts.filter((part) => node.parts[part]?.phase === 'down');
  const suspects = goal.parts.filter(
    (part) =>
      stopped.includes(part) ||
      (node.marked.includes(part) && (isDue(node, part) || node.problems[part] !== undefined)),
  );
  const parts = suspects.length > 0 ? suspects : goal.parts.filter((part) => isDue(node, part));
  if (parts.length === 0) return undefined;
  if (!node.isLasting && stopped.length === 0) return waitFor([node], 'settled');
  return { kind: 'restart', part: parts.at(-1)!, targets: [restarting(goal, view, node, parts)] };
}

/** Lets the nodes that have their new kubelet take pods again. */
function release(view: RolloutView): RolloutStep | undefined {
  const finished = chosenIn(view).filter(
    (node) => node.isCordoned && node.parts.kubelet && !isDue(node, 'kubelet') && !isDown(node, 'kubelet'),
  );
  if (finished.length === 0) return undefined;
  const unsettled = finished.filter((node) => !isAtRisk(node) && failedChecks(node).length > 0 && !node.isLasting);
  if (unsettled.length > 0) return waitFor(unsettled, 'settled');
  const pausing = finished.filter(({ pauses, hasPaused }) => pauses.after && hasPaused !== 'after');
  return pausing.length > 0
    ? { kind: 'pause', hosts: namesOf(pausing), when: 'after' }
    : { kind: 'uncordon', hosts: namesOf(finished) };
}

function advance(goal: Goal, view: RolloutView, part: PartName): RolloutStep | undefined {
  const nodes = chosenIn(view).filter(({ parts }) => parts[part]);
  const starting = (hosts: readonly NodeView[], first: PartName = part): RolloutStep => ({
    kind: 'start',
    part: first,
    targets: hosts.map((node) => ({ host: node.name, parts: withCompanions(view, node, first) })),
  });
  // A worker that joins the control plane loses its proxy, so it waits until the settings have been tried.
  const isPromoted = (node: NodeView): boolean =>
    part === 'control-plane' && view.hasApi && !isDown(node, 'kubelet') && node.problems.lease === undefined;
  // Its pods run on, and have to be drained first.
  const awaitsDrain = (node: NodeView): boolean =>
    !goal.isRestore && isUpgraded(node, 'kubelet') && isDown(node, 'kubelet') && part === 'kubelet';
  const idle = nodes.filter((node) => isDown(node, part) && !isPromoted(node) && !awaitsDrain(node));
  if (idle.length > 0) return starting(idle);
  const unattended = part === 'control-plane' ? nodes.filter((node) => isDown(node, 'kubelet')) : [];
  if (unattended.length > 0) return starting(unattended, 'kubelet');
  const due = nodes.filter((node) => isDue(node, part) && (!isDown(node, part) || awaitsDrain(node)));
  const outdated = nodes.filter((node) => node.parts[part]!.update && !isDown(node, part) && !due.includes(node));
  if (outdated.length > 0)
    return { kind: 'update', part, targets: outdated.map(({ name }) => ({ host: name, parts: [part] })) };
  if (due.length > 0) return risk(goal, view, part, due);
  const promoted = nodes.find((node) => isDown(node, part));
  return promoted && starting([promoted]);
}

/** The next nodes to restart: those with least to lose first, and never a second before one has come back. */
function batchOf(goal: Goal, view: RolloutView, part: PartName, due: readonly NodeView[]): NodeView[] {
  const tried = view.batches[part] ?? 0;
  // A kubelet must not be ahead of an API server, so their hosts lead an upgrade. Otherwise a worker is the canary.
  const workerLeads = tried === 0 && !due.some((node) => isUpgraded(node, part));
  const rankOf = (node: NodeView): number => {
    if (node.isCordoned || node.hasPaused === 'before') return 0;
    if (node.problems[part] ?? node.problems.lease) return 1;
    return node.isControlPlane === workerLeads ? 3 : 2;
  };
  const ordered = due.toSorted((left, right) => rankOf(left) - rankOf(right));
  if (tried === 0 || ordered[0]!.isControlPlane) return [ordered[0]!];
  const size = goal.batchSizes[tried] ?? goal.batchSizes.at(-1)!;
  return ordered
    .filter((node) => !node.isControlPlane && (rankOf(node) < 3 || due.every(({ isControlPlane }) => !isControlPlane)))
    .slice(0, size);
}

function risk(goal: Goal, view: RolloutView, part: PartName, due: readonly NodeView[]): RolloutStep | undefined {
  // Nothing shows whether a node still serves. Only hosts whose API server is down anyway go on, as it may need that.
  const isBlind = !view.hasApi;
  if (isBlind && goal.mayDefer) return undefined;
  const mayRepair = part === 'control-plane' || part === 'containerd';
  const candidates = isBlind ? due.filter(({ problems }) => mayRepair && problems['control-plane'] !== undefined) : due;
  if (candidates.length === 0) return part === 'containerd' && goal.parts.length > 1 ? undefined : waitFor([], 'api');
  const batch = batchOf(goal, view, part, candidates);
  const unsettled = view.nodes.filter(
    (node) =>
      !node.isLasting &&
      !node.isUnregistered &&
      !isDown(node, part) &&
      (batch.includes(node) ? failedChecks(node).length > 0 : node.problems['control-plane'] !== undefined),
  );
  if (unsettled.length > 0) return waitFor(unsettled, 'settled');
  const upgraded = part === 'containerd' ? [] : batch.filter((node) => isUpgraded(node, part) && !goal.isRestore);
  const pausing = upgraded.filter(({ pauses, hasPaused }) => pauses.before && hasPaused !== 'before');
  if (pausing.length > 0) return { kind: 'pause', hosts: namesOf(pausing), when: 'before' };
  const drained = part === 'kubelet' ? upgraded.filter(({ isDrained }) => !isDrained) : [];
  // A drain moves pods, which every node has to hear of. The drained ones have to before their API server restarts.
  const probed = drained.length > 0 ? view.nodes : batch.filter((node) => needsProbe(view, node, [part]));
  const unprobed = probed.filter((node) => node.followsApi === undefined && canBeProbed(node));
  if (unprobed.length > 0 && !isBlind && !goal.isRestore)
    return { kind: 'probe', hosts: namesOf(unprobed), when: 'before' };
  if (drained.length > 0) return { kind: 'drain', hosts: namesOf(drained) };
  return { kind: 'restart', part, targets: batch.map((node) => restarting(goal, view, node, [part])) };
}

/** After a failure: the nodes that it may have broken get their earlier files, and no wrong file lies in wait. */
function recover(goal: Goal, view: RolloutView): RolloutStep {
  const nodes = chosenIn(view);
  const isSuspect = (node: NodeView, part: PartName): boolean =>
    node.marked.includes(part) || (node.changed.includes(part) && view.hasApi && lacking(view, node).length > 0);
  const withEarlierFiles = (test: (node: NodeView, part: PartName) => boolean): { host: string; parts: PartName[] }[] =>
    nodes
      .filter(({ isPutBack }) => !isPutBack)
      .map((node) => ({
        host: node.name,
        parts: goal.parts.filter((part) => node.parts[part]?.hasEarlierFiles && test(node, part)),
      }))
      .filter(({ parts }) => parts.length > 0);
  const targets = withEarlierFiles(isSuspect);
  const idle = withEarlierFiles(
    (node, part) =>
      (part === 'containerd' || part === 'kubelet') && !isSuspect(node, part) && !node.changed.includes(part),
  );
  if (targets.length + idle.length > 0) return { kind: 'put-back', targets, idle };
  const restored = nodes.filter((node) => node.isPutBack && isAtRisk(node));
  const away = restored.filter((node) => lacking(view, node).length > 0);
  if (away.length > 0) return waitFor(away, 'back');
  const back = restored.filter(({ marked }) => marked.length > 0);
  if (back.length > 0) return { kind: 'unmark', hosts: namesOf(back) };
  const cordoned = restored.filter(({ isCordoned }) => isCordoned);
  return cordoned.length > 0 ? { kind: 'uncordon', hosts: namesOf(cordoned) } : { kind: 'stop' };
}
