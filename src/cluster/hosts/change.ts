import type { Diff } from '../../engine/module.js';
import type { PlainRecord } from '../../values/plain.js';
import type { WritableCluster } from './cluster.js';
import type { UpcomingFile } from './forecast.js';

/** A step that stops or replaces something that serves. A takeover asks before it takes one. */
export interface Interruption {
  readonly sentence: string;
  readonly interrupts: 'etcd' | 'control-plane' | 'node' | 'pods';
}

/** Its sentence has the reason, and never a secret. One that is only a sentence interrupts nothing. */
export type Step = string | Interruption;

export function interrupting(interrupts: Interruption['interrupts'], sentence: string): Interruption {
  return { sentence, interrupts };
}

export function sentenceOf(step: Step): string {
  return typeof step === 'string' ? step : step.sentence;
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
  return { before: before ?? '', after, beforeHeader: header, afterHeader: header };
}

/** For a change within one that reports each of its steps when it happens. */
export async function reportAsTaken(cluster: WritableCluster, change: Change): Promise<void> {
  await change.apply(cluster);
  for (const step of change.steps) cluster.emit({ type: 'changed', message: sentenceOf(step) });
}
