import type { SourcePosition } from '../core/source.js';
import { pyRepr } from '../values/text.js';
import { isDict, type Dict } from '../values/value.js';
import { inherit } from './context.js';
import { Fields, type Located } from './fields.js';
import { ROLE_KEYWORDS } from './keywords.js';
import { staticName, type Loader } from './loader.js';
import { IMPORT_ROLE } from './module-names.js';
import type { Task, TaskContext } from './tree.js';

export type RolePart = 'tasks' | 'handlers' | 'defaults' | 'vars';

/** A role as a `roles` entry, a dependency, an import or an include asks for it. */
export interface RoleRequest {
  readonly name: string;
  readonly position: SourcePosition;
  readonly params: Dict;
  readonly vars: Dict;
  /** Files to read instead of `main`. */
  readonly from: Partial<Record<RolePart, string>>;
  /** Undefined leaves it to the role's own metadata. */
  readonly allowDuplicates: boolean | undefined;
  readonly isPublic: boolean;
  readonly validates: boolean;
  /** What, beside the role itself, tells this use from another. */
  readonly signature: string;
}

export interface RoleEntry {
  readonly request: RoleRequest;
  readonly context: TaskContext;
}

/** An entry of a play's `roles` or a role's `dependencies`. What is no keyword is a parameter. */
export function readRoleEntry(loader: Loader, { value, position }: Located, outer: TaskContext): RoleEntry {
  const fields = new Fields({ value: isDict(value) ? value : new Map([['role', value]]), position }, 'a role');
  const name = fields.get('role') ?? fields.get('name') ?? fields.get('src');
  if (name === undefined) throw fields.error('role', 'The entry names no role', 'Add "role: NAME".');
  if (typeof value === 'string' && value.includes(','))
    throw fields.error('role', `Invalid old style role requirement: ${value}`, 'Give each role an entry of its own.');
  const params: Dict = new Map([...fields.dict].filter(([key]) => typeof key !== 'string' || !ROLE_KEYWORDS.has(key)));
  const keywords = new Map([...fields.dict].filter(([key]) => !params.has(key)));
  const vars = fields.variables();
  const request: RoleRequest = {
    name: staticName(loader, name, outer, position),
    position,
    params,
    vars,
    from: {},
    allowDuplicates: undefined,
    isPublic: false,
    validates: true,
    signature: [sortedText(params), sortedText(vars), listText(fields, 'when'), listText(fields, 'tags')].join(),
  };
  return { request, context: inherit(outer, new Fields({ value: keywords, position }, 'a role')) };
}

export function includedRoleRequest(loader: Loader, task: Task, name: string, options: Fields): RoleRequest {
  const from: RoleRequest['from'] = {};
  for (const part of ['tasks', 'handlers', 'defaults', 'vars'] as const) {
    const file = options.get(`${part}_from`);
    if (file !== undefined) from[part] = staticName(loader, file, task.context, task.position);
  }
  const flag = (key: string, fallback: boolean): boolean => {
    const value = staticName(loader, options.get(key) ?? fallback, task.context, task.position);
    return new Fields({ value: new Map([[key, value]]), position: task.position }, 'a role').flag(key, fallback);
  };
  return {
    name,
    position: task.position,
    params: new Map(),
    vars: task.vars,
    from,
    allowDuplicates: flag('allow_duplicates', true),
    isPublic: flag('public', !(loader.services.privateRoleVars ?? task.action.name !== IMPORT_ROLE)),
    validates: flag('rolespec_validate', true),
    signature: ['included', sortedText(task.vars), JSON.stringify(from)].join(),
  };
}

function sortedText(dict: Dict): string {
  return Array.from(dict, pyRepr).sort().join();
}

function listText(fields: Fields, key: string): string {
  return pyRepr([fields.get(key) ?? []].flat());
}
