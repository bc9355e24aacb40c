import type { SourcePosition } from '../core/source.js';

/**
 * Python's values: `null` is None, `bigint` is int, `number` is float, an array is a list and a Map is a dict.
 * A plain string is always inert text. Only a TemplateString is ever evaluated, and only the readers of the
 * user's own files make one, so what a host returns cannot become a template.
 */
export type Value = null | boolean | bigint | number | string | Value[] | Dict | PyObject;

export type Dict = Map<Value, Value>;

/** Every value that is not one of the basic ones. Templates reach only what these methods offer. */
export abstract class PyObject {
  /** The name of the Python type. */
  abstract readonly typeName: string;

  /** Python's `str()`. */
  abstract toText(): string;

  attribute(_name: string): Value | undefined {
    return undefined;
  }

  /** Python's `repr()`; `toText()` serves where it is absent. */
  toRepr?(): string;
  /** Python's `format()`, for a type with format specifications of its own. */
  format?(specification: string): string;
  /** Absent means: true, unless the object has items and they are none. */
  isTruthy?(): boolean;
  /** Absent means that the object equals only itself. */
  equals?(other: Value): boolean;
  /** Negative, zero or positive; undefined if the two have no order. */
  compare?(other: Value): number | undefined;
  /** `this operator other`, or `other operator this` if `reflected`; undefined if that is not supported. */
  operate?(operator: ArithmeticOperator, other: Value, reflected: boolean): Value | undefined;
  /** What a loop over the object yields. */
  items?(): readonly Value[];
}

export type ArithmeticOperator = '+' | '-' | '*' | '/' | '//' | '%' | '**';

export class Tuple extends Array<Value> {
  // map() and filter() give lists.
  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }
}

/** A tuple whose items are attributes too. */
export class NamedTuple extends Tuple {
  readonly fields: readonly string[];

  constructor(items: Readonly<Record<string, Value>>) {
    super();
    this.fields = Object.keys(items);
    this.push(...Object.values(items));
  }
}

export function tuple(items: Iterable<Value>): Tuple {
  const result = new Tuple();
  for (const item of items) result.push(item);
  return result;
}

/** A read-only mapping whose entries are computed on demand, such as `hostvars`. */
export abstract class LazyDict extends PyObject {
  abstract get(key: Value): Value | undefined;
  abstract keys(): Iterable<Value>;

  /** Worth overriding where computing an entry is costly or can fail. */
  has(key: Value): boolean {
    return this.get(key) !== undefined;
  }
}

/** Text from the user's own files that holds Jinja markers and has not been evaluated yet. */
export class TemplateString extends PyObject {
  readonly typeName = 'str';

  constructor(
    readonly source: string,
    readonly position?: SourcePosition,
  ) {
    super();
  }

  toText(): string {
    return this.source;
  }
}

/** An inline `!vault` value, decrypted when it is first used. */
export class VaultString extends PyObject {
  readonly typeName = 'AnsibleVaultEncryptedUnicode';

  constructor(
    readonly ciphertext: string,
    private readonly decrypt: () => string,
  ) {
    super();
  }

  toText(): string {
    return this.decrypt();
  }
}

/** Marks text as the user's own, so that Jinja in it is evaluated. Never pass it what a host returned. */
export function trustedText(text: string, position?: SourcePosition): string | TemplateString {
  return /\{[{%#]/.test(text) ? new TemplateString(text, position) : text;
}

export function isDict(value: Value | undefined): value is Dict {
  return value instanceof Map;
}
