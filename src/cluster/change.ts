import type { Diff } from '../engine/module.js';
import type { PlainRecord } from '../values/plain.js';
import type { WritableCluster } from './cluster.js';
import type { UpcomingFile } from './forecast.js';

/** What looking at one part of the cluster found. With no steps, that part is as wanted. */
export interface Change {
  /** One sentence each, with its reason. They never hold a secret. One that interrupts something matches INTERRUPTION. */
  readonly steps: readonly string[];
  readonly diffs?: readonly Diff[];
  /** What it would write that a service reads when it starts. */
  readonly files?: readonly UpcomingFile[];
  readonly result?: PlainRecord;
  /** Acts through the cluster that it is given: the signal of the one that was inspected may have ended. */
  apply(cluster: WritableCluster): Promise<PlainRecord | void>;
}

export const INTERRUPTION = /^(restart|drain) /;

export const NO_CHANGE: Change = { steps: [], apply: () => Promise.resolve() };

export function fileDiff(hostName: string, path: string, before: string | undefined, after: string): Diff {
  const header = `${hostName}:${path}`;
  return { before: before ?? '', after, beforeHeader: header, afterHeader: header };
}
