// What `--events` prints and `onEvent` receives. Types and fields may be added, but never renamed or removed.
import type { Finding as CodedFinding } from './findings.js';

/** Its code may also be that of a check of your own. */
export type Finding = CodedFinding<string>;

export interface TaskInfo {
  /** The same on every host that runs this task. */
  readonly id: number;
  readonly name: string;
  readonly play: string;
  readonly role: string | null;
  /** The module's full name. */
  readonly module: string;
  /** `file:line`. */
  readonly source: string | null;
}

export interface FileDiff {
  /** A path, `host:path`, or a Kubernetes object. */
  readonly name: string;
  /** The hunks of a unified diff, with secrets removed. Empty if nothing but a secret changes. */
  readonly patch: string;
}

/** Both are null for the controller's own work. */
interface Origin {
  readonly host: string | null;
  readonly task: TaskInfo | null;
}

export type UntimedEvent =
  | ({ readonly type: 'notice'; readonly message: string } & Origin)
  /** Something was changed outside any task. */
  | ({ readonly type: 'changed'; readonly message: string } & Origin)
  | ({ readonly type: 'warning'; readonly message: string; readonly source: string | null } & Origin)
  | ({ readonly type: 'waiting'; readonly pending: string } & Origin)
  | ({
      readonly type: 'transfer';
      readonly name: string;
      readonly bytes: number;
      readonly total: number | null;
    } & Origin)
  | { readonly type: 'play-start'; readonly play: string; readonly hosts: readonly string[] }
  | { readonly type: 'play-end'; readonly play: string }
  | { readonly type: 'task-start'; readonly task: TaskInfo; readonly host: string }
  | {
      readonly type: 'task-end';
      readonly task: TaskInfo;
      readonly host: string;
      readonly status: 'ok' | 'changed' | 'skipped' | 'failed' | 'unreachable';
      /** The task failed, but has `ignore_errors` or `ignore_unreachable`. */
      readonly ignored: boolean;
      /** Why it failed, what it changed or what `debug` says; may be empty. */
      readonly message: string;
      readonly diffs: readonly FileDiff[];
    }
  | { readonly type: 'end'; readonly ok: boolean; readonly findings: readonly Finding[] };

/** Plain JSON, with secrets removed. */
export type TsprovEvent = UntimedEvent & {
  /** Since the run began. */
  readonly elapsedMs: number;
};
