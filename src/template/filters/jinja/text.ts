import { expectInteger, expectText } from '../../../values/callable.js';
import { codePoints } from '../../../values/collections.js';
import { isTruthy } from '../../../values/compare.js';
import { PyError } from '../../../values/errors.js';
import { repeatText } from '../../../values/limits.js';
import { percentFormat } from '../../../values/percent-format.js';
import { capitalize, center, joinTexts, replaceText, sliceText, splitLines, strip } from '../../../values/strings.js';
import { pyStr } from '../../../values/text.js';
import { assertDefined } from '../../../values/undefined.js';
import { tuple } from '../../../values/value.js';
import { defineFilter, REQUIRED, type Filter } from '../../plugins.js';
import { prettyPrint } from './pretty-print.js';
import { wrapLine } from './word-wrap.js';

export const textFilters: Readonly<Record<string, Filter>> = {
  string: defineFilter({}, (input) => {
    assertDefined(input);
    return pyStr(input);
  }),
  lower: defineFilter({}, (input) => pyStr(input).toLowerCase()),
  upper: defineFilter({}, (input) => pyStr(input).toUpperCase()),
  capitalize: defineFilter({}, (input) => capitalize(pyStr(input))),
  title: defineFilter({}, (input) => pyStr(input).replace(/[^-\s({[<]+/g, capitalize)),
  center: defineFilter({ width: 80n }, (input, { width }) => center(pyStr(input), expectInteger(width))),
  trim: defineFilter({ chars: null }, (input, { chars }) =>
    strip(pyStr(input), chars === null ? undefined : expectText(chars)),
  ),
  replace: defineFilter({ old: REQUIRED, new: REQUIRED, count: null }, (input, args) =>
    replaceText(pyStr(input), pyStr(args.old), pyStr(args.new), expectInteger(args.count ?? -1n)),
  ),
  wordcount: defineFilter({}, (input) => BigInt(pyStr(input).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0)),
  pprint: defineFilter({}, prettyPrint),

  format: {
    apply(input, args, keywords) {
      if (args.length > 0 && keywords.size > 0) {
        throw new PyError('TypeError', "can't handle positional and keyword arguments at the same time");
      }
      return percentFormat(pyStr(input), keywords.size > 0 ? new Map(keywords) : tuple(args));
    },
  },

  indent: defineFilter({ width: 4n, first: false, blank: false }, (input, { width, first, blank }) => {
    const margin = typeof width === 'string' ? width : repeatText(' ', expectInteger(width));
    const isIndented = (line: string, index: number): boolean =>
      index === 0 ? isTruthy(first) : line !== '' || isTruthy(blank);
    const lines = splitLines(`${expectText(input, 'the input')}\n`);
    return joinTexts(
      lines.map((line, index) => (isIndented(line, index) ? margin + line : line)),
      '\n',
    );
  }),

  truncate: defineFilter({ length: 255n, killwords: false, end: '...', leeway: null }, (input, args) => {
    const points = codePoints(expectText(input, 'the input'));
    const end = expectText(args.end, 'end');
    const length = expectInteger(args.length);
    const room = length - codePoints(end).length;
    if (room < 0) throw new PyError('ValueError', 'the length is less than that of the ending');
    if (points.length <= length + expectInteger(args.leeway ?? 5n)) return input;
    const kept = sliceText(points, 0, room);
    return (isTruthy(args.killwords) || !kept.includes(' ') ? kept : kept.slice(0, kept.lastIndexOf(' '))) + end;
  }),

  wordwrap: defineFilter(
    { width: 79n, break_long_words: true, wrapstring: null, break_on_hyphens: true },
    (input, args) => {
      const separator = expectText(args.wrapstring ?? '\n', 'wrapstring');
      const options = {
        width: expectInteger(args.width),
        breaksLongWords: isTruthy(args.break_long_words),
        breaksOnHyphens: isTruthy(args.break_on_hyphens),
      };
      const paragraphs = splitLines(expectText(input, 'the input'));
      return paragraphs.map((paragraph) => wrapLine(paragraph, options).join(separator)).join(separator);
    },
  ),
};
