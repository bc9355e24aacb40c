// What a step does to the view, and so what a plan foresees.
import type { PartName } from '../components/part.js';
import { CARRIES_API, next } from './next.js';
import { CHECKS, type Goal, type NodeView, type RolloutStep, type RolloutView, isDown } from './view.js';

const union = <T>(...lists: readonly (readonly T[])[]): T[] => [...new Set(lists.flat())];

/** A kubelet starts as it is installed unless its node has been drained for the new one, or a restore replaces it. */
export function leavesUpgrade(goal: Goal, node: NodeView, lead: PartName, part: PartName): boolean {
  const isDrained = node.isDrained || (node.isCordoned && node.marked.includes(part));
  const isItsTurn = goal.isRestore ? !isDown(node, part) || !node.isControlPlane : isDrained;
  return part === 'kubelet' && node.parts[part]?.isUpgrade === true && !(lead === part && isItsTurn);
}

function started(node: NodeView, parts: readonly PartName[], isLeft: (part: PartName) => boolean): NodeView {
  const states = parts.flatMap((part) => {
    const state = node.parts[part];
    return state
      ? [[part, isLeft(part) ? { ...state, phase: 'running' } : { phase: 'running', restarts: [] }] as const]
      : [];
  });
  return {
    ...node,
    parts: { ...node.parts, ...Object.fromEntries(states) },
    changed: union(node.changed, parts),
    // Until it has been looked at again.
    problems: { ...node.problems, ...Object.fromEntries(parts.map((part) => [part, 'it has just been started'])) },
    isLasting: false,
    hasPaused: undefined,
  };
}

function afterOnNode(goal: Goal, node: NodeView, step: RolloutStep): NodeView {
  if ('hosts' in step && !step.hosts.includes(node.name)) return node;
  switch (step.kind) {
    case 'start':
    case 'restart':
    case 'update': {
      const target = step.targets.find(({ host }) => host === node.name);
      if (!target) return node;
      if (step.kind === 'update')
        return { ...node, parts: { ...node.parts, [step.part]: { phase: 'running', restarts: [] } } };
      const changed = started(node, target.parts, (part) => leavesUpgrade(goal, node, step.part, part));
      if ('excused' in target)
        return { ...changed, marked: union(node.marked, target.parts), excused: target.excused as NodeView['excused'] };
      const isGated = node.marked.length > 0 || node.changed.length > 0;
      const excused = (isGated ? node.excused : CHECKS).filter((check) => !target.parts.includes(check as PartName));
      return { ...changed, excused };
    }
    case 'put-back': {
      const [target, idle] = [step.targets, step.idle].map((targets) => targets.find(({ host }) => host === node.name));
      const restored = [...(target?.parts ?? []), ...(idle?.parts ?? [])].map(
        (part) => [part, { phase: 'running', restarts: [] }] as const,
      );
      const withFiles = { ...node, parts: { ...node.parts, ...Object.fromEntries(restored) } };
      return target ? { ...started(withFiles, target.parts, () => false), isPutBack: true } : withFiles;
    }
    case 'pause':
      return { ...node, hasPaused: step.when };
    case 'probe':
      return { ...node, followsApi: true };
    case 'drain':
      return { ...node, isDrained: true, isCordoned: true, followsApi: node.followsApi && undefined };
    case 'unmark':
      return { ...node, marked: [] };
    case 'uncordon':
      return { ...node, isCordoned: false };
    case 'wait':
    case 'done':
    case 'stop':
      return node;
  }
}

/** Notes what the step has done. How the nodes are afterwards is for the next look to say. */
export function afterStep(goal: Goal, view: RolloutView, step: RolloutStep): RolloutView {
  const nodes = view.nodes.map((node) => afterOnNode(goal, node, step));
  if (step.kind !== 'restart') return { ...view, nodes };
  const restarted = view.nodes.filter(({ name }) => step.targets.some(({ host }) => host === name));
  // A new kubelet restarts the static pods. A node that has not followed before is not asked again.
  const cutsWatches =
    step.targets.some(({ parts }) => parts.some((part) => CARRIES_API.includes(part))) ||
    restarted.some(({ isCordoned }) => isCordoned);
  const isCanary =
    restarted.some(({ isControlPlane }) => !isControlPlane) &&
    step.targets.some(({ excused }) => !excused.includes('lease'));
  return {
    ...view,
    nodes: cutsWatches ? nodes.map((node) => ({ ...node, followsApi: node.followsApi && undefined })) : nodes,
    batches: { ...view.batches, [step.part]: (view.batches[step.part] ?? 0) + Number(isCanary) },
  };
}

/** The view once a wait has ended well. Problems that were there before are taken to last. */
function afterWait(view: RolloutView, { hosts, until }: Extract<RolloutStep, { kind: 'wait' }>): RolloutView {
  const recovered = (node: NodeView): NodeView => {
    if (until === 'settled') return { ...node, isLasting: true };
    const kept = Object.entries(node.problems).filter(([check]) => node.excused.some((each) => each === check));
    return { ...node, problems: Object.fromEntries(kept), isUnregistered: false };
  };
  const nodes = view.nodes.map((node) => (hosts.includes(node.name) ? recovered(node) : node));
  const startsApi =
    until === 'back' &&
    nodes.some(({ name, changed }) => hosts.includes(name) && changed.some((part) => part !== 'containerd'));
  const needsApi =
    until === 'back' && nodes.some(({ name, excused }) => hosts.includes(name) && !excused.includes('lease'));
  return { ...view, nodes, hasApi: view.hasApi || until === 'api' || startsApi || needsApi };
}

export interface Foreseen {
  readonly step: RolloutStep;
  /** Before the step. */
  readonly view: RolloutView;
}

/** The steps that `next` would take if each one succeeded, without the last, which is `done`. */
export function foreseeSteps(goal: Goal, first: RolloutView): Foreseen[] {
  const foreseen: Foreseen[] = [];
  for (
    let view = first, step = next(goal, view);
    step.kind !== 'done' && step.kind !== 'stop';
    step = next(goal, view)
  ) {
    foreseen.push({ step, view });
    view = step.kind === 'wait' ? afterWait(view, step) : afterStep(goal, view, step);
  }
  return foreseen;
}
