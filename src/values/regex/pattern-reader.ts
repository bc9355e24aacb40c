import { PyError } from '../errors.js';

const CONTROL_ESCAPES: Record<string, number> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, '\\': 92 };
const HEX_DIGITS: Record<string, number> = { x: 2, u: 4, U: 8 };

export function controlEscape(letter: string): number | undefined {
  return CONTROL_ESCAPES[letter];
}

/** A cursor over the text of a pattern. */
export class PatternReader {
  private offset = 0;

  constructor(private readonly pattern: string) {}

  get atEnd(): boolean {
    return this.offset >= this.pattern.length;
  }

  sees(text: string): boolean {
    return this.pattern.startsWith(text, this.offset);
  }

  skip(text: string): boolean {
    const found = this.sees(text);
    if (found) this.offset += text.length;
    return found;
  }

  /** Consumes what a sticky expression matches here. */
  take(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.offset;
    const found = sticky.exec(this.pattern);
    if (found) this.offset += found[0].length;
    return found;
  }

  next(problemAtEnd: string): string {
    return this.take(/[^]/uy)?.[0] ?? this.fail(problemAtEnd);
  }

  quantifier(): [min: number, max: number] | undefined {
    const [text, min, comma, max] = this.take(/[*+?]|\{(?!\})(\d*)(?:(,)(\d*))?\}/y) ?? [];
    if (text === undefined) return undefined;
    if (text.length === 1) return [text === '+' ? 1 : 0, text === '?' ? 1 : Infinity];
    return [Number(min), comma ? Number(max || Infinity) : Number(min)];
  }

  /** The character of an escape whose backslash and `letter` have been read. */
  escapedCodePoint(letter: string): number {
    const hexDigits = HEX_DIGITS[letter];
    if (hexDigits !== undefined) {
      const digits = this.take(new RegExp(`[0-9a-fA-F]{${hexDigits}}`, 'y'))?.[0];
      const codePoint = parseInt(digits ?? this.fail(`incomplete escape \\${letter}`), 16);
      return codePoint <= 0x10ffff ? codePoint : this.fail(`bad escape \\${letter}${digits}`);
    }
    if (/[0-7]/.test(letter)) {
      const codePoint = parseInt(letter + (this.take(/[0-7]{1,2}/y)?.[0] ?? ''), 8);
      return codePoint <= 0o377 ? codePoint : this.fail('octal escape value outside of range 0-0o377');
    }
    if (letter === 'N') this.refuse('\\N{NAME}; write the character itself');
    const control = controlEscape(letter);
    if (control === undefined && /[a-zA-Z89]/.test(letter)) this.fail(`bad escape \\${letter}`);
    return control ?? letter.codePointAt(0) ?? 0;
  }

  fail(problem: string): never {
    throw new PyError(
      'ValueError',
      `invalid regular expression '${this.pattern}': ${problem} near position ${this.offset}`,
    );
  }

  refuse(feature: string): never {
    throw new PyError('ValueError', `the regular expression '${this.pattern}' uses what is not supported: ${feature}`);
  }
}
