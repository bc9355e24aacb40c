import { randomUUID } from 'node:crypto';
import { dumpJson } from '../values/json.js';
import { isDict, TemplateString, trustedText, VaultString, type Value } from '../values/value.js';
import { dumpYaml } from '../values/yaml-dump.js';

type Mark = (tag: 'vault' | 'unsafe', text: string) => Value;

/** Vault values stay encrypted, and `!unsafe` text stays inert when the output is read again. */
export function listingAsJson(listing: Value): string {
  const marked = markTagged(listing, (tag, text) => new Map([[`__ansible_${tag}`, text]]), keyAsJson);
  return `${dumpJson(marked, { indent: 4, sortKeys: true, ensureAscii: false })}\n`;
}

/** As `listingAsJson`. The YAML writer knows no tags, so each tagged value passes through it as a placeholder. */
export function listingAsYaml(listing: Value): string {
  const placeholder = `tagged-${randomUUID()}-`;
  const tagged: ((margin: string) => string)[] = [];
  const marked = markTagged(listing, (tag, text) => {
    const count = tagged.push((margin) =>
      tag === 'vault' ? `!vault |\n${text.trimEnd().replace(/^/gm, margin)}` : `!unsafe ${JSON.stringify(text)}`,
    );
    return `${placeholder}${count - 1}`;
  });
  return dumpYaml(marked).replace(
    new RegExp(`^([ -]*)(.*)${placeholder}(\\d+)$`, 'gm'),
    (_line, lead: string, key: string, index: string) =>
      lead + key + tagged[Number(index)]!(' '.repeat(lead.length + 2)),
  );
}

/** Keys of mixed types have no order until they are text. */
function keyAsJson(key: Value): string {
  return typeof key === 'string' ? key : dumpJson(key).replaceAll('"', '');
}

function markTagged(value: Value, mark: Mark, convertKey = (key: Value): Value => key): Value {
  if (value instanceof VaultString) return mark('vault', value.ciphertext);
  if (value instanceof TemplateString) return value.source;
  if (typeof value === 'string') return trustedText(value) === value ? value : mark('unsafe', value);
  if (Array.isArray(value)) return value.map((item) => markTagged(item, mark, convertKey));
  if (!isDict(value)) return value;
  return new Map(Array.from(value, ([key, item]) => [convertKey(key), markTagged(item, mark, convertKey)]));
}
