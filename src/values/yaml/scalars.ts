import type { Value } from '../value.js';
import { readTimestamp } from './timestamp.js';

// YAML 1.1 as PyYAML reads it, in which `y`, `1e3`, `089` and `0:30` are text.
const NULL = /^(?:~|null|Null|NULL|)$/;
const BOOLEAN = /^(?:yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$/;
const INTEGER = /^[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const DECIMAL = /^(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$/;
const OTHER_FLOAT = /^(?:[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;

/** What unquoted text means. Throws a PyError for what has the form of a date and is none. */
export function resolvePlainScalar(text: string): Value {
  if (NULL.test(text)) return null;
  if (BOOLEAN.test(text)) return readBoolean(text) ?? text;
  if (!/^[-+.\d]/.test(text)) return text;
  if (INTEGER.test(text)) return readInteger(text) ?? text;
  if (DECIMAL.test(text) || OTHER_FLOAT.test(text)) return readFloat(text) ?? text;
  return (/^\d{4}-(?:\d\d-\d\d$|\d\d?-\d\d?[Tt \t])/.test(text) ? readTimestamp(text) : undefined) ?? text;
}

export function readBoolean(text: string): boolean | undefined {
  const word = text.toLowerCase();
  return BOOLEAN.test(word) ? ['yes', 'true', 'on'].includes(word) : undefined;
}

export function readInteger(text: string): bigint | undefined {
  const digits = text.replace(/^[-+]|_/g, '');
  if (!INTEGER.test(digits)) return undefined;
  const size = digits.includes(':')
    ? digits.split(':').reduce((sum, part) => sum * 60n + BigInt(part), 0n)
    : BigInt(digits.replace(/^0(?=\d)/, '0o'));
  return text.startsWith('-') ? -size : size;
}

export function readFloat(text: string): number | undefined {
  const digits = text.replace(/^[-+]|_/g, '').toLowerCase();
  if (digits === '.nan') return NaN;
  const size = digits === '.inf' ? Infinity : digits.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
  if (digits === '' || Number.isNaN(size)) return undefined;
  return text.startsWith('-') ? -size : size;
}
