import type { Value } from '../values/value.js';
import { secretFinder } from './spellings.js';

export const MARK = '[removed]';

const SECRET_NAME =
  /pass(word|wd|phrase)?\b|pass(word|wd)|_pass_|secret|token|credential|(api|access|private|certificate)[_-]?key|key-data|authorization$|^auth$|bgp_?peers$/i;
/** They look like secrets, but name a file, a public constant or the public list of accounts. */
const HARMLESS_NAME = /file$|^getent_passwd$|INITIAL[_-]CLUSTER[_-]TOKEN$/i;

/**
 * `name=value` anywhere, and `name: value` or `"name":"value"` where a key can begin: in a sentence, what follows a
 * colon is the cause. An unquoted value reaches to the end of its line.
 */
const ASSIGNMENT =
  /(?<![\w.-])(?:([\w.-]{1,100})\\?"?(?:=| = )|(?<=(?:^[ \t>#+-]{0,80}|[{,] ?)(?:\\?")?)([\w.-]{1,100})\\?"?: ?)(?=\S)/gm;
/** Kubernetes' way to list flags and variables. */
const NAME_THEN_VALUE = /(\bname: (\S+)\n +value: ).*/g;
const VALUE = /"(?:[^"\\\n]|\\.)*"|[^\n]+/y;

const SHAPES: readonly (readonly [RegExp, string])[] = [
  [/-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(-----END [A-Z ]*PRIVATE KEY-----|$)/g, MARK],
  [/(:\/\/)[^\s/"']*@/g, `$1${MARK}@`],
  [/\beyJ[\w-]{8,}\.[\w-]+\.[\w-]*/g, MARK],
  [/\b[a-z0-9]{6}\.[a-z0-9]{16}\b/g, MARK],
  [/\b(Bearer|Basic) [\w.+/=-]{8,}/g, `$1 ${MARK}`],
];

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) && !HARMLESS_NAME.test(name);
}

export function textsIn(value: Value | undefined): string[] {
  if (value instanceof Map || Array.isArray(value)) return [...value.values()].flatMap(textsIn);
  return typeof value === 'string' ? [value] : [];
}

/** The `user:password` in a proxy's address, which may lack its scheme. */
export function credentialsOfProxy(proxy: string): string | undefined {
  return /^(?:\w+:\/\/)?(.*)@/s.exec(proxy)?.[1];
}

/** Removes the known secrets wherever they stand, and whatever has a secret's name or shape. */
export function redact(text: string, secrets: readonly string[]): string {
  const withoutListed = withoutKnown(text, secrets).replace(NAME_THEN_VALUE, (whole, start: string, name: string) =>
    isSecretName(name) ? start + MARK : whole,
  );
  return withoutNamed(SHAPES.reduce((rest, [shape, replacement]) => rest.replace(shape, replacement), withoutListed));
}

const finders = new WeakMap<readonly string[], ReturnType<typeof secretFinder>>();

function withoutKnown(text: string, secrets: readonly string[]): string {
  if (!finders.has(secrets)) finders.set(secrets, secretFinder(secrets));
  let [kept, from] = ['', 0];
  for (const [start, end] of finders.get(secrets)!(text)) {
    kept += text.slice(from, start) + MARK;
    from = end;
  }
  return kept + text.slice(from);
}

function withoutNamed(text: string): string {
  let [kept, from] = ['', 0];
  for (const { 0: whole, 1: assigned, 2: key, index } of text.matchAll(ASSIGNMENT)) {
    if (index < from || !isSecretName((assigned ?? key)!)) continue;
    VALUE.lastIndex = index + whole.length;
    kept += text.slice(from, VALUE.lastIndex) + MARK;
    VALUE.test(text);
    from = VALUE.lastIndex;
  }
  return kept + text.slice(from);
}
