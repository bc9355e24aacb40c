import { InputError } from '../core/errors.js';
import { pyStr, typeName } from '../values/text.js';
import { isDict, type Dict, type Value } from '../values/value.js';
import { didYouMean, Fields } from './fields.js';
import { FREE_FORM } from './key-value.js';
import { BLOCK_KEYWORDS } from './keywords.js';
import { IMPORT_ROLE, IMPORT_TASKS, INCLUDE_ROLE, shortName } from './module-names.js';
import type { Task } from './tree.js';

const FILE_OPTIONS = [FREE_FORM, 'file'];
const ROLE_OPTIONS = [
  'name',
  'role',
  'tasks_from',
  'vars_from',
  'defaults_from',
  'handlers_from',
  'allow_duplicates',
  'public',
  'rolespec_validate',
];

export interface IncludeOptions {
  /** The file's or the role's name. */
  readonly target: Value;
  readonly options: Fields;
  /** The keywords under `apply`. */
  readonly apply: Fields;
}

/** Checks the options of an import or include. `args` are the task's, as written or resolved. */
export function readIncludeOptions({ action, position }: Task, args: Dict): IncludeOptions {
  const isRole = action.name === IMPORT_ROLE || action.name === INCLUDE_ROLE;
  const isStatic = action.name === IMPORT_ROLE || action.name === IMPORT_TASKS;
  const what = shortName(pyStr(action.written));
  const options = new Fields({ value: args, position }, what);
  const target = isRole
    ? (options.get('name') ?? options.get('role'))
    : (options.get(FREE_FORM) ?? options.get('file'));
  if (target === undefined) {
    const [thing, option] = isRole ? ['role', 'name'] : ['file', 'file'];
    throw new InputError(`${what} names no ${thing}`, { position, fix: `Add the option "${option}".` });
  }
  const allowed = [...(isRole ? ROLE_OPTIONS : FILE_OPTIONS), ...(isStatic ? [] : ['apply'])];
  const unknown = options.keys().find((key) => !allowed.includes(key));
  if (unknown !== undefined)
    throw options.error(
      unknown,
      `Invalid options for ${what}: ${unknown}`,
      didYouMean(unknown, allowed) ?? 'Remove it.',
    );
  for (const key of options.keys().filter((name) => name.endsWith('_from'))) {
    const file = options.get(key);
    if (Array.isArray(file) || isDict(file))
      throw options.error(key, `Expected a string for ${key} but got a ${typeName(file)}`, 'Name one file.');
  }
  const apply = options.mapping('apply', 'apply');
  apply.allowOnly(BLOCK_KEYWORDS);
  return { target, options, apply };
}
