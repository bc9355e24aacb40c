import { InputError } from '../core/errors.js';
import type { SourcePosition } from '../core/source.js';
import { pyStr, typeName } from '../values/text.js';
import { isDict, TemplateString, trustedText, type Dict, type Value } from '../values/value.js';
import { didYouMean, type Fields } from './fields.js';
import { findModule } from './find-module.js';
import { FREE_FORM, joinWords, parseKeyValues, splitWords } from './key-value.js';
import { TASK_KEYWORDS } from './keywords.js';
import type { LoaderServices } from './loader.js';
import { shortName } from './module-names.js';
import type { Action, TaskContext } from './tree.js';

const COMMAND_MODULES = new Set(['command', 'raw', 'script', 'shell', 'win_command', 'win_shell']);
const FREE_FORM_MODULES = new Set([
  ...COMMAND_MODULES,
  'import_role',
  'import_tasks',
  'include_role',
  'include_tasks',
  'include_vars',
  'meta',
]);

interface Invocation {
  /** The keyword under which it is written. */
  readonly key: string;
  readonly module: string;
  readonly args: Value | undefined;
}

/** The module of a task and its arguments, in any of the forms that Ansible takes. */
export function readAction(services: LoaderServices, fields: Fields, context: TaskContext): Action {
  const { key, module, args: inline } = readInvocation(services, fields);
  const position = fields.positionOf(key);
  const written = trustedText(module, position);
  const found = typeof written === 'string' ? findModule(services, written, context, position) : {};
  if (found.refusal) {
    const message = `${found.refusal.message}: a task that uses it fails if a host reaches it`;
    services.emit({ type: 'warning', message, position });
  }
  const name = found.name ?? found.program?.name;

  const extra = fields.get('args');
  if (extra !== undefined && !isDict(extra) && !(extra instanceof TemplateString)) {
    throw fields.error('args', "'args' must be a mapping", 'Write one "option: value" a line.');
  }
  const args = new Map([...(isDict(extra) ? extra : []), ...readArguments(module, inline, position)]);
  const freeForm = args.get(FREE_FORM);
  if (freeForm === undefined || name === undefined || takesFreeForm(name)) {
    return { ...found, written, args, templatedArgs: extra instanceof TemplateString ? extra : undefined };
  }
  // Ansible lets these tasks fail as they run.
  if (!(freeForm instanceof TemplateString) && ['add_host', 'group_by', 'set_fact'].includes(shortName(name)))
    return { ...found, written, args: new Map(), templatedArgs: new TemplateString(pyStr(freeForm), position) };
  if (!(freeForm instanceof TemplateString)) {
    const message = `${module} takes no free-form argument, but has '${pyStr(freeForm)}'`;
    throw new InputError(message, { position, fix: 'Write name=value, with quotes around a value that holds blanks.' });
  }
  args.delete(FREE_FORM);
  return { ...found, written, args, templatedArgs: freeForm };
}

export function takesFreeForm(module: string): boolean {
  return FREE_FORM_MODULES.has(shortName(module));
}

export function isTaskKeyword(key: string): boolean {
  return TASK_KEYWORDS.has(key) || key === 'listen' || key.startsWith('with_');
}

function readInvocation({ moduleNames }: LoaderServices, fields: Fields): Invocation {
  const keys = fields.keys().filter((key) => key === 'action' || key === 'local_action' || !isTaskKeyword(key));
  const [key] = keys;
  if (key === undefined) {
    throw new InputError('The task names no module', { position: fields.position, fix: 'Check its indentation.' });
  }
  if (keys.length > 1) {
    const stray = keys.findLast((candidate) => moduleNames.resolve(candidate) === undefined) ?? keys[1]!;
    const fix = didYouMean(stray, TASK_KEYWORDS) ?? 'A task has one module, whose options are indented under it.';
    throw fields.error(stray, `conflicting action statements: ${keys.join(', ')}`, fix);
  }
  return isTaskKeyword(key) ? readActionKeyword(fields, key) : { key, module: key, args: fields.get(key) };
}

/** `action: copy src=a`, or a mapping with `module`. */
function readActionKeyword(fields: Fields, key: string): Invocation {
  const value = fields.get(key) ?? '';
  const position = fields.positionOf(key);
  const [module, ...rest] = splitWords(pyStr(isDict(value) ? (value.get('module') ?? '') : value), position);
  if (!module) throw fields.error(key, `'${key}' names no module`, "Start it with the module's name.");
  if (!isDict(value)) return { key, module: module.text, args: joinWords(rest) };
  const args = new Map([
    ...value,
    ...readArguments(module.text, joinWords(rest), position),
    ...readArguments(module.text, value.get('args') ?? undefined, position),
  ]);
  args.delete('module');
  args.delete('args');
  return { key, module: module.text, args };
}

export function readArguments(module: string, args: Value | undefined, position: SourcePosition): Dict {
  if (args === undefined) return new Map();
  if (isDict(args)) return trustKeys(args, position);
  if (typeof args !== 'string' && !(args instanceof TemplateString)) {
    throw new InputError(`The arguments of ${module} must be a mapping or text, not a ${typeName(args)}`, {
      position,
      fix: 'Write one "option: value" a line, or put the text in quotes.',
    });
  }
  const isCommand = COMMAND_MODULES.has(shortName(module));
  return trustKeys(parseKeyValues(pyStr(args), { position, isCommand }), position);
}

/** `set_fact` may build a variable's name. */
function trustKeys(args: Dict, position: SourcePosition): Dict {
  return new Map(Array.from(args, ([key, value]) => [trustedText(pyStr(key), position), value]));
}
