// The forms of one line that can be read without the full parser. Whatever is in doubt does not match.
import type { TextNode, YamlNode } from './tree.js';

const START = String.raw`(?:[^\s\-?:,[\]{}#&*!|>'"%@${'`'}]|-(?=[\w.]))`;
const QUOTED = String.raw`"[^"\\\n]*"|'(?:[^'\n]|'')*'`;
const BLOCK_TEXT = new RegExp(String.raw`${QUOTED}|${START}(?:[^\s:]|:(?=\S)| +(?=[^\s#:]))*`, 'y');
const FLOW_TEXT = new RegExp(String.raw`${QUOTED}|${START}(?:[^\s:,[\]{}]|:(?=[^\s,[\]{}])| +(?=[^\s#:,[\]{}]))*`, 'y');
const ALIAS = /\*[\w-]+(?=[ \n]|$)/y;
const COLON = /:(?: +|(?=\n|$))/y;
const BLANKS = / */y;
/** YAML allows 1,024 characters. */
const LONGEST_KEY = 1000;
const DEEPEST_BRACKETS = 20;

/** Reads from `offset` on, and moves it. Each method gives undefined for a form that it does not know. */
export class SimpleValues {
  offset = 0;

  constructor(
    private readonly text: string,
    private readonly countCollection: () => void,
  ) {}

  /** A key, its colon and the blanks after that. */
  key(pattern = BLOCK_TEXT): TextNode | undefined {
    const key = this.scalar(pattern);
    return key && this.offset - key.offset < LONGEST_KEY && this.skip(COLON) ? key : undefined;
  }

  value(depth = 0): YamlNode | undefined {
    const { offset, text } = this;
    const first = text[offset];
    if (first === '[' || first === '{') return this.brackets(first === '[' ? 'list' : 'mapping', depth + 1);
    if (first === '*' && this.skip(ALIAS))
      return { kind: 'alias', offset, source: text.slice(offset + 1, this.offset) };
    return this.scalar(depth > 0 ? FLOW_TEXT : BLOCK_TEXT);
  }

  skip(pattern: RegExp): boolean {
    pattern.lastIndex = this.offset;
    if (!pattern.test(this.text)) return false;
    this.offset = pattern.lastIndex;
    return true;
  }

  private scalar(pattern: RegExp): TextNode | undefined {
    const { offset, text } = this;
    if (!this.skip(pattern)) return undefined;
    const first = text[offset];
    if (first !== '"' && first !== "'") return { kind: 'plain', offset, source: text.slice(offset, this.offset) };
    const inner = text.slice(offset + 1, this.offset - 1);
    return { kind: 'quoted', offset, source: first === '"' ? inner : inner.replaceAll("''", "'") };
  }

  private brackets(kind: 'list' | 'mapping', depth: number): YamlNode | undefined {
    if (depth > DEEPEST_BRACKETS) return undefined;
    const offset = this.offset++;
    const items: YamlNode[] = [];
    while (!this.accept(kind === 'list' ? ']' : '}')) {
      if (items.length > 0 && !this.accept(',')) return undefined;
      this.skip(BLANKS);
      const key = kind === 'mapping' ? this.key(FLOW_TEXT) : null;
      const value = key === undefined ? undefined : this.value(depth);
      if (value === undefined) return undefined;
      if (key) items.push(key);
      items.push(value);
    }
    this.countCollection();
    return { kind, offset, items };
  }

  private accept(character: string): boolean {
    this.skip(BLANKS);
    if (this.text[this.offset] !== character) return false;
    this.offset++;
    return true;
  }
}
