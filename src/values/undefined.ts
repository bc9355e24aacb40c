import type { SourcePosition } from '../core/source.js';
import { PyError } from './errors.js';
import { PyObject, type Value } from './value.js';

/** Suggests a fix. Called only if the error is shown, since most undefined values meet a `default`. */
export type Suggestion = () => string | undefined;

export class UndefinedError extends PyError {
  constructor(readonly value: Undefined) {
    super('UndefinedError', value.reason);
    this.position = value.position;
  }
}

/** A missing variable, key or attribute. It survives attribute chains; any real use of it is an error. */
export class Undefined extends PyObject {
  readonly typeName: string = 'AnsibleUndefined';

  constructor(
    readonly reason: string,
    readonly suggest?: Suggestion,
    /** Where the cause is, if that is not the place of use. */
    readonly position?: SourcePosition,
  ) {
    super();
  }

  fail(): never {
    throw new UndefinedError(this);
  }

  toText(): string {
    return this.fail();
  }

  override toRepr(): string {
    return this.typeName;
  }

  override isTruthy(): boolean {
    return this.fail();
  }

  override equals(_other: Value): boolean {
    return this.fail();
  }

  override compare(): never {
    return this.fail();
  }

  override operate(): never {
    return this.fail();
  }

  override items(): readonly Value[] {
    return this.fail();
  }
}

/** The value of `a if false`: undefined to `default` and `is defined`, but empty and false to everything else. */
export class EmptyUndefined extends Undefined {
  override readonly typeName = 'Undefined';

  override toText(): string {
    return '';
  }

  override isTruthy(): boolean {
    return false;
  }

  override equals(other: Value): boolean {
    return other instanceof EmptyUndefined;
  }

  override items(): readonly Value[] {
    return [];
  }
}

/** An item of a variable that could not be computed. The rest may be used, but not printed with it. */
export class UndefinedItem extends Undefined {
  override toRepr(): string {
    return this.fail();
  }
}

export function isStrictUndefined(value: Value): value is Undefined {
  return value instanceof Undefined && !(value instanceof EmptyUndefined);
}

/** Throws if the value, or anything inside it, is undefined. */
export function assertDefined(value: Value): void {
  if (typeof value !== 'object' || value === null) return;
  if (Array.isArray(value) || value instanceof Map) for (const item of value.values()) assertDefined(item);
  else if (isStrictUndefined(value)) value.fail();
}
