// Which attempts failed, in what way, and which end is at fault where no firewall rule says so.
import { isIP } from 'node:net';
import type { ClusterHost } from '../../hosts/cluster.js';
import { isRefusal } from '../../hosts/reach.js';
import type { Attempt } from './prove.js';
import { groupBy } from '../../../core/group-by.js';

/** `misled`: something answered, but not the host that was meant. */
export type Manner = 'dropped' | 'rejected' | 'unroutable' | 'stalled' | 'misled';

export interface Failure extends Attempt {
  readonly to: ClusterHost;
  readonly dialled: string;
  readonly manner: Manner;
}

/** Whether what is dialled is not the address that the host listens on, so that something has to forward it. */
export function isIndirect({ to, dialled }: Attempt): boolean {
  return !to?.addresses.binds.some(({ value }) => value === dialled);
}

/** Undefined if the attempt passed, or shows nothing about the path. */
export function mannerOf(attempt: Attempt): Manner | undefined {
  const { outcome, server, to } = attempt;
  if (outcome === undefined || outcome.kind === 'silent') return undefined;
  if (outcome.kind === 'dropped' || outcome.kind === 'stalled') return outcome.kind;
  if (outcome.kind === 'failed') {
    if (isRefusal(outcome) && server === 'none' && to) return undefined;
    return /unreachable|not supported|Cannot assign/.test(outcome.error) ? 'unroutable' : 'rejected';
  }
  const answerer = outcome.kind === 'passed' ? outcome.listener : undefined;
  if (answerer !== undefined) return to && answerer !== to.name ? 'misled' : undefined;
  return server === 'listener' && isIndirect(attempt) ? 'misled' : undefined;
}

export function failuresOf(attempts: readonly Attempt[]): Failure[] {
  return attempts.flatMap((attempt) => {
    const { to, dialled } = attempt;
    const manner = mannerOf(attempt);
    return manner && to && dialled !== undefined ? { ...attempt, to, dialled, manner } : [];
  });
}

/** Debian's /etc/hosts gives a host's own name as 127.0.1.1. That harms only an API server with no other member. */
export function isOwnNameOnLoopback({ from, to, address, dialled }: Attempt): boolean {
  return from === to && !isIP(address.value) && /^127\.|^::1$/.test(dialled ?? '');
}

/** Gives a test of whether the dialling host is the odd one out. Otherwise the fault is taken to be the target's. */
export function sourceIsAtFault(attempts: readonly Attempt[]): (failure: Failure) => boolean {
  const tried = attempts.filter(({ from, to, outcome }) => to && from !== to && outcome);
  const [outgoing, incoming] = [groupBy(tried, ({ from }) => from), groupBy(tried, ({ to }) => to)];
  const verdicts = new Map<string, boolean>();
  const judge = ({ from, to, service, manner }: Failure): boolean => {
    if (from === to) return false;
    if (manner === 'unroutable') return true;
    const [own, arriving] = [outgoing.get(from) ?? [], incoming.get(to) ?? []];
    const isCutOff = own.every(mannerOf) && incoming.get(from)?.every(mannerOf) === true;
    if (isCutOff) return !arriving.every(mannerOf);
    const alike = own.filter((other) => other.service === service);
    const failsEverywhere = new Set(alike.map((other) => other.to)).size > 1 && alike.every(mannerOf);
    return failsEverywhere && arriving.some((other) => other.service === service && !mannerOf(other));
  };
  return (failure) => {
    const key = `${failure.from.name} ${failure.to.name} ${failure.service}`;
    if (!verdicts.has(key)) verdicts.set(key, judge(failure));
    return verdicts.get(key)!;
  };
}
