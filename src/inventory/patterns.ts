import { InputError, messageOf } from '../core/errors.js';
import { nearestName } from '../core/nearest.js';
import { readTextFile } from '../core/text-file.js';
import { fnmatch } from '../values/fnmatch.js';
import { compilePythonRegex } from '../values/regex.js';
import { parseHostAddress } from './host-names.js';
import type { Inventory } from './inventory.js';

const SUBSCRIPT = /^(?<base>.+)\[(?:(?<index>-?\d+)|(?<first>\d+)[:-](?<last>\d*))\]$/;

/** Splits at commas or, in a pattern without any that is no address, at colons and blanks. */
export function splitPattern(pattern: string): string[] {
  const parts = pattern.includes(',')
    ? pattern.split(',')
    : parseHostAddress(pattern)
      ? [pattern]
      : (pattern.match(/(?:[^\s:[\]]|\[[^\]]*\])+/g) ?? []);
  return parts.map((part) => part.trim()).filter((part) => part !== '');
}

/** The terms of a `--limit`, with each `@FILE` replaced by the lines of that file. */
export function readLimit(limit: string): string[] {
  return splitPattern(limit).flatMap((term) =>
    term.startsWith('@') ? (readTextFile(term.slice(1)).match(/\S(?:.*\S)?/g) ?? []) : [term],
  );
}

/** Unions come first, then `&` intersections, then `!` exclusions, in whatever order they were written. */
export function matchHosts(inventory: Inventory, terms: readonly string[]): string[] {
  if (terms.length === 0) return [];
  const unions = terms.filter((term) => !/^[&!]/.test(term));
  let hosts = [...new Set((unions.length > 0 ? unions : ['all']).flatMap((term) => matchTerm(inventory, term)))];
  for (const term of terms.filter((each) => /^[&!]/.test(each))) {
    const named = new Set(matchWithSubscript(inventory, term.slice(1)));
    hosts = hosts.filter((host) => named.has(host) === term.startsWith('&'));
  }
  return hosts;
}

function matchTerm(inventory: Inventory, term: string): readonly string[] {
  return inventory.hasHost(term) ? [term] : matchWithSubscript(inventory, term);
}

function matchWithSubscript(inventory: Inventory, term: string): readonly string[] {
  const { base, index, first, last } = (term.startsWith('~') ? undefined : SUBSCRIPT.exec(term)?.groups) ?? {};
  const hosts = matchNames(inventory, base ?? term);
  if (first !== undefined) return hosts.slice(Number(first), last ? Number(last) + 1 : undefined);
  if (index === undefined || hosts.length === 0) return hosts;
  const host = hosts.at(Number(index));
  if (host !== undefined) return [host];
  throw new InputError(`No hosts matched the subscripted pattern '${term}'`, {
    fix: `Use an index from 0 to ${hosts.length - 1}.`,
  });
}

function matchNames(inventory: Inventory, term: string): readonly string[] {
  const matches = nameMatcher(term);
  const groups = matches ? inventory.groupNames().filter(matches) : [term].filter((name) => inventory.hasGroup(name));
  const hosts = groups.flatMap((group) => inventory.hostsOf(group));
  if (matches) hosts.push(...inventory.hostNames().filter(matches));
  const single = !matches && hosts.length === 0 ? inventory.host(term) : undefined;
  if (single) return [single.name];
  if (hosts.length === 0 && groups.length === 0) reportMismatch(inventory, term);
  return hosts;
}

/** Undefined for a plain name, which needs no search. */
function nameMatcher(term: string): ((name: string) => boolean) | undefined {
  if (!term.startsWith('~')) return /[*?[]/.test(term) ? (name) => fnmatch(name, term) : undefined;
  try {
    const regex = compilePythonRegex(term.slice(1));
    return (name) => regex.match(name) !== undefined;
  } catch (error) {
    throw new InputError(`Invalid host list pattern ${term}: ${messageOf(error)}`, {
      fix: 'Correct the regular expression.',
    });
  }
}

function reportMismatch(inventory: Inventory, term: string): void {
  const { hostPatternMismatch } = inventory.options.config;
  const message = `Could not match supplied host pattern, ignoring: ${term}`;
  if (hostPatternMismatch === 'warning') inventory.warn(message);
  if (hostPatternMismatch !== 'error') return;
  const nearest = nearestName(term, [...inventory.groupNames(), ...inventory.hostNames()]);
  throw new InputError(message, {
    fix: nearest ? `Did you mean ${nearest}?` : 'Name a host or group of the inventory.',
  });
}
