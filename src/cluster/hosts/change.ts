import type { Effect } from '../../core/public-results.js';
import type { Diff } from '../../engine/module.js';
import type { PlainRecord } from '../../values/plain.js';
import type { WritableCluster } from './cluster.js';
import type { UpcomingFile } from './forecast.js';

/** A step that stops or replaces something that serves. A takeover asks before it takes one. */
export interface Interruption {
  readonly sentence: string;
  readonly interrupts: 'etcd' | 'control-plane' | 'node' | 'pods';
}

/** The parts of a sentence about one host, so that a plan can say it once of several. */
export interface Place {
  readonly action: string;
  readonly host: string;
  readonly reason?: string | undefined;
}

export interface StepRecord {
  /** It has the reason, and never a secret. Only people read it. */
  readonly sentence: string;
  readonly place?: Place | undefined;
  readonly interrupts?: Interruption['interrupts'] | undefined;
  /** For a plan's summary. */
  readonly effect?: Effect | undefined;
}

/** One that is only a sentence interrupts nothing, and has no part in a summary. */
export type Step = string | StepRecord;

export function sentenceAt({ action, host, reason }: Place): string {
  return `${action} on ${host}${reason === undefined ? '' : `: ${reason}`}`;
}

export function onHost(action: string, host: string, reason?: string): StepRecord {
  const place = { action, host, reason };
  return { sentence: sentenceAt(place), place };
}

export function recordOf(step: Step): StepRecord {
  return typeof step === 'string' ? { sentence: step } : step;
}

export function interrupting(interrupts: Interruption['interrupts'], sentence: string): Interruption {
  return { sentence, interrupts };
}

export function withEffect(step: Step, kind: Effect['kind'], what: string, ...hosts: string[]): StepRecord {
  return { ...recordOf(step), effect: { kind, what, hosts } };
}

export function sentenceOf(step: Step): string {
  return recordOf(step).sentence;
}

/** What looking at one part of the cluster found. With no steps, that part is as wanted. */
export interface Change {
  readonly steps: readonly Step[];
  readonly diffs?: readonly Diff[];
  /** What it would write that a service reads when it starts. */
  readonly files?: readonly UpcomingFile[];
  readonly result?: PlainRecord;
  /**
   * Acts through the cluster that it is given: the signal of the one that was inspected may have ended. One that has
   * reported its steps as they happened gives an empty list of `steps`.
   */
  apply(cluster: WritableCluster): Promise<PlainRecord | void>;
}

export const NO_CHANGE: Change = { steps: [], apply: () => Promise.resolve() };

export function fileDiff(hostName: string, path: string, before: string | undefined, after: string): Diff {
  const header = `${hostName}:${path}`;
  return { before: before ?? '', after, beforeHeader: header, afterHeader: header, file: { host: hostName, path } };
}

/** For a change within one that reports each of its steps when it happens. */
export async function reportAsTaken(cluster: WritableCluster, change: Change): Promise<void> {
  await change.apply(cluster);
  for (const step of change.steps) cluster.emit({ type: 'changed', message: sentenceOf(step) });
}
