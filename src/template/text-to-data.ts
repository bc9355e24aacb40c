import { entriesOf } from '../values/collections.js';
import { parsePythonLiteral } from '../values/literal.js';
import { LazyDict, type Dict, type Value } from '../values/value.js';
import { ContainerMemo, mapContainer } from './containers.js';

const knownLiterals = new ContainerMemo();

export function looksLikeData(text: string): boolean {
  return text.startsWith('[') || text.startsWith('{') || text === 'True' || text === 'False';
}

/** Rendered text that spells a list, a dict or a boolean becomes that value. */
export function textToData(text: string): Value {
  return looksLikeData(text) ? (parsePythonLiteral(text, { jsonNames: true }) ?? text) : text;
}

/** The value with plain mappings in place of views such as `hostvars`, and whether it can be written as a literal. */
function expand(whole: Value): { data: Value; isLiteral: boolean } {
  let obstacles = 0;
  function convert(value: Value): Value {
    if (value instanceof LazyDict) return convert(new Map(entriesOf(value)));
    if (Array.isArray(value) || value instanceof Map) {
      if (knownLiterals.has(value)) return value;
      const converted = mapContainer(value, convert);
      if (obstacles === 0) knownLiterals.add(converted);
      return converted;
    }
    if (typeof value === 'number' ? !Number.isFinite(value) : typeof value === 'object' && value !== null) obstacles++;
    return value;
  }
  const data = convert(whole);
  return { data, isLiteral: obstacles === 0 };
}

export function withoutViews(value: Value): Value {
  return expand(value).data;
}

/** What printing a list or mapping and reading it back would give, without the text; undefined if it is no literal. */
export function containerToData(container: Value[] | Dict | LazyDict): Value | undefined {
  const { data, isLiteral } = expand(container);
  return isLiteral ? data : undefined;
}
