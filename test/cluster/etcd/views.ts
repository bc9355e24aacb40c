import type { EtcdView, HostView, Member } from '../../../src/cluster/components/etcd/view.js';

export const peerUrl = (n: number) => `https://10.0.0.${n}:2380`;
export const roster = (...numbers: number[]) => numbers.map((n) => `n${n}=${peerUrl(n)}`).join(',');
const unit = { enabled: true, restarts: 0, exitStatus: 0, stale: false };

export function bare(n: number, changes: Partial<HostView> = {}): HostView {
  return {
    host: `n${n}`,
    memberName: `n${n}`,
    peerUrl: peerUrl(n),
    service: { ...unit, phase: 'stopped', enabled: false, stale: true },
    changedSettings: ['ETCD_NAME'],
    initial: undefined,
    data: undefined,
    otherDataDir: undefined,
    answer: undefined,
    problem: undefined,
    ...changes,
  };
}

export function stopped(n: number, changes: Partial<HostView> = {}): HostView {
  const initial = { members: roster(1, 2, 3), state: 'existing' } as const;
  const data = { memberId: String(n), clusterId: '77' };
  return bare(n, { service: { ...unit, phase: 'stopped' }, changedSettings: [], initial, data, ...changes });
}

/** n1 leads. */
export function healthy(n: number, changes: Partial<HostView> = {}, hasQuorum = true): HostView {
  const status = { leaderId: '1', hasQuorum, version: '3.5.16', databaseBytes: 1, errors: [] };
  const answer = { memberId: String(n), clusterId: '77', ...status };
  return stopped(n, { service: { ...unit, phase: 'running' }, answer, ...changes });
}

export const starting = (n: number, changes: Partial<HostView> = {}) =>
  stopped(n, { service: { ...unit, phase: 'starting' }, ...changes });

export function member(n: number, changes: Partial<Member> = {}): Member {
  return { id: String(n), name: `n${n}`, peerUrl: peerUrl(n), isLearner: false, hasStarted: true, ...changes };
}

export function view(hosts: HostView[], members?: (number | Member)[], isInUse = false): EtcdView {
  return { hosts, members: members?.map((each) => (typeof each === 'number' ? member(each) : each)), isInUse };
}
