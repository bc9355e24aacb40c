import { gzipSync } from 'node:zlib';
import { expectText } from '../../../../values/callable.js';
import { isTruthy } from '../../../../values/compare.js';
import { parseCsv } from '../../../../values/csv.js';
import { DEFAULT_SECTION, parseIni, sectionEntries } from '../../../../values/ini.js';
import { PyRandom } from '../../../../values/random.js';
import { pyStr } from '../../../../values/text.js';
import type { Dict, Value } from '../../../../values/value.js';
import { defineFilter, type Filter } from '../../../plugins.js';
import { chooseFrom, expectChoice, expectDict, expectList, invalid, simpleFilter } from '../arguments.js';

const CSV_DELIMITERS = { excel: ',', 'excel-tab': '\t', unix: ',' };

const fromCsv = defineFilter(
  { dialect: 'excel', fieldnames: null, delimiter: null, skipinitialspace: false, strict: false },
  (input, args) => {
    const rows = parseCsv(expectText(input).replace(/^\ufeff/, ''), {
      delimiter: expectText(args.delimiter ?? chooseFrom(CSV_DELIMITERS, args.dialect, 'dialect')),
      skipInitialSpace: isTruthy(args.skipinitialspace),
      strict: isTruthy(args.strict),
    });
    const names = expectList(args.fieldnames ?? rows.shift() ?? []);
    return rows.map((row) => {
      const record: Dict = new Map(names.map((name, index) => [name, row[index] ?? null]));
      return row.length > names.length ? record.set(null, row.slice(names.length)) : record;
    });
  },
);

function fromIni(input: Value): Dict {
  const ini = parseIni(expectText(input), { caseSensitive: true });
  const names = [...ini.keys()].filter((name) => name !== DEFAULT_SECTION);
  if (ini.get(DEFAULT_SECTION)?.size) names.push(DEFAULT_SECTION);
  return new Map(names.map((name) => [name, sectionEntries(ini, name)]));
}

function toIni(input: Value): string {
  const sections = [...expectDict(input)].sort(
    ([left], [right]) => Number(right === DEFAULT_SECTION) - Number(left === DEFAULT_SECTION),
  );
  if (sections.length === 0) invalid('an empty dictionary cannot be written as INI');
  const line = ([key, value]: [Value, Value]): string => `${pyStr(key)} = ${pyStr(value).replaceAll('\n', '\n\t')}\n`;
  return sections
    .map(([name, entries]) => `[${pyStr(name)}]\n${Array.from(expectDict(entries), line).join('')}`)
    .join('\n');
}

function randomMac(prefix: string, seed: Value): string {
  if (!/^[\da-f]{2}(?::[\da-f]{2}){0,4}$/i.test(prefix))
    invalid(`'${prefix}' is not the start of a MAC address, such as 52:54:00`);
  const smallest = 16n ** 9n;
  const tenDigits = (smallest + new PyRandom(seed).below(15n * smallest)).toString(16);
  return (prefix.toLowerCase() + tenDigits.replace(/../g, ':$&')).slice(0, 17);
}

/** The trailer of a gzip stream has the CRC, whether or not any work goes into compressing. */
const STORE_ONLY = { level: 0, memLevel: 1, windowBits: 9, chunkSize: 1024 };

export const formatFilters: Record<string, Filter> = {
  from_csv: fromCsv,
  from_ini: simpleFilter(fromIni),
  to_ini: simpleFilter(toIni),
  // A gzip stream ends with the CRC-32 and the length; zlib.crc32 is missing from early releases of Node 20.
  crc32: simpleFilter((input) => gzipSync(expectText(input), STORE_ONLY).subarray(-8).readUInt32LE().toString(16)),
  unicode_normalize: defineFilter({ form: 'NFC' }, (input, { form }) =>
    expectText(input).normalize(expectChoice(form, ['NFC', 'NFD', 'NFKC', 'NFKD'], 'form')),
  ),
  random_mac: defineFilter({ seed: null }, (input, { seed }) => randomMac(expectText(input), seed), { volatile: true }),
};
