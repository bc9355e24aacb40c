import { parseBoolean } from '../../../values/boolean.js';
import { expectText } from '../../../values/callable.js';
import { contains, equalityKey, iterate } from '../../../values/collections.js';
import { isTruthy } from '../../../values/compare.js';
import { pyStr } from '../../../values/text.js';
import { VaultString, type Value } from '../../../values/value.js';
import { compareVersions, VERSION_SCHEMES } from '../../../values/versions.js';
import { chooseFrom, expectChoice, invalid } from '../../filters/ansible/arguments.js';
import { regexOf } from '../../filters/ansible/regex.js';
import { splitUrl } from '../../filters/ansible/url.js';
import { defineTest, REQUIRED, type Test } from '../../plugins.js';

/** The results of a comparison that satisfy each operator. */
const OPERATORS: Record<string, readonly number[]> = {
  '==': [0],
  '=': [0],
  eq: [0],
  '<': [-1],
  lt: [-1],
  '<=': [-1, 0],
  le: [-1, 0],
  '>': [1],
  gt: [1],
  '>=': [0, 1],
  ge: [0, 1],
  '!=': [-1, 1],
  '<>': [-1, 1],
  ne: [-1, 1],
};

const version = defineTest({ version: REQUIRED, operator: 'eq', strict: null, version_type: null }, (input, args) => {
  if (args.strict !== null && args.version_type !== null) invalid("Cannot specify both 'strict' and 'version_type'");
  if (!isTruthy(input)) invalid('the version value cannot be empty');
  if (!isTruthy(args.version)) invalid('the version to compare against cannot be empty');
  const scheme = expectChoice(
    args.version_type ?? (isTruthy(args.strict) ? 'strict' : 'loose'),
    VERSION_SCHEMES,
    'version_type',
  );
  const order = Math.sign(compareVersions(pyStr(input), pyStr(args.version), scheme));
  return chooseFrom(OPERATORS, args.operator, 'the operator').includes(order);
});

function isSubset(inner: Value, outer: Value): boolean {
  const members = new Set(iterate(outer).map(equalityKey));
  return iterate(inner).every((item) => members.has(equalityKey(item)));
}

function truthy(value: Value, convertBool: Value): boolean {
  return (isTruthy(convertBool) ? parseBoolean(value) : undefined) ?? isTruthy(value);
}

function hasScheme(uri: Value, schemes: Value): boolean {
  const { scheme } = splitUrl(expectText(uri));
  return !isTruthy(schemes) || contains(schemes, scheme);
}

const PATTERN = { pattern: '', ignorecase: false, multiline: false };
const subset = defineTest({ b: REQUIRED }, (input, { b }) => isSubset(input, b));
const superset = defineTest({ b: REQUIRED }, (input, { b }) => isSubset(b, input));
const nan = defineTest({}, (input) => Number.isNaN(input));

export const generalTests: Record<string, Test> = {
  version,
  version_compare: version,
  match: defineTest(PATTERN, (input, args) => regexOf(args.pattern, args).match(pyStr(input)) !== undefined),
  search: defineTest(PATTERN, (input, args) => regexOf(args.pattern, args).search(pyStr(input)) !== undefined),
  regex: defineTest({ ...PATTERN, match_type: 'search' }, (input, args) => {
    const method = expectChoice(args.match_type, ['search', 'match', 'fullmatch'], 'match_type');
    return regexOf(args.pattern, args)[method](pyStr(input)) !== undefined;
  }),
  subset,
  issubset: subset,
  superset,
  issuperset: superset,
  contains: defineTest({ value: REQUIRED }, (input, { value }) => contains(input, value)),
  any: defineTest({}, (input) => iterate(input).some(isTruthy)),
  all: defineTest({}, (input) => iterate(input).every(isTruthy)),
  nan,
  isnan: nan,
  truthy: defineTest({ convert_bool: false }, (input, { convert_bool }) => truthy(input, convert_bool)),
  falsy: defineTest({ convert_bool: false }, (input, { convert_bool }) => !truthy(input, convert_bool)),
  vault_encrypted: defineTest({}, (input) => input instanceof VaultString),
  uri: defineTest({ schemes: null }, (input, { schemes }) => hasScheme(input, schemes)),
  urn: defineTest({}, (input) => hasScheme(input, ['urn'])),
  url: defineTest({ schemes: null }, (input, { schemes }) => {
    const { scheme, netloc } = splitUrl(expectText(input));
    return hasScheme(input, schemes) && (netloc !== '' || scheme === 'file');
  }),
};
