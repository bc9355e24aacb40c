// A step's sentences, which are the same in a plan and in the run.
import type { PartName, Restart } from '../components/part.js';
import { interrupting, withEffect, type Interruption, type Step, type StepRecord } from '../hosts/change.js';
import { listNames } from '../spec/spec.js';
import { PARTS } from './parts.js';
import { leavesUpgrade } from './simulate.js';
import type { Goal, NodeView, RolloutStep, RolloutView, Target } from './view.js';

const INTERRUPTS: Readonly<Record<PartName, Interruption['interrupts']>> = {
  containerd: 'node',
  'control-plane': 'control-plane',
  'kube-vip': 'pods',
  'api-proxy': 'pods',
  kubelet: 'node',
};

export function restartStep(
  interrupts: Interruption['interrupts'],
  { what, reason }: Restart,
  host: string,
  otherApiServers: number,
): StepRecord {
  const apiEffect = otherApiServers > 0 ? 'the other API servers keep serving' : 'the API is briefly unavailable';
  const isApi = what === 'kube-apiserver';
  const sentence = `restart ${what} on ${host}: ${reason}; ${isApi ? apiEffect : 'pods keep running'}`;
  const subject = isApi && otherApiServers === 0 ? `${what} (${apiEffect})` : what;
  return withEffect(interrupting(interrupts, sentence), 'restart', subject, host);
}

/** Why a part is restarted although its files are as they should be. */
function repairReason(node: NodeView, part: PartName, lead: PartName): string {
  if (part === lead)
    return node.isUnregistered ? 'its node is not registered' : 'it has not served since its last restart';
  return node.problems[lead] ? `${PARTS[lead].label} does not serve` : 'it is out of touch with the API';
}

function describePart(
  goal: Goal,
  view: RolloutView,
  node: NodeView,
  step: Extract<RolloutStep, { part: PartName }>,
  part: PartName,
): Step[] {
  const { phase = 'running', restarts = [], update } = node.parts[part] ?? {};
  const isLeft = leavesUpgrade(goal, node, step.part, part);
  const reasons = isLeft ? [] : restarts;
  if (phase !== 'running') {
    const upgrade = node.parts[part]?.isUpgrade && reasons[0] ? `: ${reasons[0].reason}` : '';
    return [`start ${PARTS[part].label} on ${node.name}${upgrade}`];
  }
  const needsRepair = reasons.length === 0 && step.kind !== 'update' && part !== 'control-plane';
  const all = needsRepair ? [{ what: PARTS[part].label, reason: repairReason(node, part, step.part) }] : reasons;
  const others = view.nodes.filter(
    (other) => other !== node && other.isControlPlane && !other.problems['control-plane'],
  );
  return [
    ...(update ? [update] : []),
    ...all.map(({ what, reason }) =>
      restartStep(
        INTERRUPTS[part],
        { what, reason: (part === step.part && goal.reason) || reason },
        node.name,
        others.length,
      ),
    ),
  ];
}

function filesOf({ host, parts }: Target): string {
  return `put back the earlier files of ${listNames(parts.map((part) => PARTS[part].label))} on ${host}`;
}

/** `view` is from before the step. One that changes nothing has no sentence. */
export function describeStep(goal: Goal, view: RolloutView, step: RolloutStep): Step[] {
  const named = new Map(view.nodes.map((node) => [node.name, node]));
  switch (step.kind) {
    case 'start':
    case 'update':
    case 'restart':
      return step.targets.flatMap(({ host, parts }) =>
        parts.flatMap((part) => describePart(goal, view, named.get(host)!, step, part)),
      );
    case 'put-back':
      return [...step.targets, ...step.idle].map(filesOf);
    case 'drain':
      return step.hosts.map((host) => withEffect(interrupting('pods', `drain ${host}`), 'drain', 'the pods', host));
    case 'uncordon':
      return step.hosts.map((host) => `uncordon ${host}`);
    case 'unmark':
      return step.hosts.flatMap((host) =>
        named.get(host)!.changed.length > 0 ? [] : `note that ${host} serves after its last restart`,
      );
    case 'pause':
    case 'probe':
    case 'wait':
    case 'done':
    case 'stop':
      return [];
  }
}
