import { pyStr } from './text.js';
import { isDict, type Value } from './value.js';

/** Escaped, and repeated as lines, a longer text might not fit in one string of V8's. */
const LONGEST_SHOWN = 16 * 2 ** 20;
const KEPT_AT_EACH_END = 2 ** 16;

function isTooLong(value: Value | undefined): boolean {
  return typeof value === 'string' && value.length > LONGEST_SHOWN;
}

/** For showing a huge text: its start and its end, and how much lies between. */
export function abridgedText(text: string): string {
  if (!isTooLong(text)) return text;
  const note = `\n[${text.length - 2 * KEPT_AT_EACH_END} characters are not shown]\n`;
  return text.slice(0, KEPT_AT_EACH_END) + note + text.slice(-KEPT_AT_EACH_END);
}

/** The same for each text in a result. The lines that repeat such a text are left out. */
export function abridged(value: Value): Value {
  if (typeof value === 'string') return abridgedText(value);
  if (Array.isArray(value)) return value.map(abridged);
  if (!isDict(value)) return value;
  const isRepeat = (key: string): boolean => key.endsWith('_lines') && isTooLong(value.get(key.replace(/_lines$/, '')));
  return new Map([...value].flatMap(([key, item]) => (isRepeat(pyStr(key)) ? [] : [[key, abridged(item)] as const])));
}
