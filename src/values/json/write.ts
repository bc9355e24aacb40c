import { PyBytes } from '../bytes.js';
import { pyCompare } from '../compare.js';
import { PyDate } from '../datetime.js';
import { PyError } from '../errors.js';
import { floatRepr, typeName } from '../text.js';
import { Undefined } from '../undefined.js';
import { LazyDict, PyObject, type Dict, type Value } from '../value.js';

export interface JsonDumpOptions {
  readonly indent?: number | string | null | undefined;
  readonly sortKeys?: boolean | undefined;
  /** The default is true. */
  readonly ensureAscii?: boolean | undefined;
  readonly separators?: readonly [item: string, key: string] | undefined;
}

/** Python's `json.dumps`, with Ansible's conversions of dates, bytes and vault values. */
export function dumpJson(value: Value, options: JsonDumpOptions = {}): string {
  return new JsonWriter(options).write(value, '\n');
}

class JsonWriter {
  private readonly indent: string | undefined;
  private readonly separators: readonly [item: string, key: string];

  constructor(private readonly options: JsonDumpOptions) {
    this.indent =
      typeof options.indent === 'number' ? ' '.repeat(Math.max(options.indent, 0)) : (options.indent ?? undefined);
    this.separators = options.separators ?? [this.indent === undefined ? ', ' : ',', ': '];
  }

  /** `margin` is what starts a new line at this depth. */
  write(value: Value, margin: string): string {
    if (typeof value === 'string') return this.quote(value);
    if (typeof value === 'number') return Number.isFinite(value) ? floatRepr(value) : String(value);
    if (value === null || typeof value !== 'object') return String(value);

    const inner = margin + (this.indent ?? '');
    if (Array.isArray(value))
      return `[${this.join(
        value.map((item) => this.write(item, inner)),
        margin,
      )}]`;
    if (value instanceof Map || value instanceof LazyDict) return `{${this.join(this.entries(value, inner), margin)}}`;
    return this.write(objectAsJson(value), margin);
  }

  private entries(dict: Dict | LazyDict, margin: string): string[] {
    const keys = [...dict.keys()];
    if (this.options.sortKeys) keys.sort((left, right) => pyCompare(left, right));
    return keys.map((key) => this.key(key) + this.separators[1] + this.write(dict.get(key) ?? null, margin));
  }

  private key(key: Value): string {
    if (key instanceof PyObject) return this.quote(key.toText());
    if (key !== null && typeof key === 'object') {
      throw new PyError('TypeError', `keys must be str, int, float, bool or None, not ${typeName(key)}`);
    }
    return this.quote(typeof key === 'string' ? key : this.write(key, ''));
  }

  private join(items: string[], margin: string): string {
    if (this.indent === undefined || items.length === 0) return items.join(this.separators[0]);
    const inner = margin + this.indent;
    return inner + items.join(this.separators[0] + inner) + margin;
  }

  private quote(text: string): string {
    const quoted = JSON.stringify(text);
    if (this.options.ensureAscii === false) return quoted;
    return quoted.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  }
}

function objectAsJson(object: PyObject): Value {
  if (object instanceof Undefined) object.fail();
  if (object instanceof PyDate) return object.isoFormat();
  if (object instanceof PyBytes) return object.bytes.toString();
  return object.items ? [...object.items()] : object.toText();
}
