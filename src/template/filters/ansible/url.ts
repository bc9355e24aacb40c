import { unescape } from 'node:querystring';
import { expectText } from '../../../values/callable.js';
import { isTruthy } from '../../../values/compare.js';
import { toDict } from '../../../values/plain.js';
import { pyStr } from '../../../values/text.js';
import { defineFilter, type Filter } from '../../plugins.js';
import { invalid, simpleFilter } from './arguments.js';

export type UrlParts = Record<'scheme' | 'netloc' | 'path' | 'query' | 'fragment', string>;

/** Python's `urlsplit`, which cuts the text apart and, unlike the URL class, corrects nothing. */
export function splitUrl(url: string): UrlParts {
  const cleaned = url.trimStart().replace(/[\t\r\n]/g, '');
  const [, scheme = '', netloc = '', path = '', query = '', fragment = ''] =
    /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is.exec(cleaned) ?? [];
  return { scheme: scheme.toLowerCase(), netloc, path, query, fragment };
}

export const urlFilters: Record<string, Filter> = {
  urldecode: simpleFilter((input) =>
    expectText(input)
      .replaceAll('+', ' ')
      .replace(/(?:%[\da-f]{2})+/gi, (run) => unescape(run)),
  ),
  urlsplit: defineFilter({ query: '' }, (input, args) => {
    const { scheme, netloc, path, query, fragment } = splitUrl(expectText(input));
    const at = netloc.lastIndexOf('@');
    const [, username = null, password = null] =
      at === -1 ? [] : (/^([^:]*)(?::(.*))?$/s.exec(netloc.slice(0, at)) ?? []);
    const [, bracketed, bare, portText] =
      /^(?:\[([^\]]*)\]|([^:[\]]*))(?::(.*))?$/s.exec(netloc.slice(at + 1)) ?? invalid('Invalid IPv6 URL');
    if (portText && !(/^\d+$/.test(portText) && Number(portText) <= 65535))
      invalid(`'${portText}' is not a port number`);
    const hostname = (bracketed ?? bare)?.toLowerCase() || null;
    const port = portText ? BigInt(portText) : null;
    const parts = { fragment, hostname, netloc, password, path, port, query, scheme, username };
    if (!isTruthy(args.query)) return toDict(parts);
    const part = toDict(parts).get(args.query);
    if (part !== undefined) return part;
    return invalid(`unknown URL component: ${pyStr(args.query)}. Use one of ${Object.keys(parts).join(', ')}.`);
  }),
};
