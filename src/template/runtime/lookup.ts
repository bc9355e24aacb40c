import { InputError } from '../../core/errors.js';
import type { Keywords } from '../../values/callable.js';
import { isTruthy } from '../../values/compare.js';
import { PyError } from '../../values/errors.js';
import { pyRepr } from '../../values/text.js';
import { assertDefined, UndefinedError } from '../../values/undefined.js';
import type { Value } from '../../values/value.js';
import { blame, requirePlugin } from '../call-plugin.js';
import { sideEffect } from '../effects.js';
import { UndefinedVariableError } from '../errors.js';
import type { RenderContext } from './render.js';

/** Runs a lookup for its list of results; undefined if it failed and `errors` says to go on. */
export function runLookup(
  name: string,
  terms: readonly Value[],
  keywords: Keywords,
  context: RenderContext,
): Value[] | undefined {
  const lookup = requirePlugin('lookup', context.plugins.lookups, name);
  const options = new Map(keywords);
  for (const ownOption of ['wantlist', 'errors', 'allow_unsafe']) options.delete(ownOption);
  context.markLookup();
  // `first_found` passes over a name that is undefined.
  if (!name.endsWith('first_found')) terms.forEach(assertDefined);
  try {
    const run = (): Value[] => lookup.run(terms, options, context);
    return lookup.hasSideEffects ? sideEffect(run, keyOf(name, terms, options)) : run();
  } catch (error) {
    const policy = keywords.get('errors');
    if (!isForgivable(error) || (policy !== 'ignore' && policy !== 'warn')) throw blame(error, name);
    if (policy === 'warn') context.warn(`the lookup '${name}' failed: ${error.message}`);
    return undefined;
  }
}

/** `lookup()`: texts are joined with commas, and any other single result stands alone. */
export function callLookup(name: string, terms: readonly Value[], keywords: Keywords, context: RenderContext): Value {
  const results = runLookup(name, terms, keywords, context);
  if (isTruthy(keywords.get('wantlist') ?? false)) return results ?? [];
  if (results === undefined) return null;
  if (results.length === 1) return results[0]!;
  return results.length > 0 && results.every((result) => typeof result === 'string') ? results.join(',') : results;
}

function keyOf(name: string, terms: readonly Value[], options: Keywords): string | undefined {
  const isPlain = (value: Value): boolean => (Array.isArray(value) ? value.every(isPlain) : typeof value !== 'object');
  return isPlain([...terms, ...options.values()]) ? pyRepr([name, [...terms], new Map(options)]) : undefined;
}

function isForgivable(error: unknown): error is Error {
  if (error instanceof UndefinedError || error instanceof UndefinedVariableError) return false;
  return error instanceof PyError || error instanceof InputError;
}
