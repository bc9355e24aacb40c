import type { SourcePosition } from './source.js';

/** What any layer may tell the user while it works. The engine adds the events of plays and tasks. */
export type ActivityEvent =
  | { readonly type: 'notice'; readonly message: string; readonly host?: string }
  | { readonly type: 'warning'; readonly message: string; readonly host?: string; readonly position?: SourcePosition }
  /** Something was changed outside any task. */
  | { readonly type: 'changed'; readonly message: string; readonly host?: string }
  /** The condition that a wait is waiting for; sent again whenever it changes. */
  | { readonly type: 'waiting'; readonly pending: string; readonly host?: string }
  /** A host that was shown as being waited for, outside any task, no longer is. */
  | { readonly type: 'wait-ended'; readonly host?: string }
  | {
      readonly type: 'transfer';
      readonly name: string;
      readonly bytes: number;
      readonly total?: number;
      readonly host?: string;
    };

export type ActivitySink = (event: ActivityEvent) => void;
