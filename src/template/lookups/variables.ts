import { isMapping, pyEquals } from '../../values/compare.js';
import { PyError } from '../../values/errors.js';
import { environmentVariable } from '../../values/paths.js';
import { compilePythonRegex, type PythonRegex } from '../../values/regex.js';
import { pyStr, typeName } from '../../values/text.js';
import { isStrictUndefined, Undefined } from '../../values/undefined.js';
import type { Value } from '../../values/value.js';
import { chooseFrom, expectChoice, expectDict, invalid } from '../filters/ansible/arguments.js';
import { flatten } from '../filters/ansible/lists.js';
import type { Lookup } from '../plugins.js';
import { defineLookup } from './define.js';
import { pluginSetting } from './plugin-settings.js';

const NAME_MATCHERS: Record<string, (name: string, pattern: string) => boolean> = {
  regex: (name, pattern) => compilePythonRegex(pattern).search(name) !== undefined,
  prefix: (name, pattern) => name.startsWith(pattern),
  suffix: (name, pattern) => name.endsWith(pattern),
};

function texts(terms: readonly Value[]): string[] {
  return terms.map((term) =>
    typeof term === 'string' ? term : invalid(`Invalid setting identifier, "${pyStr(term)}" is not a string`),
  );
}

function namePattern(pattern: string): PythonRegex {
  try {
    return compilePythonRegex(pattern);
  } catch (error) {
    if (!(error instanceof PyError)) throw error;
    return invalid(`Unable to use "${pattern}" as a pattern: ${error.message}`);
  }
}

export const variableLookups: Record<string, Lookup> = {
  vars: defineLookup({ default: null }, (terms, options, { templar }) =>
    texts(terms).map((name) => {
      const value = templar.variable(name);
      if (value !== undefined) return value;
      return options.default ?? new Undefined(`No variable found with this name: ${name}`).fail();
    }),
  ),
  varnames: defineLookup({}, (terms, _, { templar }) => {
    const names = [...new Set(templar.variableNames())];
    return texts(terms).flatMap((pattern) => names.filter((name) => namePattern(pattern).search(name)));
  }),
  env: defineLookup({ default: '' }, (terms, options) =>
    texts(terms).map((term) => {
      const value = environmentVariable(/\S+/.exec(term)?.[0] ?? '') ?? options.default ?? '';
      return isStrictUndefined(value) ? new Undefined(`The environment variable '${term}' is not set`).fail() : value;
    }),
  ),
  inventory_hostnames: defineLookup({}, (terms, _, { templar: { files } }) => [
    ...(files.matchHosts?.(texts(flatten(terms, 1, false)).join(',')) ?? invalid('there is no inventory here')),
  ]),
  config: defineLookup(
    { on_missing: 'error', plugin_type: null, plugin_name: null },
    (terms, options, context) => {
      const onMissing = expectChoice(options.on_missing, ['error', 'warn', 'skip'], 'on_missing');
      const { templar } = context;
      const plugin = [options.plugin_type, options.plugin_name].filter((part) => part !== null).map(pyStr);
      if (plugin.length === 1) invalid('Both plugin_type and plugin_name are required');
      return texts(terms).flatMap((name) => {
        const value =
          plugin.length > 0 ? pluginSetting(plugin[0]!, plugin[1]!, name, templar) : templar.files.setting?.(name);
        if (value !== undefined) return [value];
        const message = `Unable to find setting ${name}: it is unknown or not supported`;
        if (onMissing === 'warn') context.warn(message);
        return onMissing === 'error' ? invalid(message) : [];
      });
    },
    { unsupported: ['show_origin'] },
  ),
};

function mergeDeeply(base: Value, addition: Value, onConflict: () => void): Value {
  if (Array.isArray(base) && Array.isArray(addition)) return [...base, ...addition];
  if (!isMapping(base) || !isMapping(addition)) {
    if (!pyEquals(base, addition)) onConflict();
    return addition;
  }
  const merged = new Map(expectDict(base));
  for (const [key, value] of expectDict(addition)) {
    const existing = merged.get(key);
    merged.set(key, existing === undefined ? value : mergeDeeply(existing, value, onConflict));
  }
  return merged;
}

export const mergeVariables = defineLookup(
  { pattern_type: 'regex', initial_value: null, override: 'error' },
  (terms, options, context) => {
    const matches = chooseFrom(NAME_MATCHERS, options.pattern_type, 'pattern_type');
    const override = expectChoice(options.override, ['error', 'warn', 'ignore'], 'override');
    const add = (merged: Value, name: string): Value => {
      const value = context.templar.variable(name) ?? null;
      if (!Array.isArray(value) && !isMapping(value)) invalid(`${name} is neither a list nor a dictionary`);
      if (merged === null) return value;
      if (Array.isArray(merged) !== Array.isArray(value))
        invalid(`${name} cannot be merged into a ${typeName(merged)}`);
      return mergeDeeply(merged, value, () => {
        const message = `${name} overwrites a value of another variable`;
        if (override === 'error') invalid(message);
        if (override === 'warn') context.warn(message);
      });
    };
    const names = [...new Set(context.templar.variableNames())].sort();
    return texts(terms).map((pattern) =>
      names.filter((name) => matches(name, pattern)).reduce(add, options.initial_value),
    );
  },
  { unsupported: ['groups'] },
);
