import { ModuleFailure } from '../../engine/module.js';
import { PyObject, type Value } from '../../values/value.js';

export interface ModeBase {
  readonly mode: number;
  readonly isDirectory: boolean;
  readonly umask: number;
}

const CLASS_BITS = { u: 0o4700, g: 0o2070, o: 0o1007, a: 0o7777 } as const;
const CLASS_SHIFT = { u: 6, g: 3, o: 0 } as const;
const PERMISSION_BITS = { r: 0o444, w: 0o222, x: 0o111, s: 0o6000, t: 0o1000 } as const;
const CLAUSE = /^(a|[ugo]*)((?:[-+=][rwxXstugo]*)+)$/;

/** The permission bits that a `mode` option asks for: a number, octal digits, or clauses such as `u=rwX,go-w`. */
export function resolveMode(wanted: Value, base: ModeBase): number {
  const text = wanted instanceof PyObject ? wanted.toText() : wanted;
  if (typeof text === 'bigint') return checkedBits(Number(text));
  if (typeof text !== 'string') throw badMode('it is neither a number nor a string');
  const octal = /^\s*(?:0o)?([0-7]+)\s*$/i.exec(text);
  if (octal) return checkedBits(parseInt(octal[1]!, 8));
  return text.split(',').reduce((mode, clause) => applyClause(clause, { ...base, mode }), base.mode);
}

function badMode(details: string): ModuleFailure {
  return new ModuleFailure('mode must be in octal or symbolic form', { details });
}

function checkedBits(mode: number): number {
  if (mode < 0 || mode > 0o7777) throw badMode(`${mode} holds more than permission bits`);
  return mode;
}

function applyClause(clause: string, base: ModeBase): number {
  const [, classes, actions] = CLAUSE.exec(clause) ?? [];
  if (classes === undefined || actions === undefined) throw badMode(`bad symbolic permission for mode: ${clause}`);
  const affected = union(classes || 'a', (name) => CLASS_BITS[name as keyof typeof CLASS_BITS]);
  const allowed = classes ? affected : affected & ~base.umask;
  let { mode } = base;
  for (const [, operator, letters = ''] of actions.matchAll(/([-+=])(\w*)/g)) {
    const bits = union(letters, (letter) => permissionBits(letter, { ...base, mode })) & allowed;
    if (operator === '=') mode &= ~affected;
    mode = operator === '-' ? mode & ~bits : mode | bits;
  }
  return mode;
}

function permissionBits(letter: string, { mode, isDirectory }: ModeBase): number {
  if (letter === 'X') return isDirectory || mode & 0o111 ? 0o111 : 0;
  if (letter in CLASS_SHIFT) return ((mode >> CLASS_SHIFT[letter as keyof typeof CLASS_SHIFT]) & 0o7) * 0o111;
  return PERMISSION_BITS[letter as keyof typeof PERMISSION_BITS];
}

function union(letters: string, bitsOf: (letter: string) => number): number {
  return letters.split('').reduce((bits, letter) => bits | bitsOf(letter), 0);
}
