import type { Task } from '../../playbook/tree.js';
import type { TaskLabel } from '../events.js';
import type { Execution } from '../state.js';
import type { VariableScope } from '../variables/scope.js';
import type { ReadAhead } from './read-ahead.js';

/** One task on one host. */
export interface TaskRun {
  readonly execution: Execution;
  readonly task: Task;
  readonly label: TaskLabel;
  readonly host: string;
  /** With the loop's variables, if there is a loop. */
  readonly scope: VariableScope;
  /** The hosts that get this task's facts and registered result: more than one under `run_once`. */
  readonly audience: readonly string[];
  readonly readAhead?: ReadAhead | undefined;
}
