import type { InputError } from '../core/errors.js';
import { pyStr } from '../values/text.js';
import { toDict, type PlainRecord } from '../values/plain.js';
import { TemplateString } from '../values/value.js';
import type { SourcePosition } from '../core/source.js';
import { isTaskKeyword, readAction } from './action.js';
import { checkTaskPlugins } from './check-plugins.js';
import { inherit, withVars } from './context.js';
import { asList, didYouMean, Fields } from './fields.js';
import { FREE_FORM } from './key-value.js';
import {
  INCLUDE_KEYWORDS,
  isVariableName,
  LOOP_CONTROL_KEYWORDS,
  META_ACTIONS,
  VARIABLE_NAME_RULE,
} from './keywords.js';
import type { LoaderServices } from './loader.js';
import { INCLUDE_ROLE, INCLUDE_TASKS, META } from './module-names.js';
import type { Loop, Task, TaskContext } from './tree.js';

export function isInclude({ action }: Task): boolean {
  return action.name === INCLUDE_TASKS || action.name === INCLUDE_ROLE;
}

export function readTask(services: LoaderServices, fields: Fields, outerContext: TaskContext): Task {
  checkTaskPlugins(services, fields);
  const vars = fields.variables();
  // As in Ansible, a task with such a keyword fails only if a host reaches it.
  const warn = ({ message, fix, position }: InputError): void =>
    services.emit({ type: 'warning', message: `${message}. ${fix}`, position });
  const context = withVars(inherit(outerContext, fields, warn), vars);
  const task: Task = {
    kind: 'task',
    name: fields.get('name') || undefined,
    action: readAction(services, fields, context),
    context: fields.has('local_action') ? delegatedToController(context) : context,
    outerContext,
    vars,
    position: fields.position,
    loop: readLoop(fields),
    register: readRegister(fields),
    until: fields.conditions('until'),
    retries: fields.get('retries'),
    delay: fields.get('delay'),
    changedWhen: fields.conditions('changed_when'),
    failedWhen: fields.conditions('failed_when'),
    async: fields.get('async'),
    poll: fields.get('poll'),
    listen: asList(fields.get('listen')).map(pyStr),
  };
  if (fields.has('listen') && !context.isHandler) {
    throw fields.error('listen', "'listen' is a keyword of handlers only", 'Move the task to the handlers.');
  }
  if (task.action.name === META) checkMeta(task, fields);
  if (!isInclude(task)) return task;
  checkIncludeKeywords(fields);
  return { ...task, context: { ...context, includeParams: [...context.includeParams, vars] } };
}

/** A task that nobody wrote, such as gathering facts. */
export function impliedTask(
  services: LoaderServices,
  task: PlainRecord,
  context: TaskContext,
  position: SourcePosition,
): Task {
  return readTask(services, new Fields({ value: toDict(task), position }, 'a task'), context);
}

function delegatedToController(context: TaskContext): TaskContext {
  return { ...context, keywords: new Map(context.keywords).set('delegate_to', 'localhost') };
}

function readRegister(fields: Fields): string | undefined {
  const name = fields.text('register');
  if (!name || isVariableName(name)) return name || undefined;
  throw fields.error('register', `Invalid variable name in 'register': '${name}'`, VARIABLE_NAME_RULE);
}

function readLoop(fields: Fields): Loop | undefined {
  const keys = fields
    .keys()
    .filter((key) => key.startsWith('with_') || (key === 'loop' && fields.get(key) !== undefined));
  const [key, second] = keys;
  const control = fields.mapping('loop_control', 'loop_control');
  control.allowOnly(LOOP_CONTROL_KEYWORDS);
  if (key === undefined) return undefined;
  if (second !== undefined) throw fields.error(second, `The task has two loops: ${key} and ${second}`, 'Keep one.');
  const terms = fields.get(key);
  if (terms === undefined) throw fields.error(key, `'${key}' has no value`, 'Give it a list.');
  const lookup = key === 'loop' ? undefined : key.slice('with_'.length);
  return { lookup, terms, control: control.dict, breakWhen: control.conditions('break_when') };
}

function checkIncludeKeywords(fields: Fields): void {
  const key = fields
    .keys()
    .find((name) => isTaskKeyword(name) && !INCLUDE_KEYWORDS.has(name) && !name.startsWith('with_'));
  if (key === undefined) return;
  const fix = 'Move it under the option "apply", or put a block around the include.';
  throw fields.error(key, `'${key}' is not a valid keyword for a dynamic include`, fix);
}

function checkMeta({ action, context }: Task, fields: Fields): void {
  const written = action.args.get(FREE_FORM) ?? '';
  const [key, name] = [pyStr(action.written), pyStr(written)];
  if (!META_ACTIONS.has(name)) {
    const fix = written instanceof TemplateString ? 'It cannot be a template.' : didYouMean(name, META_ACTIONS);
    throw fields.error(key, `'${name}' is not a meta action`, fix ?? `Use one of ${[...META_ACTIONS].join(', ')}.`);
  }
  if (context.isHandler && (name === 'flush_handlers' || name === 'end_role')) {
    throw fields.error(key, `${name} cannot be used as a handler`, 'Move it to the tasks.');
  }
  if (name === 'end_role' && !context.role) {
    throw fields.error(key, 'end_role cannot be used outside a role', 'Use end_host or end_play.');
  }
}
