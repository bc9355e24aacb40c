import type { SourcePosition } from '../../core/source.js';
import { collectionCounter, MAX_NESTING, nestedTooDeep, positionFinder, textValue, vaultValue } from '../document.js';
import type { DocumentOptions } from '../document.js';
import { PyError } from '../errors.js';
import { recordPosition } from '../positions.js';
import { PyObject, type Dict, type Value } from '../value.js';

export class JsonSyntaxError extends PyError {
  constructor(
    readonly reason: string,
    override readonly position: Required<SourcePosition>,
    offset: number,
  ) {
    super('JSONDecodeError', `${reason}: line ${position.line} column ${position.column} (char ${offset})`);
  }
}

const BLANKS = /[ \t\r\n]*/y;
const WORD = /null|true|false|NaN|-?Infinity/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y;
const QUOTE_OR_ESCAPE = /"|\\[^]/g;
const CONSTANTS: Readonly<Record<string, Value>> = { null: null, true: true, false: false };

/**
 * Python's `json.loads`: ints stay exact and keys keep their order. Trusted text may also use Ansible's
 * `__ansible_vault` and `__ansible_unsafe` objects. Throws JsonSyntaxError.
 */
export function parseJson(text: string, options: DocumentOptions = {}): Value {
  return new JsonReader(text, options).readAll();
}

class JsonReader {
  private offset = 0;
  private readonly countCollection: () => void;
  private readonly positionAt: (offset: number) => Required<SourcePosition>;

  constructor(
    private readonly text: string,
    private readonly options: DocumentOptions,
  ) {
    this.positionAt = positionFinder(text, options.file);
    this.countCollection = collectionCounter(options.file);
  }

  readAll(): Value {
    const value = this.value(0);
    if (this.peek() !== undefined) this.fail('Extra data');
    return value;
  }

  private value(depth: number): Value {
    const first = this.peek();
    const start = this.offset;
    if (first === '"') return textValue(this.string(), this.positionAt(start), this.options);
    if (first === '{' || first === '[') {
      if (depth >= MAX_NESTING) throw nestedTooDeep(this.positionAt(start));
      this.countCollection();
      this.offset++;
      return first === '[' ? this.list(depth + 1) : this.untag(this.dict(depth + 1), start);
    }
    const number = this.take(NUMBER);
    if (number !== undefined) return /[.eE]/.test(number) ? Number(number) : BigInt(number);
    const word = this.take(WORD) ?? this.fail('Expecting value');
    return word in CONSTANTS ? (CONSTANTS[word] ?? null) : Number(word);
  }

  private list(depth: number): Value[] {
    const list: Value[] = [];
    this.eachEntry(']', () => {
      this.record(list, list.length);
      list.push(this.value(depth));
    });
    return list;
  }

  private dict(depth: number): Dict {
    const dict: Dict = new Map();
    this.eachEntry('}', () => {
      const start = this.offset;
      if (this.peek() !== '"') this.fail('Expecting property name enclosed in double quotes');
      const key = this.string();
      this.record(dict, key, start);
      if (!this.accept(':')) this.fail("Expecting ':' delimiter");
      dict.set(key, this.value(depth));
    });
    return dict;
  }

  private eachEntry(closer: string, readEntry: () => void): void {
    if (this.accept(closer)) return;
    do {
      this.peek();
      readEntry();
    } while (this.accept(','));
    if (!this.accept(closer)) this.fail("Expecting ',' delimiter");
  }

  private untag(dict: Dict, start: number): Value {
    if (!this.options.trusted || dict.size !== 1) return dict;
    const ciphertext = dict.get('__ansible_vault');
    if (typeof ciphertext === 'string') return vaultValue(ciphertext, this.positionAt(start), this.options);
    const unsafe = dict.get('__ansible_unsafe');
    return unsafe instanceof PyObject ? unsafe.toText() : (unsafe ?? dict);
  }

  private string(): string {
    QUOTE_OR_ESCAPE.lastIndex = this.offset + 1;
    let found = QUOTE_OR_ESCAPE.exec(this.text);
    while (found && found[0] !== '"') found = QUOTE_OR_ESCAPE.exec(this.text);
    if (!found) this.fail('Unterminated string starting at');
    try {
      const text = JSON.parse(this.text.slice(this.offset, found.index + 1)) as string;
      this.offset = found.index + 1;
      return text;
    } catch {
      return this.fail('Invalid escape or control character in the string starting at');
    }
  }

  private record(container: Dict | Value[], key: Value, offset = this.offset): void {
    if (this.options.file !== undefined) recordPosition(container, key, this.positionAt(offset));
  }

  /** Skips blanks, and gives the character after them. */
  private peek(): string | undefined {
    if (this.text.charCodeAt(this.offset) <= 0x20) this.take(BLANKS);
    return this.text[this.offset];
  }

  private accept(character: string): boolean {
    if (this.peek() !== character) return false;
    this.offset++;
    return true;
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    const found = pattern.exec(this.text)?.[0];
    this.offset += found?.length ?? 0;
    return found;
  }

  private fail(reason: string): never {
    throw new JsonSyntaxError(reason, this.positionAt(this.offset), this.offset);
  }
}
