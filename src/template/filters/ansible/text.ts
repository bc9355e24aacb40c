import { expectInteger, expectText, PyFunction } from '../../../values/callable.js';
import { repeatText } from '../../../values/limits.js';
import { quoteShellWord } from '../../../values/shell-words.js';
import { pyStr } from '../../../values/text.js';
import { getAttribute } from '../../access.js';
import { defineFilter, type Filter } from '../../plugins.js';
import { chooseFrom, simpleFilter, wrongType } from './arguments.js';

const COMMENT_STYLES: Record<string, readonly [beginning: string, decoration: string, end: string]> = {
  plain: ['', '# ', ''],
  erlang: ['', '% ', ''],
  c: ['', '// ', ''],
  cblock: ['/*', ' * ', ' */'],
  xml: ['<!--', ' - ', '-->'],
};

const comment = defineFilter(
  {
    style: 'plain',
    newline: '\n',
    beginning: undefined,
    decoration: undefined,
    end: undefined,
    prefix: undefined,
    prefix_count: 1n,
    postfix: undefined,
    postfix_count: 1n,
  },
  (input, args) => {
    const style = chooseFrom(COMMENT_STYLES, args.style, 'style');
    const newline = pyStr(args.newline);
    const beginning = pyStr(args.beginning ?? style[0]);
    const decoration = pyStr(args.decoration ?? style[1]);
    const end = pyStr(args.end ?? style[2]);
    const bare = decoration.trimEnd();
    const prefix = pyStr(args.prefix ?? bare);
    const body =
      decoration +
      expectText(input)
        .split(newline)
        .join(newline + decoration);
    return [
      beginning && beginning + newline,
      repeatText(prefix === '' || prefix === newline ? prefix : prefix + newline, expectInteger(args.prefix_count)),
      body.split(decoration + newline).join(bare + newline),
      repeatText(newline + pyStr(args.postfix ?? bare), expectInteger(args.postfix_count)),
      end && newline + end,
    ].join('');
  },
);

export const textFilters: Record<string, Filter> = {
  comment,
  quote: simpleFilter((input) => quoteShellWord(pyStr(input ?? ''))),
  split: {
    apply(input, args, keywords) {
      const method = getAttribute(input, 'split');
      return method instanceof PyFunction ? method.call(args, keywords) : wrongType(input, 'text');
    },
  },
};
