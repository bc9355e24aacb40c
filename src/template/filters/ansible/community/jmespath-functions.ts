import { contains, lengthOf, updateDict } from '../../../../values/collections.js';
import { isMapping, pyCompare } from '../../../../values/compare.js';
import { dumpJson } from '../../../../values/json.js';
import { operate } from '../../../../values/arithmetic.js';
import { absolute, parsePythonFloat, parsePythonInt, truncate } from '../../../../values/numbers.js';
import type { Value } from '../../../../values/value.js';
import { expectDict, invalid } from '../arguments.js';

/** A value, or for `&expression` the function that evaluates it. */
export type Argument = Value | ((item: Value) => Value);
type Key = (item: Value) => Value;

export function jsonType(value: Value): string {
  if (value === null) return 'null';
  if (typeof value === 'bigint' || typeof value === 'number') return 'number';
  if (typeof value === 'boolean') return 'boolean';
  if (Array.isArray(value)) return 'array';
  return isMapping(value) ? 'object' : 'string';
}

function value(argument: Argument | undefined, ...types: string[]): Value {
  if (argument === undefined || typeof argument === 'function') invalid('a function lacks a value among its arguments');
  const type = jsonType(argument);
  return types.length === 0 || types.includes(type)
    ? argument
    : invalid(`a function expected ${types.join(' or ')}, not ${type}`);
}

const text = (argument?: Argument): string => value(argument, 'string') as string;
const number = (argument?: Argument): bigint | number => value(argument, 'number') as bigint | number;
const array = (argument?: Argument): Value[] => value(argument, 'array') as Value[];
const key = (argument?: Argument): Key =>
  typeof argument === 'function' ? argument : invalid('a function expected &expression');
const identity: Key = (item) => item;

function sorted(list: Argument | undefined, keyOf: Key, direction: 1 | -1 = 1): Value[] {
  const keyed = array(list).map((item) => ({ item, rank: value(keyOf(item), 'number', 'string') }));
  return keyed.sort((left, right) => direction * pyCompare(left.rank, right.rank)).map(({ item }) => item);
}

function sum(list?: Argument): Value {
  return array(list).reduce<Value>((total, item) => operate('+', total, number(item)), 0n);
}

function rounded(argument: Argument | undefined, round: (real: number) => number): bigint {
  const amount = number(argument);
  return typeof amount === 'bigint' ? amount : truncate(round(amount));
}

function toNumber(subject: Value): Value {
  if (typeof subject === 'string') return parsePythonInt(subject) ?? parsePythonFloat(subject) ?? null;
  return jsonType(subject) === 'number' ? subject : null;
}

/** A function's `length` is the number of arguments that it takes, or 0 for any number. */
export const JMESPATH_FUNCTIONS = new Map(
  Object.entries<(...args: Argument[]) => Value>({
    abs: (subject) => (typeof subject === 'bigint' ? absolute(subject) : Math.abs(Number(number(subject)))),
    avg: (list) => (array(list).length === 0 ? null : operate('/', sum(list), BigInt(array(list).length))),
    ceil: (subject) => rounded(subject, Math.ceil),
    contains: (subject, item) => contains(value(subject, 'array', 'string'), value(item)),
    ends_with: (subject, suffix) => text(subject).endsWith(text(suffix)),
    floor: (subject) => rounded(subject, Math.floor),
    join: (glue, list) => array(list).map(text).join(text(glue)),
    keys: (subject) => [...expectDict(value(subject)).keys()],
    length: (subject) => BigInt(lengthOf(value(subject, 'string', 'array', 'object'))),
    map: (expression, list) => array(list).map(key(expression)),
    max: (list) => sorted(list, identity, -1)[0] ?? null,
    max_by: (list, expression) => sorted(list, key(expression), -1)[0] ?? null,
    merge: (...objects) => objects.map((object) => value(object, 'object')).reduce(updateDict, new Map()),
    min: (list) => sorted(list, identity)[0] ?? null,
    min_by: (list, expression) => sorted(list, key(expression))[0] ?? null,
    not_null: (...candidates) => value(candidates.find((candidate) => candidate !== null) ?? null),
    reverse: (subject) =>
      typeof subject === 'string' ? Array.from(subject).reverse().join('') : array(subject).toReversed(),
    sort: (list) => sorted(list, identity),
    sort_by: (list, expression) => sorted(list, key(expression)),
    starts_with: (subject, prefix) => text(subject).startsWith(text(prefix)),
    sum,
    to_array: (subject) => (Array.isArray(subject) ? subject : [value(subject)]),
    to_number: (subject) => toNumber(value(subject)),
    to_string: (subject) =>
      typeof subject === 'string' ? subject : dumpJson(value(subject), { separators: [',', ':'] }),
    type: (subject) => jsonType(value(subject)),
    values: (subject) => [...expectDict(value(subject)).values()],
  }),
);
