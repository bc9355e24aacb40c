import { majorityOf } from '../../spec/majority.js';
import { listNames } from '../../spec/spec.js';
import { nextStep, type Step } from './next.js';
import { identityOf, memberOf, votersOf, type EtcdView, type HostView, type Member } from './view.js';

/** The steps that `nextStep` would take if each one succeeded; the last is a wait, a refusal or `done`. */
export function foreseeSteps(view: EtcdView): Step[] {
  const step = nextStep(view);
  const isLast = step.kind === 'wait' || step.kind === 'refuse' || step.kind === 'done';
  return isLast ? [step] : [step, ...foreseeSteps(afterStep(view, step))];
}

/** The view once every member that runs answers. */
export function onceAnswering(view: EtcdView): EtcdView {
  return afterStep(view, { kind: 'done' });
}

export function describeStep(step: Step): string | undefined {
  const names = 'launches' in step ? listNames(step.launches.map(({ host }) => host)) : '';
  switch (step.kind) {
    case 'bootstrap':
      return `start a new etcd cluster on ${names}`;
    case 'start':
      return `start etcd on ${names}`;
    case 'restart':
      return `restart etcd on ${names}: ${step.reason}; ${step.isOutage ? 'etcd is briefly unavailable' : 'quorum is not at risk'}`;
    case 'record':
      return `record the members in /etc/etcd.env on ${names}, with no restart`;
    case 'add-learner':
      return `add ${step.host} to etcd as a learner`;
    case 'promote':
      return `make ${step.host} a voter once it has caught up`;
    case 'remove-lost':
      return `remove the member of ${step.host}, whose data is gone`;
    case 'move':
      return `change the peer URL of ${step.host} to ${step.peerUrl}`;
    case 'wait':
    case 'refuse':
    case 'done':
      return undefined;
  }
}

/** An ID for a member that does not exist yet, distinct from any in use. */
function unusedId(members: readonly Member[]): string {
  return String(members.reduce((highest, { id }) => (BigInt(id) > highest ? BigInt(id) : highest), 0n) + 1n);
}

function changedMembers({ hosts, members }: EtcdView, step: Step): readonly Member[] {
  const known: Member[] = members ? [...members] : [];
  if (!members) {
    // Without a quorum the list is unknown: take it to be those that hold data or are being started.
    const starting = 'launches' in step ? step.launches.map(({ host }) => host) : [];
    for (const host of hosts.toSorted((left, right) => Number(!identityOf(left)) - Number(!identityOf(right)))) {
      const wasMember = identityOf(host) || starting.includes(host.host) || host.service.phase === 'starting';
      const id = identityOf(host)?.memberId ?? unusedId(known);
      if (wasMember)
        known.push({ id, name: host.memberName, peerUrl: host.peerUrl, isLearner: false, hasStarted: false });
    }
  }
  switch (step.kind) {
    case 'add-learner':
      return [...known, { id: unusedId(known), name: '', peerUrl: step.peerUrl, isLearner: true, hasStarted: false }];
    case 'promote':
      return known.map((member) => (member.id === step.memberId ? { ...member, isLearner: false } : member));
    case 'move':
      return known.map((member) => (member.id === step.memberId ? { ...member, peerUrl: step.peerUrl } : member));
    case 'remove-lost':
      return known.filter(({ id }) => id !== step.memberId);
    default:
      return known;
  }
}

function afterStep(view: EtcdView, step: Step): EtcdView {
  const members = changedMembers(view, step);
  const clusterId = view.hosts.map(identityOf).find(Boolean)?.clusterId ?? '1';
  const launched = view.hosts.map((host): HostView => {
    const launch = 'launches' in step ? step.launches.find((candidate) => candidate.host === host.host) : undefined;
    if (!launch) return host;
    const service = { ...host.service, phase: 'running', enabled: true, stale: false } as const;
    return { ...host, service, changedSettings: [], upgrade: undefined, initial: launch.initial };
  });
  const runs = (host: HostView): boolean => host.service.phase === 'running' || host.service.phase === 'starting';
  const voting = launched.filter((host) => runs(host) && memberOf(host, members)?.isLearner === false);
  const hasQuorum = voting.length >= majorityOf(votersOf(members).length);
  const leaderId = view.hosts.find(({ answer }) => answer?.hasQuorum)?.answer?.leaderId ?? members[0]?.id;
  const hosts = launched.map((host): HostView => {
    const member = memberOf(host, members);
    if (!member || !runs(host)) return host;
    const data = { memberId: member.id, clusterId };
    const status = { leaderId, hasQuorum: hasQuorum && !member.isLearner, version: '', databaseBytes: 0, errors: [] };
    return { ...host, data, answer: { ...data, ...status } };
  });
  return { ...view, hosts, members: hasQuorum ? members : undefined };
}
