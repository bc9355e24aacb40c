import { messageOf } from '../../core/errors.js';
import { decodeEscapes } from '../../values/escapes.js';
import type { Dialect, TemplateText } from './dialect.js';
import { JinjaSyntaxError } from './syntax-error.js';

export type TokenType =
  'text' | 'variable-start' | 'block-start' | 'tag-end' | 'name' | 'string' | 'integer' | 'float' | 'operator' | 'end';

export interface Token {
  readonly type: TokenType;
  readonly text: string;
  readonly line: number;
}

const BLANKS = /\s*/y;
const STRING = /'[^'\\]*(?:\\[^][^'\\]*)*'|"[^"\\]*(?:\\[^][^"\\]*)*"/y;
const WORD_PATTERNS: readonly (readonly [TokenType, RegExp])[] = [
  ['name', /[\p{ID_Start}_]\p{ID_Continue}*/uy],
  ['operator', /\/\/|\*\*|[=!<>]=|[-+/*%~[\](){}<>=.:|,;]/y],
  ['float', /(?<!\.)\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?e[+-]?\d+(?:_\d+)*|\.\d+(?:_\d+)*)/iy],
  ['integer', /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy],
];
const CLOSING_BRACKETS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };

export function tokenizeTemplate({ text, dialect, firstLine }: TemplateText): Token[] {
  const source = text.replace(/\r\n?/g, '\n');
  const lexer = new Lexer(dialect.keepTrailingNewline ? source : source.replace(/\n$/, ''), dialect, firstLine);
  return lexer.readTemplate();
}

/** The tokens of a bare expression, as `when` takes it. */
export function tokenizeExpression(source: string, dialect: Dialect): Token[] {
  return new Lexer(source, dialect, 1).readExpression();
}

function escapePattern(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}

class Lexer {
  private readonly tokens: Token[] = [];
  private offset = 0;

  constructor(
    private readonly source: string,
    private readonly dialect: Dialect,
    private line: number,
  ) {}

  readTemplate(): Token[] {
    const { blockStart, variableStart, variableEnd, commentStart } = this.dialect;
    const starts = [blockStart, variableStart, commentStart].sort((a, b) => b.length - a.length);
    const tagStart = new RegExp(`(${starts.map(escapePattern).join('|')})([-+]?)`, 'g');
    for (let tag = this.search(tagStart); tag; tag = this.search(tagStart)) {
      const [whole, start, control] = tag;
      this.readTextUpTo(tag.index, control!, start !== variableStart);
      this.advance(whole.length);
      if (start === variableStart) this.readTag('variable-start', variableEnd, this.dialect.literalBackslashes);
      else if (start === commentStart) this.skipComment();
      else this.readBlock();
    }
    this.readTextUpTo(this.source.length, '', false);
    this.push('end', '');
    return this.tokens;
  }

  readExpression(): Token[] {
    for (this.take(BLANKS); this.offset < this.source.length; this.take(BLANKS)) {
      this.readWord(this.dialect.literalBackslashes);
    }
    this.push('end', '');
    return this.tokens;
  }

  private readTextUpTo(end: number, control: string, beforeBlock: boolean): void {
    let text = this.source.slice(this.offset, end);
    if (control === '-') text = text.trimEnd();
    else if (control === '' && beforeBlock && this.dialect.lstripBlocks) {
      const lineStart = text.lastIndexOf('\n') + 1;
      const startsLine = lineStart > 0 || this.offset === 0 || this.source[this.offset - 1] === '\n';
      if (startsLine && text.slice(lineStart).trim() === '') text = text.slice(0, lineStart);
    }
    if (text !== '') this.push('text', text.replaceAll('\n', this.dialect.newlineSequence));
    this.advance(end - this.offset);
  }

  private skipComment(): void {
    const { commentStart, commentEnd } = this.dialect;
    const end = this.search(new RegExp(`([-+]?)${escapePattern(commentEnd)}`, 'g'));
    if (!end) throw new JinjaSyntaxError(`the comment opened by '${commentStart}' has no '${commentEnd}'`, this.line);
    this.advance(end.index + end[0].length - this.offset);
    this.trimAfterTag(end[1]!, true);
  }

  private readBlock(): void {
    const { blockStart, blockEnd } = this.dialect;
    const end = escapePattern(blockEnd);
    if (this.take(new RegExp(`\\s*raw\\s*(?:-${end}\\s*|${end})`, 'y')) === undefined) {
      return this.readTag('block-start', blockEnd, false);
    }
    const rawEnd = this.search(new RegExp(`${escapePattern(blockStart)}([-+]?)\\s*endraw\\s*([-+]?)${end}`, 'g'));
    if (!rawEnd) throw new JinjaSyntaxError("'raw' has no 'endraw'", this.line);
    this.readTextUpTo(rawEnd.index, rawEnd[1]!, true);
    this.advance(rawEnd[0].length);
    this.trimAfterTag(rawEnd[2]!, true);
  }

  private readTag(type: 'variable-start' | 'block-start', end: string, literalBackslashes: boolean): void {
    const firstLine = this.line;
    const controls = type === 'block-start' ? ['', '-', '+'] : ['', '-'];
    const expected: string[] = [];
    this.push(type, '');
    for (this.take(BLANKS); this.offset < this.source.length; this.take(BLANKS)) {
      const control = controls.find((candidate) => this.source.startsWith(candidate + end, this.offset));
      if (control !== undefined && expected.length === 0) {
        this.push('tag-end', end);
        this.advance(control.length + end.length);
        return this.trimAfterTag(control, type === 'block-start');
      }
      this.readWord(literalBackslashes);
      this.balanceBrackets(expected);
    }
    throw new JinjaSyntaxError(`unexpected end of template, expected '${expected.at(-1) ?? end}'`, firstLine);
  }

  private balanceBrackets(expected: string[]): void {
    const { type, text } = this.tokens.at(-1)!;
    if (type !== 'operator') return;
    const closing = CLOSING_BRACKETS[text];
    if (closing) expected.push(closing);
    else if (')]}'.includes(text)) {
      const due = expected.pop();
      if (due !== text)
        throw new JinjaSyntaxError(`unexpected '${text}'${due ? `, expected '${due}'` : ''}`, this.line);
    }
  }

  private readWord(literalBackslashes: boolean): void {
    const quoted = this.take(STRING);
    if (quoted !== undefined) return this.push('string', this.unquote(quoted, literalBackslashes));
    for (const [type, pattern] of WORD_PATTERNS) {
      const text = this.take(pattern);
      if (text !== undefined) return this.push(type, text);
    }
    const character = String.fromCodePoint(this.source.codePointAt(this.offset)!);
    const problem = `'"`.includes(character) ? 'a string has no closing quote' : `unexpected character '${character}'`;
    throw new JinjaSyntaxError(problem, this.line);
  }

  private unquote(quoted: string, literalBackslashes: boolean): string {
    const text = quoted.slice(1, -1).replaceAll('\n', this.dialect.newlineSequence);
    try {
      return literalBackslashes ? text : decodeEscapes(text);
    } catch (error) {
      throw new JinjaSyntaxError(messageOf(error), this.line);
    }
  }

  private trimAfterTag(control: string, isBlock: boolean): void {
    if (control === '-') this.take(BLANKS);
    else if (control === '' && isBlock && this.dialect.trimBlocks && this.source[this.offset] === '\n') this.advance(1);
  }

  private search(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    return pattern.exec(this.source);
  }

  private take(stickyPattern: RegExp): string | undefined {
    const text = this.search(stickyPattern)?.[0];
    if (text !== undefined) this.advance(text.length);
    return text;
  }

  private advance(length: number): void {
    for (const end = this.offset + length; this.offset < end; this.offset++) {
      if (this.source[this.offset] === '\n') this.line++;
    }
  }

  private push(type: TokenType, text: string): void {
    this.tokens.push({ type, text, line: this.line });
  }
}
