import type { Identity, MemberData } from '../../hosts/member-data.js';
import type { Hindrance, ServiceState } from '../../hosts/units.js';
import type { Environment, InitialCluster } from './environment.js';

/** One entry of etcd's own member list. */
export interface Member {
  readonly id: string;
  /** Empty until a member that was added has started. */
  readonly name: string;
  readonly peerUrl: string;
  readonly isLearner: boolean;
  /** It has joined at some time, and so has promised to remember its votes. */
  readonly hasStarted: boolean;
}

/** What a running member said. */
export interface Answer extends Identity {
  /** Undefined while it knows of no leader. */
  readonly leaderId: string | undefined;
  /** It served a linearizable read, which takes a quorum. */
  readonly hasQuorum: boolean;
  readonly version: string;
  readonly databaseBytes: number;
  /** etcd's own complaints, such as an alarm. */
  readonly errors: readonly string[];
}

/** One host of the `etcd` group: what is wanted of it and what was found. */
export interface HostView {
  readonly host: string;
  readonly memberName: string;
  readonly peerUrl: string;
  readonly service: ServiceState;
  readonly hindrance?: Hindrance | undefined;
  /** etcd's own authentication is on, and turns tsprov away. */
  readonly isDenied?: boolean | undefined;
  /** The settings in its file. */
  readonly environment?: Environment | undefined;
  /** What it has to run with for now, in place of the inventory's settings. */
  readonly interim?: Environment | undefined;
  /** The settings in which `/etc/etcd.env` differs from the inventory. */
  readonly changedSettings: readonly string[];
  /** The version that it gets when its turn to restart comes. */
  readonly upgrade?: string | undefined;
  /** Outside `--limit`: it stays as it is. */
  readonly isHeld?: boolean | undefined;
  /** Its file cannot change while it runs, so `initial` stays as it was at its last start. */
  readonly keepsFirstSettings?: boolean | undefined;
  readonly initial: InitialCluster | undefined;
  readonly data: MemberData;
  /** Set when the installed settings name another folder than the inventory, and that one holds data. */
  readonly otherDataDir: string | undefined;
  readonly answer: Answer | undefined;
  /** Why there is no answer, or no quorum. */
  readonly problem: string | undefined;
}

export interface EtcdView {
  readonly hosts: readonly HostView[];
  /** Known only while there is a quorum. */
  readonly members: readonly Member[] | undefined;
  /** An API server has been set up on this etcd. */
  readonly isInUse: boolean;
}

export function identityOf({ answer, data }: HostView): Identity | undefined {
  return answer ?? (typeof data === 'object' ? data : undefined);
}

/** A host is its member by the ID in its data; only one without data is matched by its peer URL. */
export function memberOf(host: HostView, members: readonly Member[]): Member | undefined {
  const identity = identityOf(host);
  return members.find(({ id, peerUrl }) => (identity ? id === identity.memberId : peerUrl === host.peerUrl));
}

export function isHealthy({ answer }: HostView): boolean {
  return answer?.hasQuorum ?? false;
}

export function isLeader({ answer }: HostView): boolean {
  return answer !== undefined && answer.leaderId === answer.memberId;
}

export function votersOf(members: readonly Member[]): Member[] {
  return members.filter(({ isLearner }) => !isLearner);
}

/** By alarm: the members that raised it. Every member reports the alarms of all. */
export function alarmsOf({ hosts }: EtcdView): Map<string, Set<string>> {
  const alarms = new Map<string, Set<string>>();
  for (const error of hosts.flatMap(({ answer }) => answer?.errors ?? [])) {
    const [, memberId = '0', alarm] = /(?:memberID:\s*(\d+)\s+)?alarm:\s*(\w+)/.exec(error) ?? [];
    if (alarm) alarms.set(alarm, (alarms.get(alarm) ?? new Set<string>()).add(memberId));
  }
  return alarms;
}

export function hostView({ hosts }: EtcdView, name: string): HostView {
  return hosts.find(({ host }) => host === name)!;
}
