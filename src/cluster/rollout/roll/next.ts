// The decisions of `roll`. No host goes while one that went before is not back, or if etcd or the API cannot spare it.
import { majorityOf } from '../../spec/majority.js';
import { namesOf } from '../../spec/spec.js';
import { canBeProbed } from '../next.js';
import { failedChecks, isBegun, lacking, type RollGoal, type RollHost, type RollStep, type RollView } from './view.js';

export function nextInRoll(goal: RollGoal, view: RollView): RollStep {
  const begun = view.hosts.filter(isBegun);
  const unfinished = begun.filter((host) => needsWork(goal, host) || needsReboot(goal, host));
  if (unfinished.length > 0) return interrupt(goal, view, unfinished);
  if (begun.length > 0) return bringBack(view, begun);
  const due = view.hosts.filter(({ stage }) => stage === 'due');
  return due.length > 0 ? takeOut(view, batchOf(goal, view, due)) : { kind: 'done', hosts: [] };
}

function needsWork({ hasWork }: RollGoal, { stage }: RollHost): boolean {
  return hasWork && (stage === 'out' || stage === 'drained');
}

function needsReboot({ reboot }: RollGoal, { stage, wantsReboot }: RollHost): boolean {
  if (stage === 'rebooting' || stage === 'rebooted') return stage === 'rebooting';
  return reboot === 'always' || (reboot === 'if-needed' && wantsReboot === true);
}

function waitFor(hosts: readonly RollHost[], until: 'back' | 'settled' | 'api'): RollStep {
  return { kind: 'wait', hosts: namesOf(hosts), until };
}

const goesAlone = ({ isControlPlane, isVoter }: RollHost): boolean => isControlPlane || isVoter;

/** Workers first, and of those one alone. etcd's leader is last, so that it hands over once. */
function batchOf({ batchSizes }: RollGoal, { batches }: RollView, due: readonly RollHost[]): RollHost[] {
  const rankOf = (host: RollHost): number => {
    if (!goesAlone(host)) return 0;
    return (host.problems.etcd ?? host.problems['control-plane']) ? 1 : host.isLeader ? 3 : 2;
  };
  const ordered = due.toSorted((left, right) => rankOf(left) - rankOf(right));
  if (batches === 0 || goesAlone(ordered[0]!)) return [ordered[0]!];
  return ordered.filter((host) => !goesAlone(host)).slice(0, batchSizes[batches] ?? batchSizes.at(-1));
}

/** With two members or fewer, or one API server, there is never one to spare. The user has agreed to that outage. */
function refusal({ hosts, voters }: RollView, batch: readonly RollHost[]): RollStep | undefined {
  const others = hosts.filter((host) => !batch.includes(host));
  const refuse = (
    service: 'etcd' | 'control-plane',
    peers: readonly RollHost[],
    needed: number,
  ): RollStep | undefined => {
    const down = peers.filter(({ problems }) => problems[service] !== undefined);
    const stops = batch.some(
      (host) => (service === 'etcd' ? host.isVoter : host.isControlPlane) && host.problems[service] === undefined,
    );
    if (!stops || peers.length - down.length >= needed) return undefined;
    const unsettled = down.filter(({ isLasting }) => !isLasting);
    return unsettled.length > 0
      ? waitFor(unsettled, 'settled')
      : { kind: 'refuse', hosts: namesOf(batch), service, down: namesOf(down) };
  };
  const [members, servers] = [others.filter((host) => host.isVoter), others.filter((host) => host.isControlPlane)];
  return (
    refuse('etcd', members, Math.min(majorityOf(voters), voters - 1)) ??
    refuse('control-plane', servers, Math.min(1, servers.length))
  );
}

function takeOut(view: RollView, batch: readonly RollHost[]): RollStep {
  const unverified = view.hosts.filter((host) => host.isUnverified && lacking(view, host).length > 0);
  if (unverified.length > 0) return waitFor(unverified, 'back');
  const unsettled = view.hosts.filter((host) => !host.isLasting && failedChecks(host).length > 0);
  if (unsettled.length > 0) return waitFor(unsettled, 'settled');
  const refused = refusal(view, batch);
  if (refused) return refused;
  const nodes = view.hosts.filter(({ isNode }) => isNode);
  if (nodes.length > 0 && !view.hasApi) return waitFor([], 'api');
  // A drain moves pods, which every node has to hear of.
  const unprobed = nodes.filter((node) => node.followsApi === undefined && canBeProbed(node));
  if (unprobed.length > 0 && batch.some(({ isNode }) => isNode))
    return { kind: 'probe', hosts: namesOf(unprobed), when: 'before' };
  return { kind: 'take-out', hosts: namesOf(batch) };
}

function interrupt(goal: RollGoal, view: RollView, unfinished: readonly RollHost[]): RollStep {
  // Rolls with different limits may each have left a host.
  const alone = unfinished.find(goesAlone);
  const batch = alone ? [alone] : unfinished;
  const refused = refusal(view, batch);
  if (refused) return refused;
  // The job may be what has stopped the API, and its correction what brings that back.
  const undrained = batch.filter((host) => host.isNode && !host.isDrained && (view.hasApi || host.stage === 'out'));
  if (undrained.length > 0) return view.hasApi ? { kind: 'drain', hosts: namesOf(undrained) } : waitFor([], 'api');
  const successors = view.hosts.filter((host) => host.isVoter && !isBegun(host) && host.problems.etcd === undefined);
  const successor = successors.find(({ stage }) => stage === 'done') ?? successors[0];
  if (alone?.isLeader && !alone.hasHandedOver && successor)
    return { kind: 'hand-over', hosts: [alone.name], successor: successor.name };
  const working = batch.filter((host) => needsWork(goal, host));
  return working.length > 0 ? { kind: 'work', hosts: namesOf(working) } : { kind: 'reboot', hosts: namesOf(batch) };
}

function bringBack(view: RollView, begun: readonly RollHost[]): RollStep {
  const away = begun.filter((host) => lacking(view, host).length > 0);
  if (away.length > 0) return waitFor(away, 'back');
  const unprobed = begun.filter(
    (host) => host.isNode && !host.excused.includes('routes') && host.followsApi !== true && canBeProbed(host),
  );
  return unprobed.length > 0
    ? { kind: 'probe', hosts: namesOf(unprobed), when: 'after' }
    : { kind: 'release', hosts: namesOf(begun) };
}
