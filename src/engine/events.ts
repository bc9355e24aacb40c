import type { ActivityEvent } from '../core/events.js';
import type { Finding } from '../core/findings.js';
import type { SourcePosition } from '../core/source.js';
import type { Dict } from '../values/value.js';
import type { Diff } from './module.js';

export type TaskStatus = 'ok' | 'changed' | 'skipped' | 'failed' | 'unreachable';

export interface TaskLabel {
  /** The same on every host that runs this task. */
  readonly id: number;
  readonly name: string;
  readonly play: string;
  readonly role: string | undefined;
  /** The module's full name. */
  readonly action: string;
  readonly tags: readonly string[];
  readonly isHandler: boolean;
  readonly position: SourcePosition | undefined;
}

export interface TaskReport {
  readonly task: TaskLabel;
  readonly host: string;
  readonly delegatedTo: string | undefined;
  readonly status: TaskStatus;
  /** Already censored under `no_log`. */
  readonly result: Dict;
  /** The result is what the task is for, as with `debug`. */
  readonly isShown: boolean;
  readonly diffs: readonly Diff[];
}

export interface HostCounts {
  ok: number;
  changed: number;
  unreachable: number;
  failed: number;
  skipped: number;
  rescued: number;
  ignored: number;
}

export type RunEvent =
  /** With the task, when a module sent it. */
  | (ActivityEvent & { readonly task?: TaskLabel })
  | { readonly type: 'play-start'; readonly play: string; readonly hosts: readonly string[] }
  | { readonly type: 'play-end'; readonly play: string }
  | { readonly type: 'no-hosts-left'; readonly play: string }
  | {
      readonly type: 'included';
      readonly name: string;
      readonly hosts: readonly string[];
      readonly label: string | undefined;
    }
  | {
      readonly type: 'meta';
      readonly task: TaskLabel;
      readonly host: string;
      readonly action: string;
      readonly skipped: boolean;
    }
  | { readonly type: 'retry'; readonly task: TaskLabel; readonly host: string; readonly retriesLeft: number }
  | { readonly type: 'task-start'; readonly task: TaskLabel; readonly host: string }
  | ({ readonly type: 'item-result'; readonly label: string } & TaskReport)
  | ({
      readonly type: 'task-result';
      readonly ignored: boolean;
      /** The named causes, when the module threw a FindingsError or the host was unreachable. */
      readonly findings: readonly Finding[];
    } & TaskReport)
  | { readonly type: 'recap'; readonly counts: ReadonlyMap<string, HostCounts> };

export type EventSink = (event: RunEvent) => void;
