import { checkLimit } from '../../values/limits.js';
import type { Token, TokenType } from './lexer.js';
import { JinjaSyntaxError } from './syntax-error.js';

/** A cursor over tokens. A "word" is a name or an operator, never the same text in quotes. */
export class TokenStream {
  private index = 0;
  private depth = 0;

  constructor(private readonly tokens: readonly Token[]) {}

  get current(): Token {
    return this.peek(0);
  }

  peek(distance: number): Token {
    return this.tokens[this.index + distance] ?? this.tokens.at(-1)!;
  }

  next(): Token {
    const token = this.current;
    this.index++;
    return token;
  }

  isAt(word: string, distance = 0): boolean {
    const { type, text } = this.peek(distance);
    return text === word && (type === 'name' || type === 'operator');
  }

  skip(word: string): boolean {
    if (!this.isAt(word)) return false;
    this.index++;
    return true;
  }

  skipOneOf<Word extends string>(words: readonly Word[]): Word | undefined {
    return words.find((word) => this.skip(word));
  }

  skipPair(first: string, second: string): boolean {
    return this.isAt(second, 1) && this.skip(first) && this.skip(second);
  }

  expect(word: string): void {
    if (!this.skip(word)) this.unexpected(`'${word}'`);
  }

  expectName(): string {
    return this.expectType('name', 'a name');
  }

  expectType(type: TokenType, description: string): string {
    return this.current.type === type ? this.next().text : this.unexpected(description);
  }

  /** Reads comma-separated items up to and including `closing`. */
  list<Item>(closing: string, readItem: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.skip(closing)) {
      items.push(readItem());
      if (!this.skip(',') && !this.isAt(closing)) this.unexpected(`',' or '${closing}'`);
    }
    return items;
  }

  nested<Result>(read: () => Result): Result {
    checkLimit('levels of nesting', ++this.depth);
    const result = read();
    this.depth--;
    return result;
  }

  unexpected(expected: string): never {
    const { type, text } = this.current;
    if (this.isAt('{') && this.isAt('{', 1)) {
      this.fail("found '{{' inside an expression", 'Write the variable without braces, and join texts with `~`.');
    }
    this.fail(`expected ${expected}, got ${type === 'end' ? 'the end' : `'${text}'`}`);
  }

  fail(message: string, fix?: string): never {
    throw new JinjaSyntaxError(message, this.current.line, fix);
  }
}
