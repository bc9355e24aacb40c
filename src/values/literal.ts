import { PyBytes } from './bytes.js';
import { dictSet } from './compare.js';
import { PyError } from './errors.js';
import { decodeEscapes } from './escapes.js';
import { tuple, type Dict, type Value } from './value.js';

const MAX_DEPTH = 200;
const DIGITS = String.raw`\d(?:_?\d)*`;
const EXPONENT = `[eE][+-]?${DIGITS}`;
const FLOAT = new RegExp(
  String.raw`(?:${DIGITS}\.(?:${DIGITS})?|\.${DIGITS})(?:${EXPONENT})?|${DIGITS}${EXPONENT}`,
  'y',
);
const INTEGER = /0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+|[1-9](?:_?\d)*|0(?:_?0)*/iy;
const STRING =
  /(rb|br|[rbu])?(?:'''((?:\\[^]|[^\\])*?)'''|"""((?:\\[^]|[^\\])*?)"""|'([^'\\\n]*(?:\\[^][^'\\\n]*)*)'|"([^"\\\n]*(?:\\[^][^"\\\n]*)*)")/iy;
const NAME = /[A-Za-z_]\w*/y;
const BLANKS = /(?:[ \t\f]+|\\\n|#[^\n]*)*/y;
const BLANKS_AND_LINES = /(?:[ \t\f\r\n]+|\\\n|#[^\n]*)*/y;

const PYTHON_NAMES = new Map<string, Value>(Object.entries({ True: true, False: false, None: null }));
const JSON_NAMES = new Map<string, Value>([...PYTHON_NAMES, ['true', true], ['false', false], ['null', null]]);

export interface LiteralOptions {
  /** Also reads `true`, `false` and `null`. */
  readonly jsonNames?: boolean;
}

/** Python's `ast.literal_eval`, without sets and complex numbers; undefined if the text is no literal. */
export function parsePythonLiteral(text: string, options: LiteralOptions = {}): Value | undefined {
  try {
    return new LiteralReader(text, options.jsonNames ? JSON_NAMES : PYTHON_NAMES).readAll();
  } catch (error) {
    if (error instanceof PyError) return undefined;
    throw error;
  }
}

/** Each method gives undefined for text that is no literal: that is the usual case, and too frequent to throw. */
class LiteralReader {
  private offset = 0;
  private depth = 0;

  constructor(
    private readonly text: string,
    private readonly names: ReadonlyMap<string, Value>,
  ) {}

  readAll(): Value | undefined {
    this.match(BLANKS_AND_LINES);
    const value = this.tupleOrValue();
    this.match(BLANKS_AND_LINES);
    return this.offset === this.text.length ? value : undefined;
  }

  private tupleOrValue(): Value | undefined {
    const first = this.value();
    if (first === undefined || !this.take(',')) return first;
    const rest = this.items();
    return rest && tuple([first, ...rest]);
  }

  private items(): Value[] | undefined {
    const items: Value[] = [];
    while (!this.atEndOfItems()) {
      const item = this.value();
      if (item === undefined) return undefined;
      items.push(item);
      if (!this.take(',')) break;
    }
    return items;
  }

  private entries(): Dict | undefined {
    const dict: Dict = new Map();
    while (!this.atEndOfItems()) {
      const key = this.value();
      const value = key !== undefined && this.take(':') ? this.value() : undefined;
      if (key === undefined || value === undefined) return undefined;
      dictSet(dict, key, value);
      if (!this.take(',')) break;
    }
    return dict;
  }

  private value(): Value | undefined {
    if (this.take('[')) return this.enclosed(']', () => this.items());
    if (this.take('{')) return this.enclosed('}', () => this.entries());
    if (this.take('(')) return this.enclosed(')', () => (this.atEndOfItems() ? tuple([]) : this.tupleOrValue()));
    if (this.take('+')) return this.number();
    if (this.take('-')) {
      const number = this.number();
      return number === undefined ? undefined : -number;
    }
    return this.string() ?? this.number() ?? this.names.get(this.match(NAME)?.[0] ?? '');
  }

  private enclosed(closing: string, read: () => Value | undefined): Value | undefined {
    if (++this.depth > MAX_DEPTH) return undefined;
    const value = read();
    const isClosed = this.take(closing);
    this.depth--;
    return isClosed ? value : undefined;
  }

  private number(): bigint | number | undefined {
    this.skipBlanks();
    const float = this.match(FLOAT);
    if (float) return Number(float[0].replaceAll('_', ''));
    const integer = this.match(INTEGER);
    return integer ? BigInt(integer[0].replaceAll('_', '')) : undefined;
  }

  /** Adjacent strings are one string. */
  private string(): Value | undefined {
    let text: string | undefined;
    let isBytes = false;
    for (let found = this.match(STRING); found; found = this.match(STRING)) {
      const prefix = found[1]?.toLowerCase() ?? '';
      const body = found[2] ?? found[3] ?? found[4] ?? found[5]!;
      isBytes = prefix.includes('b');
      text = (text ?? '') + (prefix.includes('r') ? body : decodeEscapes(body));
      this.skipBlanks();
    }
    return isBytes ? new PyBytes(Buffer.from(text!, 'latin1')) : text;
  }

  private atEndOfItems(): boolean {
    this.skipBlanks();
    return ')]}\r\n'.includes(this.text[this.offset] ?? '\n');
  }

  private take(character: string): boolean {
    this.skipBlanks();
    if (this.text[this.offset] !== character) return false;
    this.offset++;
    return true;
  }

  private skipBlanks(): void {
    this.match(this.depth > 0 ? BLANKS_AND_LINES : BLANKS);
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    const found = pattern.exec(this.text);
    if (found) this.offset = pattern.lastIndex;
    return found;
  }
}
