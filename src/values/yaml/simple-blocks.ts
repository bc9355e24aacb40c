import { MAX_NESTING } from '../document.js';
import { SimpleValues } from './simple-values.js';
import type { CollectionNode, YamlNode } from './tree.js';

/** The full parser, for one entry of the file. Undefined unless that is a valid document by itself. */
export type PartParser = (text: string) => YamlNode | undefined;

/** What is left of a line that is neither blank nor a comment. */
interface Line {
  readonly offset: number;
  /** The column of `offset`, from 0. It is -1 at the end of the text. */
  readonly indent: number;
}

const START_MARKER = /--- *\n/y;
const DASH = /-(?: +|(?=\n|$))/y;
const ANCHOR = /&[\w-]+(?: +|(?=\n))/y;
const LINE_END = / *(?:(?<= )#[^\n]*)?(?:\n|$)/y;
const LITERAL_HEADER = /\|-?\n(?= +\S)/y;
/** The patterns keep a note of each character. */
const LONGEST_LINE = 100_000;

/**
 * Reads the lists, mappings and one-line values that most files consist of, ten times as fast as the full parser, and
 * hands that any other entry. Undefined if the file can only be judged as a whole.
 */
export function readSimpleBlocks(
  text: string,
  countCollection: () => void,
  parsePart: PartParser,
): YamlNode | undefined {
  return new BlockReader(text, countCollection, parsePart).readAll();
}

class BlockReader {
  private readonly values: SimpleValues;
  private line: Line;
  /** Once the full parser has refused an entry, the ones around that are not worth its time. */
  private isRefused = false;

  constructor(
    private readonly text: string,
    private readonly countCollection: () => void,
    private readonly parsePart: PartParser,
  ) {
    this.values = new SimpleValues(text, countCollection);
    this.line = this.lineFrom(0);
  }

  readAll(): YamlNode | undefined {
    if (this.line.indent === 0 && this.startsWith(START_MARKER)) this.line = this.lineFrom(this.values.offset);
    const kind = this.kindOfLine();
    const root = kind && this.block(kind, 0);
    return this.line.indent < 0 ? root : undefined;
  }

  /** Leaves the offset after the dash or the colon. */
  private kindOfLine(): CollectionNode['kind'] | undefined {
    if (this.startsWith(DASH)) return 'list';
    return this.key() ? 'mapping' : undefined;
  }

  private startsWith(pattern: RegExp): boolean {
    this.values.offset = this.line.offset;
    return this.values.skip(pattern);
  }

  private key(): YamlNode | undefined {
    const { offset } = this.line;
    this.values.offset = offset;
    return this.text.startsWith('...', offset) || this.isLong(offset) ? undefined : this.values.key();
  }

  private block(kind: CollectionNode['kind'], depth: number): CollectionNode | undefined {
    if (depth > MAX_NESTING) return undefined;
    this.countCollection();
    const { offset, indent } = this.line;
    const items: YamlNode[] = [];
    while (this.line.indent === indent) {
      const entry = this.line;
      if (kind === 'list' && !this.startsWith(DASH)) break;
      const key = kind === 'mapping' ? this.key() : null;
      if (key === undefined) return undefined;
      let value = this.value(entry, kind, depth);
      if (value === undefined || this.belongsTo(entry, kind)) value = this.parseEntry(entry, kind);
      if (value === undefined) return undefined;
      if (key) items.push(key);
      items.push(value);
    }
    return { kind, offset, items };
  }

  /** What follows the entry's dash or colon. */
  private value(entry: Line, within: CollectionNode['kind'], depth: number): YamlNode | undefined {
    const { values, text } = this;
    const { offset } = values;
    if (within === 'list') {
      this.line = { offset, indent: entry.indent + offset - entry.offset };
      const kind = this.kindOfLine();
      if (kind) return this.block(kind, depth + 1);
      values.offset = offset;
    }
    const anchor = values.skip(ANCHOR) ? text.slice(offset + 1, values.offset).trim() : undefined;
    const node = this.content(entry, within, depth);
    // Where an empty item is placed, and what an anchor makes of nothing or of an alias, is for the full parser to say.
    if (!node) return anchor === undefined && within === 'mapping' ? node : undefined;
    if (anchor === undefined) return node;
    return node.kind === 'alias' ? undefined : { ...node, anchor };
  }

  private content(entry: Line, within: CollectionNode['kind'], depth: number): YamlNode | undefined {
    const { values } = this;
    const { offset } = values;
    if (values.skip(LITERAL_HEADER)) return this.literal(entry, offset);
    const isEmpty = values.skip(LINE_END);
    const node = isEmpty ? null : this.isLong(offset) ? undefined : values.value();
    if (node === undefined || !(isEmpty || values.skip(LINE_END))) return undefined;
    this.line = this.lineFrom(values.offset);
    if (!isEmpty || !this.belongsTo(entry, within)) return node;
    const kind = this.kindOfLine();
    return kind && this.block(kind, depth + 1);
  }

  /** A `|` or `|-` block in which no line is blank but for empty ones. */
  private literal(entry: Line, offset: number): YamlNode | undefined {
    const { text } = this;
    let start = this.values.offset;
    const margin = ' '.repeat(this.indentAt(start));
    if (margin.length <= entry.indent) return undefined;
    const lines: string[] = [];
    while (text[start] === '\n' || text.startsWith(margin, start)) {
      const end = text.indexOf('\n', start);
      const line = text.slice(start + margin.length, end);
      if (end < 0 || (end > start && line.trim() === '')) return undefined;
      lines.push(line);
      start = end + 1;
    }
    if (text[start] === '\t' || (text[start] === ' ' && /[\s#]/.test(text[start + this.indentAt(start)] ?? ' ')))
      return undefined;
    while (lines.at(-1) === '') lines.pop();
    this.line = this.lineFrom(start);
    return { kind: 'quoted', offset, source: lines.join('\n') + (text[offset + 1] === '-' ? '' : '\n') };
  }

  private parseEntry(entry: Line, kind: CollectionNode['kind']): YamlNode | undefined {
    if (this.isRefused) return undefined;
    this.line = entry;
    do this.line = this.lineFrom(this.endOfLine(this.line.offset) + 1);
    while (this.belongsTo(entry, kind));
    const end = this.line.offset - Math.max(0, this.line.indent);
    const part = this.parsePart(' '.repeat(entry.indent) + this.text.slice(entry.offset, end));
    this.isRefused = !part;
    if (!part || !('items' in part) || part.kind !== kind || part.items.length !== (kind === 'list' ? 1 : 2))
      return undefined;
    return shifted(part.items.at(-1)!, entry.offset - entry.indent);
  }

  /** Whether the current line is a part of the entry. The dashes of a list may stand directly under its key. */
  private belongsTo(entry: Line, kind: CollectionNode['kind']): boolean {
    const { indent } = this.line;
    return indent > entry.indent || (indent === entry.indent && kind === 'mapping' && this.startsWith(DASH));
  }

  private lineFrom(start: number): Line {
    const { text } = this;
    for (; start < text.length; start = this.endOfLine(start) + 1) {
      const indent = this.indentAt(start);
      const first = text[start + indent];
      if (first !== undefined && first !== '\n' && first !== '#') return { offset: start + indent, indent };
    }
    return { offset: text.length, indent: -1 };
  }

  private indentAt(start: number): number {
    let end = start;
    while (this.text[end] === ' ') end++;
    return end - start;
  }

  private endOfLine(offset: number): number {
    const end = this.text.indexOf('\n', offset);
    return end < 0 ? this.text.length : end;
  }

  private isLong(offset: number): boolean {
    return this.endOfLine(offset) - offset > LONGEST_LINE;
  }
}

function shifted(node: YamlNode, by: number): YamlNode {
  if (node === null) return null;
  const offset = node.offset + by;
  return 'items' in node
    ? { ...node, offset, items: node.items.map((item) => shifted(item, by)) }
    : { ...node, offset };
}
