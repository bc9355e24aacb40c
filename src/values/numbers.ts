import { PyError } from './errors.js';
import { checkLimit } from './limits.js';

const PREFIX_BASES: Readonly<Record<string, number>> = { '0x': 16, '0o': 8, '0b': 2 };
const FLOAT = /^[+-]?(?:\d(?:_?\d)*(?:\.(?:\d(?:_?\d)*)?)?|\.\d(?:_?\d)*)(?:e[+-]?\d(?:_?\d)*)?$/;
/** Python refuses longer texts too. */
const MAX_DIGITS = 4300;
/** No float has more decimal places than this. */
const MAX_PLACES = 1100;

/** Python's `int(text, base)`; undefined where that raises ValueError. */
export function parsePythonInt(text: string, base = 10): bigint | undefined {
  const [, sign, unsigned] = /^([+-]?)([\da-z]+(?:_[\da-z]+)*)$/.exec(text.trim().toLowerCase()) ?? [];
  if (unsigned === undefined || unsigned.length > MAX_DIGITS) return undefined;
  const prefixBase = PREFIX_BASES[unsigned.slice(0, 2)];
  const radix = base === 0 ? (prefixBase ?? 10) : base;
  const digits = (prefixBase === radix ? unsigned.slice(2) : unsigned).replaceAll('_', '');
  if (digits === '' || radix < 2 || radix > 36 || (base === 0 && radix === 10 && /^0+[1-9]/.test(digits))) {
    return undefined;
  }
  let value = 0n;
  for (const character of digits) {
    const digit = parseInt(character, radix);
    if (Number.isNaN(digit)) return undefined;
    value = value * BigInt(radix) + BigInt(digit);
  }
  return sign === '-' ? -value : value;
}

/** Python's `float(text)`; undefined where that raises ValueError. */
export function parsePythonFloat(text: string): number | undefined {
  const trimmed = text.trim().toLowerCase();
  if (/^[+-]?inf(?:inity)?$/.test(trimmed)) return trimmed.startsWith('-') ? -Infinity : Infinity;
  if (/^[+-]?nan$/.test(trimmed)) return NaN;
  return FLOAT.test(trimmed) ? Number(trimmed.replaceAll('_', '')) : undefined;
}

/** Python's `int(number)`. */
export function truncate(value: bigint | number | boolean): bigint {
  if (typeof value !== 'number') return BigInt(value);
  if (!Number.isFinite(value)) throw new PyError('OverflowError', 'cannot convert float infinity or NaN to integer');
  return BigInt(Math.trunc(value));
}

export function absolute(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function bitLength(value: bigint): number {
  return value === 0n ? 0 : absolute(value).toString(2).length;
}

/** `|value| × 10^places`, computed exactly and rounded half to even; JavaScript's own methods round ties up. */
export function scaleAndRound(value: number | bigint, places: number): bigint {
  checkLimit('bits in an integer', Math.abs(places) * Math.log2(10));
  let denominator = 1n;
  let whole = value;
  for (; typeof whole === 'number' && !Number.isInteger(whole); whole *= 2) denominator *= 2n;
  let numerator = absolute(BigInt(whole));
  if (places >= 0) numerator *= 10n ** BigInt(places);
  else denominator *= 10n ** BigInt(-places);
  const quotient = numerator / denominator;
  const twiceRemainder = (numerator % denominator) * 2n;
  const roundsUp = twiceRemainder > denominator || (twiceRemainder === denominator && quotient % 2n === 1n);
  return roundsUp ? quotient + 1n : quotient;
}

/** Python's `round(value, places)`. */
export function roundToPlaces(value: bigint | number, places: number): bigint | number {
  if (typeof value === 'bigint') {
    if (places >= 0) return value;
    return scaleAndRound(value, places) * 10n ** BigInt(-places) * (value < 0n ? -1n : 1n);
  }
  if (!Number.isFinite(value) || places > MAX_PLACES) return value;
  return Math.sign(value) * Number(`${scaleAndRound(value, places)}e${-places}`);
}
