import { PyError } from './errors.js';

export interface CsvDialect {
  readonly delimiter: string;
  readonly skipInitialSpace?: boolean;
  /** Whether stray or missing quotes are an error. */
  readonly strict?: boolean;
}

/** The rows that Python's `csv.reader` gives, without the empty ones. */
export function parseCsv(text: string, { delimiter, skipInitialSpace, strict }: CsvDialect): string[][] {
  if (delimiter.length !== 1) throw new PyError('TypeError', 'the delimiter must be one character');
  const separator = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const field = new RegExp(
    `${skipInitialSpace ? ' *' : ''}(?:"([^"]*(?:""[^"]*)*)("|$))?([^${separator}\\r\\n]*)(${separator}|[\\r\\n]+|$)`,
    'g',
  );
  const rows: string[][] = [];
  let row: string[] = [];
  for (const [, quoted, closingQuote, bare = '', end] of text.matchAll(field)) {
    if (strict && quoted !== undefined && (bare || !closingQuote)) {
      throw new PyError('ValueError', `row ${rows.length + 1} has a stray or missing quote`);
    }
    if (row.length === 0 && quoted === undefined && bare === '' && end !== delimiter) continue;
    row.push((quoted?.replaceAll('""', '"') ?? '') + bare);
    if (end === delimiter) continue;
    rows.push(row);
    row = [];
  }
  return rows;
}
