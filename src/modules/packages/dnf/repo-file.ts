import { textFrom } from '../../support/lines.js';

export type RepoSettings = ReadonlyMap<string, string>;

/** Splits before each section header. The pieces join to the same text. */
function sectionsOf(text: string): string[] {
  return text.split(/^(?=\[.+\])/m);
}

function parseSettings(section: string): RepoSettings {
  const entries = section.replace(/\r|^\s*[#;][^\n]*\n?/gm, '').matchAll(/^([^\s[=][^=\n]*)=(.*(?:\n[ \t]+\S.*)*)/gm);
  return new Map(
    Array.from(entries, ([, key = '', value = '']) => [
      key.trim().toLowerCase(),
      value.trim().replace(/\s*\n\s*/g, '\n'),
    ]),
  );
}

function formatSection(id: string, settings: RepoSettings): string {
  const keys = [...settings.keys()].sort();
  return textFrom([`[${id}]`, ...keys.map((key) => `${key} = ${settings.get(key)!.replaceAll('\n', '\n\t')}`), '']);
}

/** Replaces, adds or removes one repository. One that has these settings already is left as it was written. */
export function withRepository(text: string, id: string, settings: RepoSettings | undefined): string {
  const sections = sectionsOf(text);
  const index = sections.findIndex((section) => section.startsWith(`[${id}]`));
  const wanted = settings ? formatSection(id, settings) : '';
  if (index < 0) return settings ? text.replace(/([^\n])\n?$/, '$1\n\n') + wanted : text;
  return formatSection(id, parseSettings(sections[index]!)) === wanted ? text : sections.with(index, wanted).join('');
}

export function hasRepositories(text: string): boolean {
  return /^\[.+\]/m.test(text);
}
