import { InputError } from '../core/errors.js';
import type { SourcePosition } from '../core/source.js';
import { parseBoolean } from '../values/boolean.js';
import { pyRepr, pyStr } from '../values/text.js';
import { TemplateString, type Dict, type Value } from '../values/value.js';
import { asList, Fields } from './fields.js';
import { INHERITED_KEYWORDS, type InheritedKeyword } from './keywords.js';
import type { PlaySettings, TaskContext } from './tree.js';

/** How deep includes, imports and role dependencies may nest. */
const MAX_INCLUDE_DEPTH = 256;

export function emptyContext(play: PlaySettings): TaskContext {
  return {
    play,
    role: undefined,
    keywords: new Map(),
    hiddenKeywords: new Map(),
    when: [],
    tags: [],
    environment: [],
    moduleDefaults: [],
    vars: [],
    includeParams: [],
    files: [],
    isHandler: false,
  };
}

function raise(error: InputError): never {
  throw error;
}

/** The context inside a play, role entry, block or task. Its `vars` are left to `withVars`. */
export function inherit(
  outer: TaskContext,
  fields: Fields,
  onWrongType: (error: InputError) => void = raise,
): TaskContext {
  const debugging = fields.text('debugger') ?? 'never';
  if (debugging !== 'never') throw fields.error('debugger', 'There is no task debugger', 'Remove the keyword.');
  return {
    ...outer,
    ...inheritKeywords(outer, fields, onWrongType),
    when: [...outer.when, ...fields.conditions('when')],
    tags: [...outer.tags, ...readTags(fields)],
    environment: [...outer.environment, ...asList(fields.get('environment'))],
    moduleDefaults: [...outer.moduleDefaults, ...readModuleDefaults(fields)],
  };
}

export function withVars(context: TaskContext, vars: Dict): TaskContext {
  return vars.size === 0 ? context : { ...context, vars: [...context.vars, vars] };
}

/** The context of the tasks in `file`, which is imported or included at `position`. */
export function insideFile(context: TaskContext, file: string, position: SourcePosition): TaskContext {
  checkDepth(context.files.length, position);
  return { ...context, files: [...context.files, file] };
}

export function checkDepth(depth: number, position: SourcePosition): void {
  if (depth < MAX_INCLUDE_DEPTH) return;
  throw new InputError(`Includes, imports and roles are nested more than ${MAX_INCLUDE_DEPTH} deep`, {
    position,
    fix: 'Look for a file or role that includes itself without a condition that ends it.',
  });
}

export function collectionsOf(context: TaskContext): string[] {
  return asList(context.keywords.get('collections')).map(pyStr);
}

function inheritKeywords(
  outer: TaskContext,
  fields: Fields,
  onWrongType: (error: InputError) => void,
): Pick<TaskContext, 'keywords' | 'hiddenKeywords'> {
  const own = fields.keys().filter((key): key is InheritedKeyword => Object.hasOwn(INHERITED_KEYWORDS, key));
  if (own.length === 0) return { keywords: outer.keywords, hiddenKeywords: outer.hiddenKeywords };
  const [keywords, hiddenKeywords] = [new Map(outer.keywords), new Map(outer.hiddenKeywords)];
  for (const keyword of own) {
    const value = fields.get(keyword);
    if (value === undefined) continue;
    const mistake = wrongType(fields, keyword, value);
    if (mistake) onWrongType(mistake);
    const hidden = keywords.get(keyword);
    if (value instanceof TemplateString && hidden !== undefined)
      hiddenKeywords.set(keyword, [hidden, ...(hiddenKeywords.get(keyword) ?? [])]);
    keywords.set(keyword, value);
  }
  return { keywords, hiddenKeywords };
}

function wrongType(fields: Fields, keyword: InheritedKeyword, value: Value): InputError | undefined {
  if (value instanceof TemplateString) return undefined;
  const type = INHERITED_KEYWORDS[keyword];
  if (type === 'bool' && parseBoolean(value) === undefined) {
    const fix = 'Write true or false, or put an expression in "{{ }}".';
    return fields.error(keyword, `'${keyword}' must be a boolean, not ${pyRepr(value)}`, fix);
  }
  if (type === 'int' && !Number.isInteger(Number(pyStr(value)))) {
    return fields.error(keyword, `'${keyword}' must be a whole number, not ${pyRepr(value)}`, 'Write a number.');
  }
  return undefined;
}

function readTags(fields: Fields): Value[] {
  const tags = fields.get('tags');
  return typeof tags === 'string' ? tags.split(',').map((tag) => tag.trim()) : asList(tags);
}

function readModuleDefaults(fields: Fields): Dict[] {
  const position = fields.positionOf('module_defaults');
  return asList(fields.get('module_defaults')).map(
    (value) => new Fields({ value, position }, 'a mapping from module names to their defaults').dict,
  );
}
