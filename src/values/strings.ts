import { codePoints } from './collections.js';
import { checkLimit, repeatText } from './limits.js';

// Python's string operations that both methods and filters use.

/** What Python's `isspace` accepts, which is not quite JavaScript's `\s`. */
export const WHITESPACE =
  '\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000';
const LINE_BREAKS = '\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029';
const LINE = new RegExp(`([^${LINE_BREAKS}]*)(\r\n|[${LINE_BREAKS}]|$)`, 'g');

export function strip(text: string, characters = WHITESPACE, side: 'left' | 'right' | 'both' = 'both'): string {
  const points = codePoints(text);
  let start = 0;
  let end = points.length;
  if (side !== 'right') while (start < end && characters.includes(points[start]!)) start++;
  if (side !== 'left') while (end > start && characters.includes(points[end - 1]!)) end--;
  return sliceText(points, start, end);
}

export function sliceText(points: string | string[], start: number, end?: number): string {
  return typeof points === 'string' ? points.slice(start, end) : points.slice(start, end).join('');
}

export function splitLines(text: string, keepEnds = false): string[] {
  const lines: string[] = [];
  for (const [whole, content] of text.matchAll(LINE)) {
    if (whole !== '') checkLimit('lines in a text', lines.push(keepEnds ? whole : content!));
  }
  return lines;
}

/** A negative count replaces all. */
export function replaceText(text: string, old: string, replacement: string, count = -1): string {
  const parts = old === '' ? ['', ...Array.from(text), ''] : text.split(old);
  checkLimit('characters in a text', parts.length * replacement.length);
  if (count < 0 || count >= parts.length - 1) return parts.join(replacement);
  return parts.slice(0, count + 1).join(replacement) + old + parts.slice(count + 1).join(old);
}

export function capitalize(text: string): string {
  const [first = ''] = text;
  return first.toUpperCase() + text.slice(first.length).toLowerCase();
}

export function center(text: string, width: number, fill = ' '): string {
  const missing = width - codePoints(text).length;
  const before = Math.floor(missing / 2) + (missing & width & 1);
  return missing <= 0 ? text : repeatText(fill, before) + text + repeatText(fill, missing - before);
}

export function isLowerCase(text: string): boolean {
  return /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);
}

export function isUpperCase(text: string): boolean {
  return /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text);
}

export function joinTexts(texts: readonly string[], separator: string): string {
  checkLimit(
    'characters in a text',
    texts.reduce((length, text) => length + text.length + separator.length, 0),
  );
  return texts.join(separator);
}
