import { InputError } from '../core/errors.js';
import type { ActivitySink } from '../core/events.js';
import type { SourcePosition } from '../core/source.js';
import { UndefinedVariableError } from '../template/errors.js';
import type { Templar, TemplateEnvironment } from '../template/templar.js';
import { pyStr } from '../values/text.js';
import { TemplateString, type Value } from '../values/value.js';
import type { Library } from './library.js';
import type { ModuleNames } from './module-names.js';
import type { PlayContents, TaskContext } from './tree.js';

/** What reading playbooks needs from the layers below and above it. */
export interface LoaderServices {
  readonly moduleNames: ModuleNames;
  /** Searched for roles before the playbook's own `roles/`. */
  readonly firstRolesPath: readonly string[];
  readonly rolesPath: readonly string[];
  readonly collectionsPath: readonly string[];
  readonly library: Library;
  readonly templates: TemplateEnvironment;
  /** Where it is stated as false, even `include_role` makes a role's variables public. */
  readonly privateRoleVars: boolean | undefined;
  /** The release of ansible-core that the run stands in for, and what to do if a collection requires a later one. */
  readonly ansibleVersion: string;
  readonly onVersionMismatch: 'error' | 'warning' | 'ignore';
  readonly emit: ActivitySink;
  readData(path: string): Value;
  /** The variables that are known before any host is: those of the play, its roles and `-e`. */
  templarFor(context: TaskContext, contents: PlayContents): Templar;
}

/** Reads tasks and roles into one play. */
export interface Loader {
  readonly services: LoaderServices;
  readonly contents: PlayContents;
}

/** Resolves the name of something that is imported while the playbook is read. */
export function staticName(loader: Loader, name: Value, context: TaskContext, position: SourcePosition): string {
  if (!(name instanceof TemplateString)) return pyStr(name);
  try {
    return pyStr(loader.services.templarFor(context, loader.contents).resolve(name));
  } catch (error) {
    if (!(error instanceof UndefinedVariableError)) throw error;
    throw new InputError(`${name.source} cannot be resolved while the playbook is read: ${error.message}`, {
      position,
      code: error.code,
      fix: 'Imports see only vars, vars_files and -e. For inventory variables and facts, use include_tasks or include_role.',
    });
  }
}

export const FILE_MISSING = 'file-missing';

export function missingFile(message: string, position: SourcePosition | undefined, fix?: string): InputError {
  return new InputError(message, { position, code: FILE_MISSING, fix: fix ?? 'Correct the name, or create the file.' });
}
