import { PyError } from './errors.js';

/** What one template may ask for. Each is far above real use, and is checked before the work is done. */
const LIMITS = {
  'items in a list': 1_000_000,
  'characters in a text': 100_000_000,
  'lines in a text': 20_000_000,
  'bits in an integer': 1_000_000,
  'levels of nesting': 100,
  'nested macro calls and includes': 200,
  'loop iterations and macro calls': 50_000_000,
} as const;

export function checkLimit(what: keyof typeof LIMITS, amount: number): void {
  if (amount <= LIMITS[what]) return;
  const message = `the limit of ${LIMITS[what].toLocaleString('en-US')} ${what} was exceeded`;
  throw new PyError('LimitError', message, 'Look for a wrong number or a runaway recursion, or split the work.');
}

/** Python's `text * count`. */
export function repeatText(text: string, count: number): string {
  checkLimit('characters in a text', text.length * count);
  return text === '' ? '' : text.repeat(Math.max(0, count));
}
