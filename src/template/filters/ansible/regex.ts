import { binder, expectInteger, expectText } from '../../../values/callable.js';
import { isTruthy } from '../../../values/compare.js';
import { compilePythonRegex, escapePythonRegex, type PythonRegex } from '../../../values/regex.js';
import { pyRepr, pyStr } from '../../../values/text.js';
import { tuple, type Value } from '../../../values/value.js';
import { defineFilter, REQUIRED, type Filter } from '../../plugins.js';
import { expectChoice, invalid } from './arguments.js';

export function regexOf(pattern: Value, flags: { readonly ignorecase: Value; readonly multiline: Value }): PythonRegex {
  const options = { ignoreCase: isTruthy(flags.ignorecase), multiline: isTruthy(flags.multiline) };
  return compilePythonRegex(expectText(pattern, 'the pattern'), options);
}

function groupKey(reference: Value): string | number {
  const [, name, number] = /^\\(?:g<(\S+)>|(\d+))/.exec(expectText(reference)) ?? [];
  if (number !== undefined) return Number(number);
  return name ?? invalid(`${pyRepr(reference)} is not a group reference such as '\\1' or '\\g<name>'`);
}

const bindSearchFlags = binder({ ignorecase: false, multiline: false });

export const regexFilters: Record<string, Filter> = {
  regex_replace: defineFilter(
    { pattern: '', replacement: '', ignorecase: false, multiline: false, count: 0n, mandatory_count: 0n },
    (input, args) => {
      const replacement = expectText(args.replacement, 'the replacement');
      const [text, count] = regexOf(args.pattern, args).subn(replacement, pyStr(input), expectInteger(args.count));
      const expected = expectInteger(args.mandatory_count);
      if (expected && expected !== count) {
        invalid(`${pyRepr(args.pattern)} should match ${expected} times, but matches ${count} times`);
      }
      return text;
    },
  ),
  regex_search: {
    apply(input, [pattern = null, ...references], keywords) {
      const keys = references.map(groupKey);
      const match = regexOf(pattern, bindSearchFlags([], keywords)).search(pyStr(input));
      if (!match) return null;
      return keys.length === 0 ? match.text : keys.map((key) => match.group(key));
    },
  },
  regex_findall: defineFilter({ regex: REQUIRED, multiline: false, ignorecase: false }, (input, args) =>
    regexOf(args.regex, args)
      .findall(pyStr(input))
      .map((found) => (Array.isArray(found) ? tuple(found) : found)),
  ),
  regex_escape: defineFilter({ re_type: 'python' }, (input, { re_type }) =>
    expectChoice(re_type, ['python', 'posix_basic'], 're_type') === 'python'
      ? escapePythonRegex(pyStr(input))
      : pyStr(input).replace(/[[\].^$*\\]/g, '\\$&'),
  ),
};
