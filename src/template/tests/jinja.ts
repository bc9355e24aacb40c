import { operate } from '../../values/arithmetic.js';
import { PyFunction } from '../../values/callable.js';
import { contains, isIterable } from '../../values/collections.js';
import { isMapping, isNumeric, pyCompare, pyEquals } from '../../values/compare.js';
import { isLowerCase, isUpperCase } from '../../values/strings.js';
import { pyStr } from '../../values/text.js';
import { isStrictUndefined, Undefined } from '../../values/undefined.js';
import type { Value } from '../../values/value.js';
import { defineTest, findPlugin, REQUIRED, type Test } from '../plugins.js';

const ANY_INPUT = { acceptsUndefined: 'unless-native' } as const;

/** A question about a value's type, which may be asked of an undefined one too. */
function typeTest(holds: (value: Value) => boolean): Test {
  return defineTest({}, holds, ANY_INPUT);
}

function comparison(names: readonly string[], holds: (left: Value, right: Value) => boolean): Record<string, Test> {
  const test = defineTest({ other: REQUIRED }, (input, { other }) => holds(input, other));
  return Object.fromEntries(names.map((name) => [name, test]));
}

export const jinjaTests: Readonly<Record<string, Test>> = {
  defined: defineTest({}, (value) => !(value instanceof Undefined), { acceptsUndefined: true }),
  undefined: defineTest({}, (value) => value instanceof Undefined, { acceptsUndefined: true }),
  none: typeTest((value) => value === null),
  boolean: typeTest((value) => typeof value === 'boolean'),
  true: typeTest((value) => value === true),
  false: typeTest((value) => value === false),
  integer: typeTest((value) => typeof value === 'bigint'),
  float: typeTest((value) => typeof value === 'number'),
  number: typeTest(isNumeric),
  string: typeTest((value) => typeof value === 'string'),
  mapping: typeTest(isMapping),
  sequence: typeTest((value) => !isStrictUndefined(value) && isIterable(value)),
  callable: typeTest((value) => value instanceof PyFunction || value instanceof Undefined),
  // The compiler answers for the expressions that do give markup.
  escaped: typeTest(() => false),
  iterable: defineTest({}, isIterable),
  lower: defineTest({}, (input) => isLowerCase(pyStr(input))),
  upper: defineTest({}, (input) => isUpperCase(pyStr(input))),
  odd: defineTest({}, (input) => pyEquals(operate('%', input, 2n), 1n)),
  even: defineTest({}, (input) => pyEquals(operate('%', input, 2n), 0n)),
  divisibleby: defineTest({ num: REQUIRED }, (input, { num }) => pyEquals(operate('%', input, num), 0n)),
  sameas: defineTest({ other: REQUIRED }, (input, { other }) => input === other, ANY_INPUT),
  in: defineTest({ seq: REQUIRED }, (input, { seq }) => contains(seq, input), ANY_INPUT),
  filter: defineTest({}, (name, _, { plugins }) => findPlugin(plugins.filters, pyStr(name)) !== undefined),
  test: defineTest({}, (name, _, { plugins }) => findPlugin(plugins.tests, pyStr(name)) !== undefined),
  ...comparison(['==', 'eq', 'equalto'], pyEquals),
  ...comparison(['!=', 'ne'], (left, right) => !pyEquals(left, right)),
  ...comparison(['<', 'lt', 'lessthan'], (left, right) => pyCompare(left, right, '<') < 0),
  ...comparison(['<=', 'le'], (left, right) => pyCompare(left, right, '<=') <= 0),
  ...comparison(['>', 'gt', 'greaterthan'], (left, right) => pyCompare(left, right, '>') > 0),
  ...comparison(['>=', 'ge'], (left, right) => pyCompare(left, right, '>=') >= 0),
};
