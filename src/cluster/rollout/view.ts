// What the rollout knows of the nodes: what they show, and what this run has done to them.
import { PART_NAMES, type PartName, type PartState } from '../components/part.js';

/**
 * A node serves if its parts do, and by the API: its kubelet renews its lease (`lease`), it is Ready (`ready`), its
 * system pods are (`pods`), and so are those that a restart has upset (`workloads`); and it routes Services (`routes`).
 */
export const API_CHECKS = ['lease', 'ready', 'pods', 'workloads', 'routes'] as const;
export const CHECKS = [...PART_NAMES, ...API_CHECKS] as const;
export type Check = (typeof CHECKS)[number];

export type Problems = Readonly<Partial<Record<Check, string>>>;

export interface Health {
  readonly problems: Problems;
  /** They have lasted, and so are no hiccup. */
  readonly isLasting: boolean;
  /** By tsprov. */
  readonly isCordoned: boolean;
  /** The API has no Node of its name. */
  readonly isUnregistered: boolean;
}

export interface PartView extends PartState {
  /** A copy of the files that it served with is there, and differs. */
  readonly hasEarlierFiles?: boolean;
}

export interface NodeView extends Health {
  readonly name: string;
  readonly isControlPlane: boolean;
  readonly isHeld: boolean;
  /** Whether the user wants a pause before and after its upgrade. */
  readonly pauses: Readonly<Record<'before' | 'after', boolean>>;
  /** Those of the goal's parts that belong on it. */
  readonly parts: Readonly<Partial<Record<PartName, PartView>>>;
  /** Those after whose restart it has not been seen to serve. The host holds these marks. */
  readonly marked: readonly PartName[];
  /** The checks that it failed before that restart, and need not pass after it. */
  readonly excused: readonly Check[];
  /** Those that this run has started or restarted. */
  readonly changed: readonly PartName[];
  readonly isDrained?: boolean;
  readonly isPutBack?: boolean;
  readonly hasPaused?: 'before' | 'after' | undefined;
  /** Whether it has picked up a new Service since its way to the API was last cut. Undefined until probed. */
  readonly followsApi?: boolean | undefined;
}

export interface RolloutView {
  readonly nodes: readonly NodeView[];
  readonly hasApi: boolean;
  /** For each part, how many batches of workers that served have been restarted in this run. */
  readonly batches: Readonly<Partial<Record<PartName, number>>>;
  readonly hasFailed?: boolean;
}

export interface Goal {
  readonly parts: readonly PartName[];
  /** How many workers each batch may have. The last goes for all that follow. */
  readonly batchSizes: readonly number[];
  /** A later rollout takes on what this one cannot do safely, so this one waits for nothing. */
  readonly mayDefer?: boolean;
  /** The cluster is being restored: its budgets count pods as they were, and its system pods are replaced afterwards. */
  readonly isRestore?: boolean;
  /** In the place of each restart's own. */
  readonly reason?: string | undefined;
}

export interface Target {
  readonly host: string;
  readonly parts: readonly PartName[];
}

export interface Restarted extends Target {
  readonly excused: readonly Check[];
}

export type RolloutStep =
  /** Of what does not run, and so has nothing to lose. */
  | { readonly kind: 'start'; readonly part: PartName; readonly targets: readonly Target[] }
  | { readonly kind: 'update'; readonly part: PartName; readonly targets: readonly Target[] }
  | { readonly kind: 'restart'; readonly part: PartName; readonly targets: readonly Restarted[] }
  /** `idle` have not been restarted, and only get their files back. */
  | { readonly kind: 'put-back'; readonly targets: readonly Target[]; readonly idle: readonly Target[] }
  | { readonly kind: 'pause'; readonly hosts: readonly string[]; readonly when: 'before' | 'after' }
  /** A node that fails a probe before a change is excused from it; after one, it has not come back. */
  | { readonly kind: 'probe'; readonly hosts: readonly string[]; readonly when: 'before' | 'after' }
  | { readonly kind: 'drain' | 'unmark' | 'uncordon'; readonly hosts: readonly string[] }
  | { readonly kind: 'wait'; readonly hosts: readonly string[]; readonly until: 'back' | 'settled' | 'api' }
  | { readonly kind: 'done' | 'stop' };

export function failedChecks({ problems }: NodeView): Check[] {
  return CHECKS.filter((check) => problems[check] !== undefined);
}

export function isDown({ parts }: NodeView, part: PartName): boolean {
  return parts[part] !== undefined && parts[part].phase !== 'running';
}

/** It has been touched, by this run or by one that did not see it come back. */
export function isAtRisk({ isHeld, marked, changed }: NodeView): boolean {
  return !isHeld && (marked.length > 0 || changed.length > 0);
}

/** What keeps a node that is at risk from counting as back. Without an API server, its checks cannot pass. */
export function lacking(view: RolloutView, node: NodeView): Check[] {
  const failed = view.hasApi ? failedChecks(node) : [...new Set([...failedChecks(node), ...API_CHECKS])];
  return isAtRisk(node) ? failed.filter((check) => !node.excused.includes(check)) : [];
}

/** Ansible's `serial`: counts or percentages of the nodes, each at least one. */
export function batchSizesOf(serial: readonly string[], nodeCount: number): number[] {
  return serial.map((size) => {
    const count = Number.parseInt(size);
    if (count === 0) return nodeCount;
    return size.endsWith('%') ? Math.max(1, Math.floor((nodeCount * count) / 100)) : count;
  });
}

export type StepOf<Kind extends RolloutStep['kind']> = RolloutStep & { readonly kind: Kind };
