import { expectText } from '../../values/callable.js';
import { iterate } from '../../values/collections.js';
import { isMapping, isTruthy } from '../../values/compare.js';
import { checkLimit } from '../../values/limits.js';
import { parsePythonInt } from '../../values/numbers.js';
import { percentFormat } from '../../values/percent-format.js';
import { PyRandom } from '../../values/random.js';
import { pyRepr, pyStr } from '../../values/text.js';
import { tuple, type Dict, type Value } from '../../values/value.js';
import { noteVariation } from '../effects.js';
import { asList, expectDict, invalid, invalidVerbatim, wrongType } from '../filters/ansible/arguments.js';
import { dictToItems, elementsOf, sublistOf } from '../filters/ansible/dicts.js';
import { flatten, product, zip } from '../filters/ansible/lists.js';
import type { Lookup } from '../plugins.js';
import type { Typing } from '../templar.js';
import { booleanOption, defineInlineLookup, defineLookup, integerOption } from './define.js';

const SEQUENCE_SHORTHAND = /^(?:(0x[\da-f]+|\d+)-)?(0x[\da-f]+|\d+)(?:\/(0x[\da-f]+|\d+))?(?::(.+))?$/i;

function listLookup(arrange: (terms: readonly Value[], typing: Typing) => Value[]): Lookup {
  return defineLookup({}, (terms, _, { typing }) => arrange(terms, typing));
}

/** Under native typing, a text stands for its characters. */
function someLists(lookup: string, terms: readonly Value[], typing?: Typing): Value[][] {
  const isSpread = (term: Value): boolean => isMapping(term) || (typing === 'native' && typeof term === 'string');
  return terms.length > 0
    ? terms.map((term) => (isSpread(term) ? [...iterate(term)] : asList(term)))
    : invalidVerbatim(`with_${lookup} requires at least one element in each list`);
}

function notASequence(text: Value): never {
  return invalidVerbatim(`Invalid type for a sequence: ${pyRepr(text)}. Its start, end and stride are whole numbers.`);
}

const sequence = defineInlineLookup(
  { start: 1n, end: null, count: null, stride: 1n, format: '%d' },
  (shorthand, options) => {
    const [, ...short] = SEQUENCE_SHORTHAND.exec(shorthand) ?? (shorthand ? notASequence(shorthand) : []);
    const bound = (index: number, option: Value): number =>
      short[index] ? Number(short[index]) : Number(parsePythonInt(pyStr(option)) ?? notASequence(option));
    const [start, stride] = [bound(0, options.start), bound(2, options.stride)];
    const hasEnd = shorthand !== '' || options.end !== null;
    if (hasEnd === (options.count !== null))
      invalidVerbatim(`${hasEnd ? "can't specify both count and" : 'must specify count or'} end in with_sequence`);
    if (stride === 0) return [];

    const count = hasEnd ? undefined : integerOption(options.count);
    if (count === 0) return [];
    // As in Ansible, a count with a negative stride runs past the count.
    const end = count === undefined ? bound(1, options.end) : start + count * stride - 1;
    const steps = (end - start) / stride;
    if (steps < 0)
      invalidVerbatim(
        `to count ${stride > 0 ? 'backwards make stride negative' : "forward don't make stride negative"}`,
      );
    checkLimit('items in a list', steps);
    const format = short[3] ?? expectText(options.format);
    if (!format.includes('%')) invalidVerbatim(`bad formatting string: ${format}`);
    return Array.from({ length: Math.floor(steps) + 1 }, (_, index) =>
      percentFormat(format, BigInt(start + index * stride)),
    );
  },
  { refuseOptions: (names) => invalidVerbatim(`unrecognized arguments to with_sequence: ${pyRepr(names)}`) },
);

function without(element: Dict, [key = '', ...deeper]: readonly string[]): Dict {
  const copy = new Map(element);
  if (deeper.length > 0) return copy.set(key, without(expectDict(element.get(key) ?? null), deeper));
  copy.delete(key);
  return copy;
}

function subelements(terms: readonly Value[]): Value[] {
  const [elements = null, key, flags = new Map<Value, Value>()] = terms;
  if (key === undefined || terms.length > 3) invalid('the lookup expects a list of two or three items');
  if (!(Array.isArray(elements) || isMapping(elements)) || typeof key !== 'string')
    invalid('the lookup expects a dictionary or a list, and a key: first a dict or a list, second a string');
  if (!isMapping(flags)) invalid('the optional third item must be a dict, such as {skip_missing: true}');
  const path = key.split('.');
  const skipMissing = booleanOption(flags.get('skip_missing') ?? false);
  const isSkipped = (result: Value): boolean => isMapping(result) && isTruthy(result.get('skipped') ?? false);
  if (isSkipped(elements)) return [];
  return elementsOf(elements).flatMap((element) => {
    const items = isSkipped(element) ? [] : sublistOf(element, path, skipMissing);
    const rest = items.length > 0 ? without(expectDict(element), path) : null;
    return items.map((item) => tuple([rest, item]));
  });
}

/** The words None and null end the list that holds them. */
function flattened(terms: readonly Value[]): Value[] {
  const end = terms.findIndex((term) => term === 'None' || term === 'null');
  return (end === -1 ? terms : terms.slice(0, end)).flatMap((term) => (Array.isArray(term) ? flattened(term) : [term]));
}

export const loopLookups: Record<string, Lookup> = {
  list: listLookup((terms) => [...terms]),
  items: listLookup((terms) => flatten(terms, 1, false)),
  indexed_items: listLookup((terms) => flatten(terms, 1, false).map((item, index) => tuple([BigInt(index), item]))),
  dict: listLookup((terms) =>
    terms.flatMap((term) =>
      isMapping(term) ? dictToItems(term) : wrongType(term, 'a dictionary (with_dict expects a dict)'),
    ),
  ),
  together: listLookup((terms, typing) =>
    zip(someLists('together', terms, typing), Math.max).map((row) => flatten(row, 1, false)),
  ),
  // Each further list opens one more level of the items before it.
  nested: listLookup((terms, typing) =>
    someLists('nested', terms, typing)
      .reduce((rows, list) => product([rows, list]).map((row) => flatten(row, 1, false)))
      .map((row) => flatten([asList(row)], 2, false)),
  ),
  subelements: listLookup(subelements),
  random_choice: listLookup((terms) => {
    noteVariation();
    return terms.length === 0 ? [] : [new PyRandom().choice(terms)];
  }),
  sequence,
};

export const communityLoopLookups: Record<string, Lookup> = {
  cartesian: listLookup((terms) => product(someLists('cartesian', terms)).map((row) => flatten(row, 1, false))),
  flattened: listLookup(flattened),
};
