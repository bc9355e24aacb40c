import { PyError } from './errors.js';

export const DEFAULT_SECTION = 'DEFAULT';
const MAX_INTERPOLATION_DEPTH = 10;

/** A key without a value holds null. */
export type IniSection = Map<string, string | null>;
export type IniFile = Map<string, IniSection>;

export interface IniOptions {
  /** Otherwise keys are made lower case. */
  readonly caseSensitive?: boolean;
  readonly allowNoValue?: boolean;
  /** The section of the keys before any header. */
  readonly firstSection?: string | undefined;
  /** Named in errors. */
  readonly source?: string;
}

/** Reads as Python's `configparser` does. */
export function parseIni(text: string, options: IniOptions = {}): IniFile {
  const { caseSensitive, allowNoValue, firstSection, source = 'the INI text' } = options;
  const file: IniFile = new Map([[DEFAULT_SECTION, new Map()]]);
  let section = firstSection === undefined ? undefined : file.get(firstSection);
  let open: { key: string; indent: number; blanks: number } | undefined;

  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const fail = (problem: string): never => {
      throw new PyError('ValueError', `line ${index + 1} of ${source} ${problem}`);
    };
    const content = line.trim();
    const indent = line.search(/\S/);
    const header = /^\[(.+)\]/.exec(content)?.[1];
    if (/^[#;]/.test(content)) continue;
    if (content === '') {
      if (open) open.blanks++;
    } else if (open && indent > open.indent) {
      section?.set(open.key, `${section.get(open.key) ?? ''}${'\n'.repeat(open.blanks + 1)}${content}`);
      open.blanks = 0;
    } else if (header !== undefined) {
      if (header !== DEFAULT_SECTION && file.has(header)) fail(`repeats the section [${header}]`);
      file.set(header, (section = file.get(header) ?? new Map()));
      open = undefined;
    } else {
      const [, name = '', value = null] = /^([^=:]*)(?:[=:](.*))?$/s.exec(content) ?? [];
      const key = (caseSensitive ? name : name.toLowerCase()).trimEnd();
      if (key === '' || (value === null && !allowNoValue)) fail('is not KEY = VALUE');
      if (section?.has(key)) fail(`repeats the key '${key}' (Duplicate option in one section)`);
      (section ?? fail('comes before any [section]')).set(key, value?.trimStart() ?? null);
      open = { key, indent, blanks: 0 };
    }
  }
  return file;
}

/** A section's own entries over the default ones. */
export function sectionEntries(file: IniFile, name: string): IniSection {
  return new Map([...(file.get(DEFAULT_SECTION) ?? []), ...(file.get(name) ?? [])]);
}

/** Fills in `%(key)s` and `%%`. */
export function interpolate(value: string, entries: IniSection, depth = 0): string {
  return value.replace(/%(?:%|\(([^)]+)\)s)?/g, (reference, key?: string) => {
    if (reference === '%%') return '%';
    const target = key === undefined ? undefined : (entries.get(key) ?? entries.get(key.toLowerCase()));
    if (typeof target === 'string' && depth < MAX_INTERPOLATION_DEPTH) return interpolate(target, entries, depth + 1);
    throw new PyError(
      'ValueError',
      `cannot fill in '${reference}' in an INI value`,
      'Write %% for a percent sign, or pass interpolation=false.',
    );
  });
}
