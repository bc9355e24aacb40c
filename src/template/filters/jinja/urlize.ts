import { expectInteger } from '../../../values/callable.js';
import { iterate } from '../../../values/collections.js';
import { isTruthy } from '../../../values/compare.js';
import { pyStr } from '../../../values/text.js';
import { defineFilter } from '../../plugins.js';
import { escapeHtml } from './html.js';

const PREFIXED_HOST = String.raw`(?:https?://|www\.)(?:[\w%-]+\.)*(?:[a-z]{2,63}|xn--[\w%]{2,59})`;
const BARE_HOST = String.raw`(?:[\w%-]{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil)`;
const ADDRESS_HOST = String.raw`https?://(?:\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]+\])`;
const WEB_ADDRESS = new RegExp(
  String.raw`^(?:${PREFIXED_HOST}|${BARE_HOST}|${ADDRESS_HOST})(?::\d{1,5})?(?:[/?#].*)?$`,
  'i',
);
const MAIL_ADDRESS = /^(?:mailto:)?([^@:\s][^:\s]*@\w[\w.-]*\.\w+)$/;
const PUNCTUATED = /^((?:\(|&lt;)*)(.*?)((?:[).,]|&gt;)*)$/s;

export const urlize = defineFilter(
  { trim_url_limit: null, nofollow: false, target: null, rel: null, extra_schemes: null },
  (input, args) => {
    const relations = [...pyStr(args.rel ?? '').split(/\s+/), 'noopener', isTruthy(args.nofollow) ? 'nofollow' : ''];
    const rel = escapeHtml([...new Set(relations)].sort().join(' ').trim());
    const attributes = ` rel="${rel}"${isTruthy(args.target) ? ` target="${escapeHtml(pyStr(args.target))}"` : ''}`;
    const schemes = iterate(args.extra_schemes ?? []).map(pyStr);
    const limit = args.trim_url_limit === null ? Infinity : expectInteger(args.trim_url_limit);

    function link(word: string): string {
      if (WEB_ADDRESS.test(word)) {
        const label = word.length > limit ? `${word.slice(0, limit)}...` : word;
        return `<a href="${/^https?:\/\//.test(word) ? '' : 'https://'}${word}"${attributes}>${label}</a>`;
      }
      const mail = MAIL_ADDRESS.exec(word)?.[1];
      if (mail && !word.startsWith('www.')) return `<a href="mailto:${mail}">${mail}</a>`;
      const hasScheme = schemes.some((scheme) => word !== scheme && word.startsWith(scheme));
      return hasScheme ? `<a href="${word}"${attributes}>${word}</a>` : word;
    }

    return escapeHtml(pyStr(input)).replace(/\S+/g, (word) => {
      const [before, middle, after] = splitPunctuation(word);
      return before + link(middle) + after;
    });
  },
);

/** Punctuation around an address is no part of it, unless it closes a parenthesis that the address opens. */
function splitPunctuation(word: string): [string, string, string] {
  const [, before = '', middle = '', after = ''] = PUNCTUATED.exec(word)!;
  const unclosed = Math.max(0, middle.split('(').length - middle.split(')').length);
  const closing = new RegExp(`^(?:[^)]*\\)){0,${unclosed}}`).exec(after)![0];
  return [before, middle + closing, after.slice(closing.length)];
}
