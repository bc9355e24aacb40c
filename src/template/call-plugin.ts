import { PyError } from '../values/errors.js';
import { isStrictUndefined, UndefinedError, type Undefined } from '../values/undefined.js';
import type { Value } from '../values/value.js';
import { suggestName } from './access.js';
import { noteVariation } from './effects.js';
import { MissingPluginError, undefinedFrom } from './errors.js';
import { findPlugin, type Keywords, type Plugin, type PluginContext, type PluginTable } from './plugins.js';

const TEXT_FILTER = /^(?:ansible\.(?:builtin|legacy)\.)?(?:string|to_json|to_nice_json|to_yaml|to_nice_yaml)$/;

export function requirePlugin<P>(kind: string, plugins: PluginTable<P>, name: string): P {
  const plugin = findPlugin(plugins, name);
  if (plugin) return plugin;
  const fullName = Array.from(plugins.keys()).find((known) => known.endsWith(`.${name}`));
  const suggestion = fullName ? `Write '${fullName}'.` : suggestName(name, plugins.keys());
  throw new MissingPluginError(kind, name, suggestion, plugins.adviceFor?.(name));
}

/** Whether a filter's result stays text even if it looks like data. */
export function isTextFilter(name: string): boolean {
  return TEXT_FILTER.test(name);
}

export function callFilter(
  name: string,
  input: Value,
  args: readonly Value[],
  keywords: Keywords,
  context: PluginContext,
): Value {
  const result = call(name, requirePlugin('filter', context.plugins.filters, name), input, args, keywords, context);
  return typeof result === 'string' && isTextFilter(name) ? context.keepAsText(result) : result;
}

export function callTest(
  name: string,
  input: Value,
  args: readonly Value[],
  keywords: Keywords,
  context: PluginContext,
): boolean | Undefined {
  return call(name, requirePlugin('test', context.plugins.tests, name), input, args, keywords, context);
}

/** Says in an error's message which filter, test or function raised it. */
export function blame(error: unknown, name: string): unknown {
  const isUnattributed =
    error instanceof PyError && !(error instanceof UndefinedError) && !error.position && !error.isVerbatim;
  if (isUnattributed && !error.message.startsWith(name)) error.message = `${name}: ${error.message}`;
  return error;
}

function call<Result>(
  name: string,
  plugin: Plugin<Result>,
  input: Value,
  args: readonly Value[],
  keywords: Keywords,
  context: PluginContext,
): Result | Undefined {
  const { acceptsUndefined } = plugin;
  // Under native typing, a `default` further on still catches what is undefined.
  const isNative = context.typing === 'native';
  if (isStrictUndefined(input) && (isNative ? acceptsUndefined !== true : !acceptsUndefined))
    return isNative ? input : input.fail();
  if (plugin.volatile) context.markVolatile?.();
  if (plugin.volatile === true) noteVariation();
  try {
    return plugin.apply(input, args, keywords, context);
  } catch (error) {
    if (isNative) return undefinedFrom(blame(error, name));
    throw blame(error, name);
  }
}
