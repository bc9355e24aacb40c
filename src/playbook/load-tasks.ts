import { InputError } from '../core/errors.js';
import { isFile } from '../core/local-paths.js';
import type { SourcePosition } from '../core/source.js';
import { pyStr } from '../values/text.js';
import { isDict, type Dict } from '../values/value.js';
import { inherit, insideFile, withVars } from './context.js';
import { Fields, locatedItems, type Located } from './fields.js';
import { readIncludeOptions, type IncludeOptions } from './include-options.js';
import { BLOCK_KEYWORDS } from './keywords.js';
import { loadRole } from './load-role.js';
import { missingFile, staticName, type Loader } from './loader.js';
import { findTaskFile } from './locate.js';
import { IMPORT_ROLE, IMPORT_TASKS, INCLUDE_ROLE } from './module-names.js';
import { includedRoleRequest } from './role-request.js';
import { isInclude, readTask } from './task.js';
import { tasksIn, type Block, type Step, type Task, type TaskContext } from './tree.js';

/** Reads tasks and blocks. Imports are replaced by what they import. */
export function loadSteps(loader: Loader, entries: readonly Located[], context: TaskContext): Step[] {
  return entries.flatMap((entry) => {
    const fields = new Fields(entry, 'a task');
    if (isBlock(entry)) return [loadBlock(loader, entry, context)];
    const task = readTask(loader.services, fields, context);
    if (task.action.name === IMPORT_TASKS || task.action.name === IMPORT_ROLE) return loadImport(loader, task);
    if (isInclude(task) && !task.action.templatedArgs) readIncludeOptions(task, task.action.args);
    if (task.action.name === INCLUDE_ROLE) refuseAsHandler(task);
    return [task];
  });
}

function isBlock({ value }: Located): boolean {
  return isDict(value) && ['block', 'rescue', 'always'].some((key) => value.has(key));
}

export function loadHandlers(loader: Loader, entries: readonly Located[], context: TaskContext): Task[] {
  return [...tasksIn(loadSteps(loader, entries, { ...context, isHandler: true }))];
}

export function taskEntriesOf({ services }: Loader, file: string): Located[] {
  return locatedItems(services.readData(file), { file }, 'tasks');
}

export interface Included {
  /** The file's path, or the role's name. */
  readonly name: string;
  readonly steps: readonly Step[];
}

/** What `include_tasks` or `include_role` brings in. `args` are resolved, and `loopVariables` are one item's. */
export function loadInclude(loader: Loader, task: Task, args: Dict, loopVariables: Dict): Included {
  const include = readIncludeOptions(task, args);
  const params = new Map([...task.vars, ...loopVariables]);
  const outer = withVars(task.outerContext, params);
  const collections = task.context.keywords.get('collections');
  const keywords = collections ? new Map(outer.keywords).set('collections', collections) : outer.keywords;
  const applied = withVars(inherit({ ...outer, keywords }, include.apply), include.apply.variables());
  return loadTarget(loader, task, include, { ...applied, includeParams: [...outer.includeParams, params] });
}

function loadImport(loader: Loader, task: Task): readonly Step[] {
  if (task.loop) {
    throw new InputError(`${pyStr(task.action.written)} cannot be used in a loop`, {
      position: task.position,
      fix: 'Use include_tasks or include_role.',
    });
  }
  if (task.action.name === IMPORT_ROLE) refuseAsHandler(task);
  return loadTarget(loader, task, readIncludeOptions(task, task.action.args), task.context).steps;
}

function loadTarget(loader: Loader, task: Task, include: IncludeOptions, context: TaskContext): Included {
  const name = staticName(loader, include.target, context, task.position);
  if (task.action.name === IMPORT_ROLE || task.action.name === INCLUDE_ROLE) {
    const request = includedRoleRequest(loader, task, name, include.options);
    return { name, steps: loadRole(loader, request, context).steps };
  }
  const file = findTaskFile(name, context);
  return { name: file, steps: loadTaskFile(loader, file, context, task.position) };
}

function loadTaskFile(loader: Loader, file: string, context: TaskContext, position: SourcePosition): Step[] {
  if (!isFile(file)) throw missingFile(`Could not find or access '${file}'`, position);
  return loadSteps(loader, taskEntriesOf(loader, file), insideFile(context, file, position));
}

function loadBlock(loader: Loader, entry: Located, outer: TaskContext): Block {
  const fields = new Fields(entry, 'a block');
  const section = fields.has('rescue') ? 'rescue' : 'always';
  if (!fields.has('block')) {
    throw fields.error(section, `'${section}' cannot be used without 'block'`, "Indent it as far as its 'block'.");
  }
  fields.allowOnly(BLOCK_KEYWORDS);
  const nested = outer.isHandler ? fields.items('block', 'tasks').find(isBlock) : undefined;
  if (nested) {
    const fix = 'Move the inner block to a file of its own, and use include_tasks.';
    throw new InputError('Using a block as a handler is not supported.', { position: nested.position, fix });
  }
  const context = withVars(inherit(outer, fields), fields.variables());
  const load = (key: string): Step[] => loadSteps(loader, fields.items(key, 'tasks'), context);
  return { kind: 'block', tasks: load('block'), rescue: load('rescue'), always: load('always') };
}

function refuseAsHandler({ action, context, position }: Task): void {
  if (!context.isHandler) return;
  const message = `Using '${pyStr(action.written)}' as a handler is not supported.`;
  throw new InputError(message, { position, fix: 'Use include_tasks.' });
}
