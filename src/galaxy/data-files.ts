import { readTextFile } from '../core/text-file.js';
import { Fields } from '../playbook/fields.js';
import { parseData } from '../values/data-file.js';
import type { Dict, Value } from '../values/value.js';

/** Nothing in these files is a template. */
export function readData(file: string): Value {
  return parseData(readTextFile(file), { file });
}

export function readFields(file: string, what: string): Fields {
  const value = readData(file) ?? (new Map() as Dict);
  return new Fields({ value, position: { file, line: 1 } }, what);
}

/** A version as it was typed. YAML makes the number 1.1 of `1.10`, and an octal one of the commit `0123456`. */
export function versionText(fields: Fields, key = 'version'): string | undefined {
  const value = fields.get(key);
  if (typeof value !== 'number' && typeof value !== 'bigint') return fields.text(key) || undefined;
  const { file, line = 1, column = 1 } = fields.positionOf(key);
  const written = readTextFile(file).split(/\r\n?|\n/)[line - 1]!;
  const typed = /^[^:]*:\s*([\w.]+)/.exec(written.slice(column - 1))?.[1];
  if (typed !== undefined) return typed;
  throw fields.error(key, 'This version is read as a number', 'Put quotes around it.');
}
