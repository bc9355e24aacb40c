import { braceFormat } from '../../values/brace-format.js';
import { expectInteger, expectText, REQUIRED } from '../../values/callable.js';
import { codePoints, iterate } from '../../values/collections.js';
import { isMapping } from '../../values/compare.js';
import { PyError } from '../../values/errors.js';
import { characterOf } from '../../values/format-spec.js';
import { repeatText } from '../../values/limits.js';
import { capitalize, center, joinTexts, replaceText, strip } from '../../values/strings.js';
import type { Dict, Value } from '../../values/value.js';
import { methodsOf, type Method, type Methods } from './method.js';

const method = methodsOf<string>();

/** The methods of `str` that make another text of it. */
export const textShapeMethods: Methods<string> = {
  lower: method({}, (self) => self.toLowerCase()),
  upper: method({}, (self) => self.toUpperCase()),
  casefold: method({}, (self) => self.toUpperCase().toLowerCase().replaceAll('ς', 'σ')),
  capitalize: method({}, capitalize),
  title: method({}, (self) => self.replace(/\p{Cased}+/gu, capitalize)),
  swapcase: method({}, (self) => self.replace(/\p{Cased}/gu, swapCase)),
  strip: stripper('both'),
  lstrip: stripper('left'),
  rstrip: stripper('right'),
  removeprefix: method({ prefix: REQUIRED }, (self, args) => {
    const prefix = expectText(args.prefix);
    return self.startsWith(prefix) ? self.slice(prefix.length) : self;
  }),
  removesuffix: method({ suffix: REQUIRED }, (self, args) => {
    const suffix = expectText(args.suffix);
    return self.endsWith(suffix) ? self.slice(0, self.length - suffix.length) : self;
  }),
  replace: method({ old: REQUIRED, new: REQUIRED, count: -1n }, (self, args) =>
    replaceText(self, expectText(args.old), expectText(args.new), expectInteger(args.count)),
  ),
  join: method({ items: REQUIRED }, (self, { items }) => {
    const texts = iterate(items).map((item, index) => expectText(item, `sequence item ${index}`));
    return joinTexts(texts, self);
  }),
  center: padder(center),
  ljust: padder((text, width, fill) => text + padding(text, width, fill)),
  rjust: padder((text, width, fill) => padding(text, width, fill) + text),
  zfill: method({ width: REQUIRED }, (self, { width }) =>
    self.replace(/^[+-]?/, (sign) => sign + padding(self, expectInteger(width), '0')),
  ),
  expandtabs: method({ tabsize: 8n }, (self, { tabsize }) => expandTabs(self, expectInteger(tabsize))),
  format: braceFormat,
  format_map: method({ mapping: REQUIRED }, (self, { mapping }) => {
    if (!isMapping(mapping)) throw new PyError('TypeError', 'the argument must be a mapping');
    return braceFormat(self, [], mapping);
  }),
  maketrans: method({ from: REQUIRED, to: undefined, remove: '' }, (_, { from, to, remove }) =>
    translationTable(from, to, expectText(remove)),
  ),
  translate: method({ table: REQUIRED }, (self, { table }) => translate(self, table)),
};

function swapCase(letter: string): string {
  return letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase();
}

function stripper(side: 'left' | 'right' | 'both'): Method<string> {
  return method({ chars: null }, (self, { chars }) =>
    strip(self, chars === null ? undefined : expectText(chars), side),
  );
}

function padding(text: string, width: number, fill: string): string {
  return repeatText(fill, width - codePoints(text).length);
}

function padder(pad: (text: string, width: number, fill: string) => string): Method<string> {
  return method({ width: REQUIRED, fillchar: ' ' }, (self, { width, fillchar }) => {
    const fill = expectText(fillchar);
    if (codePoints(fill).length !== 1) throw new PyError('TypeError', 'the fill character must be one character long');
    return pad(self, expectInteger(width), fill);
  });
}

function expandTabs(text: string, size: number): string {
  let column = 0;
  return text.replace(/[^]/gu, (character) => {
    const width = character !== '\t' ? 1 : size > 0 ? size - (column % size) : 0;
    column = character === '\n' || character === '\r' ? 0 : column + width;
    return character === '\t' ? repeatText(' ', width) : character;
  });
}

function codeOf(character: Value): Value {
  return typeof character === 'string' ? BigInt(character.codePointAt(0) ?? -1) : character;
}

function translationTable(from: Value, to: Value | undefined, remove: string): Dict {
  if (from instanceof Map && to === undefined) return new Map(Array.from(from, ([key, text]) => [codeOf(key), text]));
  const sources = Array.from(expectText(from), codeOf);
  const targets = Array.from(expectText(to ?? null), codeOf);
  if (sources.length !== targets.length)
    throw new PyError('ValueError', 'the first two arguments must be equally long');
  const table: Dict = new Map(sources.map((source, index) => [source, targets[index]!]));
  for (const character of remove) table.set(codeOf(character), null);
  return table;
}

function translate(text: string, table: Value): string {
  if (!isMapping(table)) throw new PyError('TypeError', 'the table must be a mapping');
  return text.replace(/[^]/gu, (character) => {
    const target = table.get(codeOf(character));
    if (target === undefined) return character;
    return typeof target === 'bigint' ? characterOf(target) : expectText(target ?? '');
  });
}
