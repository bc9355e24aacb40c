import { setTimeout as sleep } from 'node:timers/promises';
import { FindingsError } from '../../core/errors.js';
import type { ActivitySink } from '../../core/events.js';
import { finding } from '../../core/findings.js';
import { waitedMs } from '../../core/wait-clock.js';

/** What a probe answers while its condition does not hold yet. */
export class Pending {
  constructor(
    /** Completes "waiting for ...". */
    readonly condition: string,
    readonly hosts: readonly string[] = [],
    readonly evidence: readonly string[] = [],
    /** What to do if it never comes true. */
    readonly fix: string = 'Mend the cause and run the same command again.',
  ) {}

  timedOut(limitSeconds: number): FindingsError {
    const { condition, hosts, evidence, fix } = this;
    const message = `gave up after ${limitSeconds} s of waiting for ${condition}`;
    return new FindingsError([finding({ code: 'wait-timed-out', hosts, message, evidence, fix })]);
  }
}

export interface Progress {
  readonly emit: ActivitySink;
  readonly signal: AbortSignal;
}

const FIRST_PAUSE_MS = 40;
const LONGEST_PAUSE_MS = 1000;
const QUICK_PROBE_MS = 500;
const SLOW_PROBES = 3;
const LONGEST_BACK_OFF_MS = 20_000;

/**
 * A host that is always slow to answer is busy with what we wait for: this is how long to leave it alone. One slow
 * probe shows nothing, as a server that is starting holds its first callers.
 */
export function backOffMs(probesMs: readonly number[]): number {
  const probeMs = probesMs.length < SLOW_PROBES ? 0 : Math.min(...probesMs.slice(-SLOW_PROBES));
  return Math.min(LONGEST_BACK_OFF_MS, probeMs + 4 * Math.max(0, probeMs - QUICK_PROBE_MS));
}

/**
 * Polls until the probe gives a result. A probe throws as soon as its condition can no longer come true; the limit
 * is only for causes that none can see, and starts again with each condition that has not been pending before,
 * and with each new value of `progress`.
 */
export async function waitFor<T>(
  { emit, signal }: Progress,
  limitSeconds: number,
  probe: () => Promise<T | Pending>,
  progress: () => string = () => '',
): Promise<T> {
  const seen = new Set<string>();
  const probesMs: number[] = [];
  const began = Date.now();
  let deadline = 0;
  let shown: string | undefined;
  for (;;) {
    signal.throwIfAborted();
    const asked = Date.now();
    const outcome = await probe();
    if (!(outcome instanceof Pending)) return outcome;
    const { condition } = outcome;
    const state = `${condition}\n${progress()}`;
    if (!seen.has(state)) deadline = waitedMs() + limitSeconds * 1000;
    seen.add(state);
    probesMs.push(Date.now() - asked);
    const backOff = condition === shown ? backOffMs(probesMs) : 0;
    if (condition !== shown) emit({ type: 'waiting', pending: condition });
    shown = condition;
    if (waitedMs() > deadline) throw outcome.timedOut(limitSeconds);
    const pause = Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS + (Date.now() - began) / 25);
    await sleep(Math.max(pause, backOff), undefined, { signal });
  }
}

/** Like Promise.all, but lets every step end before it throws, and then reports the findings of them all. */
export async function allFinished<T>(steps: readonly Promise<T>[]): Promise<T[]> {
  const outcomes = await Promise.allSettled(steps);
  const errors = outcomes.flatMap((outcome): unknown[] => (outcome.status === 'rejected' ? [outcome.reason] : []));
  const unexpected = errors.find((error) => !(error instanceof FindingsError));
  if (unexpected) throw unexpected;
  if (errors.length > 0) throw new FindingsError((errors as FindingsError[]).flatMap(({ findings }) => findings));
  return outcomes.map((outcome) => (outcome as PromiseFulfilledResult<T>).value);
}
