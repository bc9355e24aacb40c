import { InputError } from '../../core/errors.js';
import { MAX_NESTING, textValue, TooManyCollections, type DocumentOptions } from '../document.js';
import { recordPosition } from '../positions.js';
import { isDict, type Dict, type Value } from '../value.js';
import { resolvePlainScalar } from './scalars.js';

/** The full parser, for a part of the file that starts at `firstLine` and lies `depth` mappings deep. */
export type PartParser = (text: string, firstLine: number, depth: number) => Value;

interface Line {
  readonly index: number;
  readonly indent: number;
  /** Undefined unless the line starts with a simple key. */
  readonly key: string | undefined;
  /** What follows the key. */
  readonly rest: string;
}

const START_MARKER = /^((?:#.*\n|\n)*)--- *(?=\n)/;
const SKIPPED = /^ *(?:#.*)?$/;
const KEY = /^( *)(?:(?!\d{4}-)(\w[\w./@-]{0,200}):(?= |$))?/;
const SIMPLE_VALUE = /^(?: +(?!\d{4}-)([\w/~][\w./:@~+=-]*(?<!:)|"[^"\\]*"|'[^']*'|\{\}))?(?: +#.*| *)$/;

/**
 * Reads nested `key: word` lines by itself, and hands any other entry to the full parser, which takes five times as
 * long over an inventory of thousands of hosts. Undefined if the file can only be judged as a whole.
 */
export function readSimpleMappings(
  text: string,
  options: DocumentOptions,
  countCollection: () => void,
  parsePart: PartParser,
): Dict | undefined {
  try {
    return new MappingReader(
      text.replace(START_MARKER, '$1').split('\n'),
      options,
      countCollection,
      parsePart,
    ).readAll();
  } catch (error) {
    if (error instanceof InputError && !(error instanceof TooManyCollections)) return undefined;
    throw error;
  }
}

class MappingReader {
  private readonly lines: Line[] = [];
  private next = 0;

  constructor(
    private readonly written: readonly string[],
    private readonly options: DocumentOptions,
    private readonly countCollection: () => void,
    private readonly parsePart: PartParser,
  ) {
    for (const [index, text] of written.entries()) {
      if (SKIPPED.test(text)) continue;
      const [start = '', margin = '', key] = KEY.exec(text) ?? [];
      this.lines.push({ index, indent: margin.length, key, rest: text.slice(start.length) });
    }
  }

  readAll(): Dict | undefined {
    const root = this.mapping(0, 0);
    return root?.size && this.next === this.lines.length ? root : undefined;
  }

  private mapping(indent: number, depth: number): Dict | undefined {
    this.countCollection();
    const dict: Dict = new Map();
    for (let line = this.lines[this.next]; line?.indent === indent; line = this.lines[this.next]) {
      if (line.key === undefined || depth + 1 >= MAX_NESTING) return undefined;
      const key = resolvePlainScalar(line.key);
      this.next++;
      const value = dict.has(key) ? undefined : this.value(line, key, depth);
      if (value === undefined) return undefined;
      dict.set(key, value);
      const { file } = this.options;
      if (file !== undefined) recordPosition(dict, key, { file, line: line.index + 1, column: indent + 1 });
    }
    return dict;
  }

  private value(line: Line, key: Value, depth: number): Value | undefined {
    const simple = SIMPLE_VALUE.exec(line.rest);
    const following = this.lines[this.next];
    if (simple && !belongsTo(line, following)) return this.scalar(simple[1] ?? '', line);
    if (simple && simple[1] === undefined && following?.key) return this.mapping(following.indent, depth + 1);

    while (belongsTo(line, this.lines[this.next])) this.next++;
    const end = this.lines[this.next]?.index;
    const text = this.written.slice(line.index, end).join('\n') + (end === undefined ? '' : '\n');
    const part = this.parsePart(text, line.index + 1, depth);
    return isDict(part) && part.size === 1 ? part.get(key) : undefined;
  }

  private scalar(text: string, { index }: Line): Value {
    if (text === '{}') {
      this.countCollection();
      return new Map();
    }
    if (!/^["']/.test(text)) return resolvePlainScalar(text);
    const column = this.written[index]!.indexOf(text) + 1;
    return textValue(text.slice(1, -1), { file: this.options.file ?? '<text>', line: index + 1, column }, this.options);
  }
}

/** The dashes of a list may stand directly under its key. */
function belongsTo(entry: Line, line: Line | undefined): boolean {
  return (
    line !== undefined &&
    (line.indent > entry.indent || (line.indent === entry.indent && !line.key && /^-(?: |$)/.test(line.rest)))
  );
}
