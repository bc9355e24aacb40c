/** JavaScript source for Python's characters and character classes, for use under the `u` flag. */

/** The members of a bracketed class. JavaScript cannot nest a negated class, so those are kept apart. */
export interface CharacterSet {
  members: string;
  readonly complements: string[];
}

const UNICODE_CATEGORIES: Record<string, string> = {
  d: '\\p{Nd}',
  w: '\\p{L}\\p{N}_',
  s: '\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000',
};
const ASCII_CATEGORIES: Record<string, string> = { d: '0-9', w: 'a-zA-Z0-9_', s: '\\t-\\r ' };
const LAST_CASED_CODE_POINT = 0x1e943;

/** Adds the category of `\d`, `\W` and their kin, and says whether `letter` names one. */
export function addCategory(set: CharacterSet, letter: string, ascii: boolean): boolean {
  const members = (ascii ? ASCII_CATEGORIES : UNICODE_CATEGORIES)[letter.toLowerCase()];
  if (members === undefined) return false;
  if (letter === letter.toLowerCase()) set.members += members;
  else set.complements.push(members);
  return true;
}

export function literalSource(codePoint: number): string {
  const character = String.fromCodePoint(codePoint);
  return /^\w$/.test(character) ? character : `\\u{${codePoint.toString(16)}}`;
}

/** The other-case forms of a range's letters. */
export function otherCases(first: number, last: number, ascii: boolean): string {
  let source = '';
  for (let codePoint = first; codePoint <= Math.min(last, ascii ? 0x7f : LAST_CASED_CODE_POINT); codePoint++) {
    const letter = String.fromCodePoint(codePoint);
    for (const other of [letter.toLowerCase(), letter.toUpperCase()]) {
      if (other !== letter && other.length === letter.length) source += other;
    }
  }
  return source;
}

export function setSource({ members, complements }: CharacterSet, negated: boolean): string {
  if (complements.length === 0) return `[${negated ? '^' : ''}${members}]`;
  const choices = [...(members ? [`[${members}]`] : []), ...complements.map((others) => `[^${others}]`)];
  // The choices may overlap: a lookahead keeps that from multiplying the ways to match.
  return choices.length === 1 && !negated ? choices.join('') : `(?:(?${negated ? '!' : '='}${choices.join('|')})[^])`;
}

export function wordBoundarySource(negated: boolean, ascii: boolean): string {
  const word = `[${(ascii ? ASCII_CATEGORIES : UNICODE_CATEGORIES).w}]`;
  return negated
    ? `(?:(?<=${word})(?=${word})|(?<!${word})(?!${word})(?:(?<=[^])|(?=[^])))`
    : `(?:(?<=${word})(?!${word})|(?<!${word})(?=${word}))`;
}
