import { PyError } from '../../../values/errors.js';

const ESCAPES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};
const ENTITIES = new Map(
  Object.entries({
    amp: '&',
    lt: '<',
    gt: '>',
    quot: '"',
    apos: "'",
    nbsp: '\xa0',
    copy: '©',
    reg: '®',
    laquo: '«',
    raquo: '»',
    ndash: '–',
    mdash: '—',
    hellip: '…',
    euro: '€',
  }),
);

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => ESCAPES[character]!);
}

export function stripTags(html: string): string {
  const text = html.replace(/<!--[^]*?-->/g, '').replace(/<[^>]*>/g, '');
  return text
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/&(#\d+|#x[\da-f]+|\w+);/gi, decodeEntity);
}

function decodeEntity(entity: string, name: string): string {
  if (name.startsWith('#')) {
    const code = Number(`0${name.slice(1)}`);
    return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : '\ufffd';
  }
  const character = ENTITIES.get(name);
  if (character !== undefined) return character;
  throw new PyError('ValueError', `the entity ${entity} is not supported`, 'Replace it first with the replace filter.');
}
