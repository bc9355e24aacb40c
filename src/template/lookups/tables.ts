import { expectText } from '../../values/callable.js';
import { decodeBytes } from '../../values/codecs.js';
import { parseCsv } from '../../values/csv.js';
import { DEFAULT_SECTION, interpolate, parseIni, sectionEntries } from '../../values/ini.js';
import { compilePythonRegex } from '../../values/regex.js';
import type { Value } from '../../values/value.js';
import { expectChoice, invalid } from '../filters/ansible/arguments.js';
import type { Lookup, PluginContext } from '../plugins.js';
import { booleanOption, defineInlineLookup, integerOption, readFile } from './define.js';

function readText(context: PluginContext, { file, encoding }: { file: Value; encoding: Value }): string {
  return decodeBytes(readFile(context, file), expectText(encoding)).replace(/^\ufeff/, '');
}

const csvfile = defineInlineLookup(
  { file: 'ansible.csv', encoding: 'utf-8', delimiter: 'TAB', keycol: 0n, col: 1n, default: null },
  (key, options, context) => {
    if (key === '') invalid('Search key is required but was not found: give it as the first term');
    const delimiter = expectText(options.delimiter).replace(/^(?:TAB|\\t)$/, '\t');
    const keyColumn = integerOption(options.keycol);
    const row = parseCsv(readText(context, options), { delimiter }).find((fields) => fields.at(keyColumn) === key);
    if (row) {
      const column = integerOption(options.col);
      return [row.at(column) ?? invalid(`the row of '${key}' has no column ${column}`)];
    }
    return options.default === null ? [] : [options.default].flat();
  },
);

const ini = defineInlineLookup(
  {
    file: 'ansible.ini',
    encoding: 'utf-8',
    type: 'ini',
    section: 'global',
    re: false,
    default: '',
    case_sensitive: false,
    allow_no_value: false,
    allow_none: false,
    interpolation: true,
  },
  (key, options, context) => {
    if (key === '') invalid('No key to lookup was provided as first term with in string inline options');
    const isProperties = expectChoice(options.type, ['ini', 'properties'], 'type') === 'properties';
    const section = isProperties ? DEFAULT_SECTION : expectText(options.section);
    const caseSensitive = booleanOption(options.case_sensitive);
    const file = parseIni(readText(context, options), {
      caseSensitive,
      allowNoValue: [options.allow_no_value, options.allow_none].some(booleanOption),
      source: expectText(options.file),
      firstSection: isProperties ? section : undefined,
    });
    if (!file.has(section)) invalid(`No section '${section}' in ${expectText(options.file)}`);

    const entries = sectionEntries(file, section);
    const valuesOf = (name: string): string[] => {
      const value = entries.get(name) ?? null;
      if (value === null) return [];
      return [booleanOption(options.interpolation) ? interpolate(value, entries) : value];
    };
    if (booleanOption(options.re))
      return [...entries.keys()].filter((name) => compilePythonRegex(key).match(name)).flatMap(valuesOf);
    const name = caseSensitive ? key : key.toLowerCase();
    return entries.has(name) ? valuesOf(name) : [options.default];
  },
  { valuesHoldBlanks: true },
);

export const tableLookups: Record<string, Lookup> = { csvfile, ini };
