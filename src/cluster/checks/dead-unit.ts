import { setTimeout as sleep } from 'node:timers/promises';
import type { Finding } from '../../core/findings.js';
import type { ClusterHost } from '../hosts/cluster.js';
import { describeDeadUnit, isAlive, readUnit, type UnitState } from '../hosts/units.js';

/** A service that cannot start is alive for less than this after each restart. */
const CRASH_WITHIN_MS = 1200;

/** For a service that does not serve: its state, after a second look if it may be between two crashes. */
export async function settledState(host: ClusterHost, unit: string, state: UnitState): Promise<UnitState> {
  if (!isAlive(state) || state.restarts === 0) return state;
  await sleep(CRASH_WITHIN_MS);
  const later = await readUnit(host, unit);
  return later.restarts > state.restarts ? { ...later, phase: 'dead' } : later;
}

export async function unitFailure(host: ClusterHost, unit: string, state: UnitState): Promise<Finding | undefined> {
  return state.phase === 'dead' || state.phase === 'stopped' ? describeDeadUnit(host, unit, state) : undefined;
}
