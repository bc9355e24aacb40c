import { expectInteger, expectText, REQUIRED } from '../../values/callable.js';
import { codePoints, contains } from '../../values/collections.js';
import { isTruthy } from '../../values/compare.js';
import { PyError } from '../../values/errors.js';
import { isLowerCase, isUpperCase, sliceText, splitLines, WHITESPACE } from '../../values/strings.js';
import { Tuple, tuple, type Value } from '../../values/value.js';
import { methodsOf, type Method, type Methods } from './method.js';

const method = methodsOf<string>();
const WITHIN = { sub: REQUIRED, start: null, end: null } as const;
const WORD = new RegExp(`[^${WHITESPACE}]+`, 'g');

/** The methods of `str` that look for something in it, or take it apart. */
export const textSearchMethods: Methods<string> = {
  find: finder('indexOf', false),
  rfind: finder('lastIndexOf', false),
  index: finder('indexOf', true),
  rindex: finder('lastIndexOf', true),
  count: method(WITHIN, (self, { sub, start, end }) => {
    const text = windowOf(self, start, end)?.text;
    if (text === undefined) return 0n;
    return BigInt(sub === '' ? codePoints(text).length + 1 : text.split(expectText(sub)).length - 1);
  }),
  startswith: affixTest('startsWith'),
  endswith: affixTest('endsWith'),
  split: splitter(false),
  rsplit: splitter(true),
  splitlines: method({ keepends: false }, (self, { keepends }) => splitLines(self, isTruthy(keepends))),
  partition: method({ sep: REQUIRED }, (self, { sep }) => {
    const [before = '', after] = splitAt(self, expectText(sep), 1, false);
    return tuple(after === undefined ? [self, '', ''] : [before, sep, after]);
  }),
  rpartition: method({ sep: REQUIRED }, (self, { sep }) => {
    const [before = '', after] = splitAt(self, expectText(sep), 1, true);
    return tuple(after === undefined ? ['', '', self] : [before, sep, after]);
  }),
  isalnum: matcher(/^[\p{L}\p{N}]+$/u),
  isalpha: matcher(/^\p{L}+$/u),
  isascii: matcher(/^\p{ASCII}*$/u),
  isdecimal: matcher(/^\p{Nd}+$/u),
  isdigit: matcher(/^[\p{Nd}²³¹⁰⁴-⁹₀-₉①-⑨]+$/u),
  isnumeric: matcher(/^\p{N}+$/u),
  isidentifier: matcher(/^[\p{XID_Start}_]\p{XID_Continue}*$/u),
  isprintable: matcher(/^(?: |[^\p{C}\p{Z}])*$/u),
  isspace: matcher(new RegExp(`^[${WHITESPACE}]+$`)),
  istitle: matcher(/^\P{Cased}*(?:[\p{Lu}\p{Lt}]\p{Ll}*(?:\P{Cased}+|$))+$/u),
  islower: method({}, isLowerCase),
  isupper: method({}, isUpperCase),
  __contains__: method({ sub: REQUIRED }, (self, { sub }) => contains(self, sub)),
};

function matcher(pattern: RegExp): Method<string> {
  return method({}, (self) => pattern.test(self));
}

/** `text[start:end]` and where it begins; undefined if it begins after its end. */
function windowOf(text: string, start: Value, end: Value): { text: string; offset: number } | undefined {
  if (start === null && end === null) return { text, offset: 0 };
  const points = codePoints(text);
  const fromStart = (index: number): number => (index < 0 ? Math.max(0, index + points.length) : index);
  const offset = start === null ? 0 : fromStart(expectInteger(start));
  const stop = Math.min(points.length, end === null ? Infinity : fromStart(expectInteger(end)));
  return offset > stop ? undefined : { text: sliceText(points, offset, stop), offset };
}

function finder(search: 'indexOf' | 'lastIndexOf', mustExist: boolean): Method<string> {
  return method(WITHIN, (self, { sub, start, end }) => {
    const window = windowOf(self, start, end);
    const index = window?.text[search](expectText(sub)) ?? -1;
    if (window && index !== -1) return BigInt(window.offset + codePoints(window.text.slice(0, index)).length);
    if (mustExist) throw new PyError('ValueError', 'substring not found');
    return -1n;
  });
}

function affixTest(test: 'startsWith' | 'endsWith'): Method<string> {
  return method(WITHIN, (self, { sub, start, end }) => {
    const affixes = (sub instanceof Tuple ? sub : [sub]).map((affix) => expectText(affix));
    const window = windowOf(self, start, end);
    return window !== undefined && affixes.some((affix) => window.text[test](affix));
  });
}

function splitter(fromRight: boolean): Method<string> {
  return method({ sep: null, maxsplit: -1n }, (self, { sep, maxsplit }) => {
    const limit = expectInteger(maxsplit) < 0 ? Infinity : expectInteger(maxsplit);
    return sep === null ? splitWords(self, limit, fromRight) : splitAt(self, expectText(sep), limit, fromRight);
  });
}

function splitAt(text: string, separator: string, limit: number, fromRight: boolean): string[] {
  if (separator === '') throw new PyError('ValueError', 'empty separator');
  if (fromRight) return splitAt(reversed(text), reversed(separator), limit, false).map(reversed).reverse();
  const parts = text.split(separator);
  return parts.length <= limit + 1 ? parts : [...parts.slice(0, limit), parts.slice(limit).join(separator)];
}

function splitWords(text: string, limit: number, fromRight: boolean): string[] {
  if (fromRight) return splitWords(reversed(text), limit, false).map(reversed).reverse();
  const words = Array.from(text.matchAll(WORD));
  const parts = words.slice(0, limit).map(([word]) => word);
  return words.length <= limit ? parts : [...parts, text.slice(words[limit]!.index)];
}

function reversed(text: string): string {
  return Array.from(text).reverse().join('');
}
