import { scaleAndRound } from './numbers.js';
import { floatRepr } from './text.js';

/** The digits of a float, without its sign, for the type `e`, `f`, `g`, `%` or none (`''`). */
export function formatFloat(value: number, type: string, precision: number | undefined, alternate: boolean): string {
  const size = Math.abs(value);
  if (type === '%') return `${formatFloat(size * 100, 'f', precision, alternate)}%`;
  if (!Number.isFinite(size)) return floatRepr(size);
  if (type === '' && precision === undefined) return floatRepr(size).replace(/^\d(?=e)/, alternate ? '$&.' : '$&');
  if (type === 'f') return fixed(size, precision ?? 6, alternate);
  if (type === 'e') return scientific(size, precision ?? 6, alternate);
  return general(size, Math.max(1, precision ?? 6), alternate, type === '');
}

function fixed(size: number, places: number, alternate: boolean): string {
  const digits = String(scaleAndRound(size, places)).padStart(places + 1, '0');
  if (places === 0) return alternate ? `${digits}.` : digits;
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

function significantDigits(size: number, count: number): { digits: string; exponent: number } {
  if (size === 0) return { digits: '0'.repeat(count), exponent: 0 };
  const exponent = Number(size.toExponential(20).split('e')[1]);
  const digits = String(scaleAndRound(size, count - 1 - exponent));
  return { digits: digits.slice(0, count), exponent: exponent + digits.length - count };
}

function scientific(size: number, places: number, alternate: boolean): string {
  const { digits, exponent } = significantDigits(size, places + 1);
  const point = places > 0 || alternate ? '.' : '';
  return `${digits[0]}${point}${digits.slice(1)}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function general(size: number, count: number, alternate: boolean, keepsPoint: boolean): string {
  const { exponent } = significantDigits(size, count);
  const isFixed = exponent >= -4 && exponent < (keepsPoint ? count - 1 : count);
  const text = isFixed ? fixed(size, count - 1 - exponent, true) : scientific(size, count - 1, true);
  if (alternate) return text;
  const short = text.replace(/(\.\d*?)0*(?=e|$)/, (_, kept: string) => (kept === '.' ? '' : kept));
  return keepsPoint && isFixed && !short.includes('.') ? `${short}.0` : short;
}
