import { finding, type Finding } from '../../../core/findings.js';
import { formatId } from '../../hosts/member-data.js';
import { isAlive, whyStale } from '../../hosts/units.js';
import { majorityOf } from '../../spec/majority.js';
import { listNames } from '../../spec/spec.js';
import { initialMembers } from './configuration.js';
import type { InitialCluster } from './environment.js';
import { refusal } from './refusals.js';
import {
  identityOf,
  isHealthy,
  isLeader,
  memberOf,
  votersOf,
  type EtcdView,
  type HostView,
  type Member,
} from './view.js';

export interface Launch {
  readonly host: string;
  readonly initial: InitialCluster;
}

export type Step =
  | { readonly kind: 'bootstrap' | 'start' | 'record'; readonly launches: readonly Launch[] }
  | {
      readonly kind: 'restart';
      readonly launches: readonly [Launch];
      readonly reason: string;
      readonly isOutage: boolean;
    }
  | { readonly kind: 'add-learner'; readonly host: string; readonly peerUrl: string }
  | { readonly kind: 'promote' | 'remove-lost'; readonly host: string; readonly memberId: string }
  | { readonly kind: 'move'; readonly host: string; readonly memberId: string; readonly peerUrl: string }
  | { readonly kind: 'wait'; readonly condition: string; readonly hosts: readonly string[] }
  | { readonly kind: 'refuse'; readonly finding: Finding }
  | { readonly kind: 'done' };

/** The one next step towards the inventory's etcd. It never leaves fewer healthy voters than a majority. */
export function nextStep(view: EtcdView): Step {
  const refused = refusal(view);
  if (refused) return { kind: 'refuse', finding: refused };
  const step = view.members ? withQuorum(view, view.members) : withoutQuorum(view.hosts);
  const touched = 'launches' in step ? step.launches.map(({ host }) => host) : 'host' in step ? [step.host] : [];
  const held = view.hosts.filter(({ host, isHeld }) => isHeld && touched.includes(host)).map(({ host }) => host);
  if (held.length === 0) return step;
  const message = `etcd on ${listNames(held)} has to be mended first, and --limit leaves that out`;
  const fix = `Add ${listNames(held)} to --limit.`;
  return { kind: 'refuse', finding: finding({ code: 'limit-too-narrow', hosts: held, message, fix }) };
}

function isOutdated({ service, changedSettings, upgrade, isHeld }: HostView): boolean {
  return !isHeld && (service.stale || changedSettings.length > 0 || upgrade !== undefined);
}

/** A member that is not serving loses nothing by being started afresh. */
function needsStart(host: HostView): boolean {
  return !isAlive(host.service) || (host.service.phase === 'starting' && isOutdated(host));
}

function waitForHosts(hosts: readonly HostView[], what: string): Step {
  const names = hosts.map(({ host }) => host);
  return { kind: 'wait', condition: `etcd on ${listNames(names)} ${what}`, hosts: names };
}

function plannedCluster(hosts: readonly HostView[], state: InitialCluster['state']): InitialCluster {
  return { members: initialMembers(hosts.map(({ memberName, peerUrl }) => ({ name: memberName, peerUrl }))), state };
}

function restart(host: HostView, initial: InitialCluster, isOutage: boolean): Step {
  const { changedSettings, upgrade, service } = host;
  const reason =
    (upgrade && `it is upgraded to ${upgrade}`) ??
    (changedSettings.length > 0 ? `${changedSettings.join(', ')} changed` : whyStale(service)) ??
    'its program, unit or certificate changed';
  return { kind: 'restart', launches: [{ host: host.host, initial }], reason, isOutage };
}

function withoutQuorum(hosts: readonly HostView[]): Step {
  const founders = hosts.filter(identityOf);
  if (founders.length === 0 && !hosts.some(({ service }) => isAlive(service))) {
    const initial = plannedCluster(hosts, 'new');
    return { kind: 'bootstrap', launches: hosts.map(({ host }) => ({ host, initial })) };
  }
  // An interrupted first start is finished with the members that it began with.
  const founding = hosts.filter((host) => identityOf(host) || isAlive(host.service)).map(({ initial }) => initial);
  const unfinished = founding.every((initial) => initial?.state === 'new') ? founding[0] : undefined;
  const initialFor = (host: HostView): InitialCluster | undefined => {
    if (identityOf(host)) return host.initial ?? plannedCluster(hosts, 'existing');
    return unfinished?.members.split(',').includes(`${host.memberName}=${host.peerUrl}`) ? unfinished : undefined;
  };
  const launches = hosts.filter(needsStart).flatMap((host) => {
    const initial = initialFor(host);
    return initial ? [{ host: host.host, initial }] : [];
  });
  if (launches.length > 0) return { kind: 'start', launches };

  // A member that merely fails to answer may be serving others: only one that is surely useless is restarted.
  const isUseless = (host: HostView): boolean => (host.answer ? !host.answer.leaderId : hosts.length === 1);
  const useless = founders.find((host) => isOutdated(host) && isUseless(host));
  if (useless) return restart(useless, initialFor(useless)!, false);

  const lost = hosts.filter((host) => !identityOf(host) && !isAlive(host.service));
  const knownMembers = founders[0]?.initial?.members.split(',') ?? [];
  const lostVoters = lost.filter(({ peerUrl }) => knownMembers.some((entry) => entry.endsWith(`=${peerUrl}`)));
  if (lostVoters.length > 0 && knownMembers.length - lostVoters.length < majorityOf(knownMembers.length)) {
    return { kind: 'refuse', finding: quorumLostForGood(lostVoters) };
  }
  return waitForHosts(
    hosts.filter((host) => !lost.includes(host)),
    'to elect a leader',
  );
}

function quorumLostForGood(lost: readonly HostView[]): Finding {
  const hosts = lost.map(({ host }) => host);
  return finding({
    code: 'quorum-lost',
    hosts,
    message: `etcd has no quorum and cannot regain it: ${listNames(hosts)} lost the data`,
    fix: 'Bring that data back. Or save what the survivors have with tsprov etcd snapshot, and run tsprov etcd restore.',
  });
}

function withQuorum({ hosts, isInUse }: EtcdView, members: readonly Member[]): Step {
  const seats = new Map(
    hosts.flatMap((host) => {
      const member = memberOf(host, members);
      return member ? [[host, member] as const] : [];
    }),
  );
  const initial = currentCluster(seats, members);
  return (
    repairStep(seats, initial) ??
    settleStep(seats, members, initial) ??
    growStep(hosts, seats, members) ??
    rollStep(hosts, members, initial) ??
    (isInUse ? undefined : recordByRestart(hosts, initial)) ??
    recordStep(hosts, initial) ?? { kind: 'done' }
  );
}

type Seats = ReadonlyMap<HostView, Member>;

function currentCluster(seats: Seats, members: readonly Member[]): InitialCluster {
  const names = new Map(Array.from(seats, ([host, member]) => [member, host.memberName]));
  const named = members.map((member) => ({
    ...member,
    name: names.get(member) ?? (member.name || formatId(member.id)),
  }));
  return { members: initialMembers(named.sort((left, right) => (left.name < right.name ? -1 : 1))), state: 'existing' };
}

/** Brings back members that are down; none of this takes a healthy voter away. */
function repairStep(seats: Seats, initial: InitialCluster): Step | undefined {
  const launches: Launch[] = [];
  for (const [host, member] of seats) {
    const about = { host: host.host, memberId: member.id };
    // It must not come back under its old ID: it has forgotten what it voted for.
    if (member.hasStarted && !identityOf(host) && !isAlive(host.service)) return { kind: 'remove-lost', ...about };
    if (member.peerUrl !== host.peerUrl && !isHealthy(host)) return { kind: 'move', ...about, peerUrl: host.peerUrl };
    if (needsStart(host)) launches.push({ host: host.host, initial });
  }
  return launches.length > 0 ? { kind: 'start', launches } : undefined;
}

/** Waits for every member to serve, and finishes a join. */
function settleStep(seats: Seats, members: readonly Member[], initial: InitialCluster): Step | undefined {
  const unhealthy = [...seats.keys()].filter((host) => !isHealthy(host));
  const healthyVoters = seats.size - unhealthy.length;
  for (const host of unhealthy) {
    const member = seats.get(host)!;
    if (member.isLearner && host.answer && !isOutdated(host))
      return { kind: 'promote', host: host.host, memberId: member.id };
    const othersSuffice = healthyVoters >= majorityOf(votersOf(members).length);
    if (isOutdated(host) && othersSuffice) return restart(host, initial, false);
  }
  if (unhealthy.length > 0) return waitForHosts(unhealthy, 'to serve a quorum read');
  const leaders = new Set([...seats.keys()].map(({ answer }) => answer?.leaderId));
  return leaders.size > 1 ? waitForHosts([...seats.keys()], 'to agree on one leader') : undefined;
}

function growStep(hosts: readonly HostView[], seats: Seats, members: readonly Member[]): Step | undefined {
  const newcomer = hosts.find((host) => !seats.has(host));
  if (!newcomer) return undefined;
  if (isHealthy(newcomer)) return waitForHosts([newcomer], 'to appear in the member list');
  const unlisted = members.filter((member) => ![...seats.values()].includes(member));
  // A host that was rebuilt at a new address has only its name left. The others are all healthy, so they suffice.
  const formerSelf = unlisted.find(({ name }) => name === newcomer.memberName);
  if (formerSelf && seats.size >= majorityOf(votersOf(members).length))
    return { kind: 'remove-lost', host: newcomer.host, memberId: formerSelf.id };
  if (unlisted.length > 0) return refuseWithUnlisted(`add ${newcomer.host} to etcd`, unlisted);
  return { kind: 'add-learner', host: newcomer.host, peerUrl: newcomer.peerUrl };
}

/** Every host is a healthy voter by now, so one at a time may go. */
function rollStep(hosts: readonly HostView[], members: readonly Member[], initial: InitialCluster): Step | undefined {
  const due = hosts.filter((host) => isOutdated(host) || memberOf(host, members)!.peerUrl !== host.peerUrl);
  const host = due.find((candidate) => !isLeader(candidate)) ?? due[0];
  if (!host) return undefined;
  const voters = votersOf(members);
  const isOutage = hosts.length - 1 < majorityOf(voters.length);
  if (isOutage && voters.length > hosts.length) {
    const unlisted = voters.filter((member) => !hosts.some(({ answer }) => answer?.memberId === member.id));
    return refuseWithUnlisted(`restart etcd on ${host.host}`, unlisted);
  }
  const member = memberOf(host, members)!;
  if (member.peerUrl !== host.peerUrl)
    return { kind: 'move', host: host.host, memberId: member.id, peerUrl: host.peerUrl };
  return restart(host, initial, isOutage);
}

/** Once `existing` is on disk, a member that loses its data cannot start an empty cluster. */
function recordStep(hosts: readonly HostView[], initial: InitialCluster): Step | undefined {
  const behind = hosts.filter(
    ({ initial: recorded, service, isHeld, keepsFirstSettings }) =>
      !isHeld &&
      !keepsFirstSettings &&
      (recorded?.members !== initial.members || recorded.state !== initial.state || !service.enabled),
  );
  return behind.length > 0 ? { kind: 'record', launches: behind.map(({ host }) => ({ host, initial })) } : undefined;
}

/** A pod records it only by a restart, which costs nothing before an API server uses it. Several members guard each other. */
function recordByRestart(hosts: readonly HostView[], initial: InitialCluster): Step | undefined {
  const [sole, ...others] = hosts;
  if (!sole?.keepsFirstSettings || sole.isHeld || sole.initial?.state !== 'new' || others.length > 0) return undefined;
  const reason = 'its manifest records that the cluster exists';
  return { kind: 'restart', launches: [{ host: sole.host, initial }], reason, isOutage: true };
}

function refuseWithUnlisted(what: string, unlisted: readonly Member[]): Step {
  return {
    kind: 'refuse',
    finding: finding({
      code: 'unsafe-member-change',
      message: `it is not safe to ${what} while etcd has members that the inventory does not list`,
      evidence: unlisted.map(({ id, name, peerUrl }) => `${name || 'unstarted'} (${formatId(id)}) at ${peerUrl}`),
      fix: 'List their hosts in the etcd group again, or take them out with tsprov remove-node.',
    }),
  };
}
