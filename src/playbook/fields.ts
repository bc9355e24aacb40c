import { InputError } from '../core/errors.js';
import { nearestName } from '../core/nearest.js';
import type { SourcePosition } from '../core/source.js';
import { parseBoolean } from '../values/boolean.js';
import { positionOf } from '../values/positions.js';
import { pyRepr, pyStr, typeName } from '../values/text.js';
import { isDict, type Dict, type Value } from '../values/value.js';
import { isVariableName, VARIABLE_NAME_RULE } from './keywords.js';
import type { Condition } from './tree.js';

export interface Located {
  readonly value: Value;
  readonly position: SourcePosition;
}

export function asList(value: Value | undefined): Value[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? value : [value];
}

export function didYouMean(word: string, known: Iterable<string>): string | undefined {
  const nearest = nearestName(word, known);
  return nearest === undefined ? undefined : `Did you mean '${nearest}'?`;
}

/** The items of a list of `what`, each with its position. Null is an empty list. */
export function locatedItems(list: Value | undefined, position: SourcePosition, what: string): Located[] {
  if (list === undefined || list === null) return [];
  if (!Array.isArray(list)) {
    throw new InputError(`Expected a list of ${what}, not the ${typeName(list)} ${pyRepr(list).slice(0, 60)}`, {
      position,
      fix: 'Start each entry with "- ".',
    });
  }
  return list.map((value, index) => ({ value, position: positionOf(list, index) ?? position }));
}

/** One mapping of a playbook, such as a task. Its errors name the line of the keyword at fault. */
export class Fields {
  readonly dict: Dict;
  readonly position: SourcePosition;

  constructor(
    { value, position }: Located,
    private readonly what: string,
  ) {
    if (!isDict(value)) {
      throw new InputError(`Expected ${what}, not ${pyRepr(value).slice(0, 60)}`, {
        position,
        fix: 'Write it as "keyword: value" lines, and check the indentation.',
      });
    }
    this.dict = value;
    this.position = position;
  }

  keys(): string[] {
    return Array.from(this.dict.keys(), pyStr);
  }

  has(key: string): boolean {
    return this.dict.has(key);
  }

  /** A keyword that is null counts as not set. */
  get(key: string): Value | undefined {
    return this.dict.get(key) ?? undefined;
  }

  positionOf(key: string): SourcePosition {
    return positionOf(this.dict, key) ?? this.position;
  }

  error(key: string, message: string, fix?: string): InputError {
    return new InputError(message, { position: this.positionOf(key), fix });
  }

  allowOnly(allowed: ReadonlySet<string>, keys = this.keys()): void {
    const unknown = keys.find((key) => !allowed.has(key));
    if (unknown === undefined) return;
    const fix = didYouMean(unknown, allowed) ?? 'Remove it, or check its indentation.';
    throw this.error(unknown, `'${unknown}' is not a valid attribute for ${this.what}`, fix);
  }

  text(key: string): string | undefined {
    const value = this.get(key);
    return value === undefined ? undefined : pyStr(value);
  }

  /** A boolean that cannot be a template. */
  flag(key: string, fallback: boolean): boolean {
    const flag = parseBoolean(this.get(key) ?? fallback);
    if (flag === undefined) throw this.error(key, `'${key}' must be a boolean`, 'Write true or false.');
    return flag;
  }

  items(key: string, what: string): Located[] {
    const list = this.get(key);
    if (list === undefined || Array.isArray(list)) return locatedItems(list, this.positionOf(key), what);
    const lead =
      key === 'roles'
        ? 'A malformed role declaration was encountered.'
        : `A malformed block was encountered while loading ${key}:`;
    const message = `${lead} ${pyRepr(list).slice(0, 60)} should be a list or None`;
    throw this.error(key, message, `Write a list of ${what}, and start each entry with "- ".`);
  }

  mapping(key: string, what: string): Fields {
    return new Fields({ value: this.get(key) ?? new Map(), position: this.positionOf(key) }, what);
  }

  conditions(key: string): Condition[] {
    const tests = asList(this.get(key));
    return tests.map((test, index) => ({ test, position: positionOf(tests, index) ?? this.positionOf(key) }));
  }

  /** The `vars` keyword. */
  variables(): Dict {
    const variables = this.mapping('vars', 'a mapping of variables');
    const invalid = variables.keys().find((name) => !isVariableName(name));
    if (invalid === undefined) return variables.dict;
    throw variables.error(invalid, `'${invalid}' is not a valid variable name`, VARIABLE_NAME_RULE);
  }
}
