import type { ProgramSettings } from '../../engine/module.js';
import type { ModuleProgram } from '../../playbook/tree.js';
import type { Dict } from '../../values/value.js';

/** One run of a program on one host. */
export interface Call {
  readonly program: ModuleProgram;
  readonly settings: ProgramSettings;
  readonly hostName: string;
  /** The task's options, and the `_ansible_*` ones that tell how it is run. */
  readonly args: Dict;
}
