import { PyBytes } from '../../../values/bytes.js';
import { expectInteger } from '../../../values/callable.js';
import { entriesOf, isIterable, iterate } from '../../../values/collections.js';
import { isMapping, isTruthy } from '../../../values/compare.js';
import { PyError } from '../../../values/errors.js';
import { dumpJson } from '../../../values/json.js';
import { pyRepr, pyStr, typeName } from '../../../values/text.js';
import { Undefined } from '../../../values/undefined.js';
import type { Value } from '../../../values/value.js';
import { defineFilter, type Filter } from '../../plugins.js';
import { escapeHtml, stripTags } from './html.js';
import { urlize } from './urlize.js';

const escape = defineFilter({}, (input) => escapeHtml(pyStr(input)));

export const webFilters: Readonly<Record<string, Filter>> = {
  escape,
  e: escape,
  forceescape: escape,
  safe: defineFilter({}, (input) => pyStr(input)),
  striptags: defineFilter({}, (input) => stripTags(pyStr(input))),
  urlize,

  tojson: defineFilter({ indent: null }, (input, { indent }) => {
    const json = dumpJson(
      input,
      indent === null ? { sortKeys: true } : { sortKeys: true, indent: expectInteger(indent) },
    );
    return json.replace(/[<>&']/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
  }),

  urlencode: defineFilter({}, (input) => {
    if (typeof input === 'string' || !isIterable(input)) return percentEncode(input).replaceAll('%2F', '/');
    const pairs = isMapping(input) ? entriesOf(input) : iterate(input).map(iterate);
    if (pairs.some((pair) => pair.length !== 2)) throw new PyError('ValueError', 'a list must hold pairs');
    return pairs.map((pair) => pair.map(percentEncode).join('=').replaceAll('%20', '+')).join('&');
  }),

  xmlattr: defineFilter({ autospace: true }, (input, { autospace }) => {
    if (!isMapping(input)) throw new PyError('TypeError', `needs a dict, not ${typeName(input)}`);
    const given = entriesOf(input).filter(([, value]) => value !== null && !(value instanceof Undefined));
    const text = given.map(([name, value]) => `${attributeName(name)}="${escapeHtml(pyStr(value))}"`).join(' ');
    return text !== '' && isTruthy(autospace) ? ` ${text}` : text;
  }),
};

function percentEncode(value: Value): string {
  const bytes = value instanceof PyBytes ? value.bytes : Buffer.from(pyStr(value));
  return bytes
    .toString('latin1')
    .replace(/[^\w.~-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);
}

function attributeName(name: Value): string {
  if (/[\s/>=]/.test(pyStr(name))) throw new PyError('ValueError', `invalid character in the name ${pyRepr(name)}`);
  return escapeHtml(pyStr(name));
}
