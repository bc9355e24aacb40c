import { defineModule, ModuleFailure } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import { byRunning, combine } from '../support/combine.js';
import { editTextFile } from '../support/converge-file.js';
import { linesOf, textFrom } from '../support/lines.js';
import { checked, probe, requireTool, words } from '../support/system-tools.js';

const LIST = '/etc/locale.gen';

/** glibc's spelling, in which `en_US.UTF-8` is `en_US.utf8`. */
function normalized(name: string): string {
  return name.replace(/\.[^@]*/, (codeset) => `.${codeset.toLowerCase().replace(/[^a-z\d]/g, '')}`);
}

/** The `NAME CHARSET` of a line for this locale, whether or not it is commented out. */
function entryFor(name: string, line: string): string | undefined {
  const [, listed = '', charset] = /^[#\s]*(\S+)\s+([A-Z][\w-]*)\s*$/.exec(line) ?? [];
  return normalized(listed) === normalized(name) ? `${listed} ${charset}` : undefined;
}

const isActive = (line: string): boolean => !/^\s*#/.test(line);

/** The lines of locale.gen with one locale turned on or off. `entry` is added if the file does not list it. */
export function switchLocale(lines: readonly string[], entry: string, isWanted: boolean): string[] {
  const isOwn = (line: string): boolean => entryFor(words(entry)[0]!, line) !== undefined;
  if (!isWanted) return lines.map((line) => (isOwn(line) && isActive(line) ? `# ${line}` : line));
  if (lines.some((line) => isOwn(line) && isActive(line))) return [...lines];
  const index = lines.findIndex(isOwn);
  return index < 0 ? [...lines, entry] : lines.with(index, lines[index]!.replace(/^[#\s]*/, ''));
}

export const localeGenModule = defineModule({
  name: 'community.general.locale_gen',
  summary: 'Generates or removes locales through /etc/locale.gen.',
  arguments: {
    name: { type: 'str[]', required: true },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
  },
  async inspect({ name: names, state }, context) {
    const answers = await probe(context.host, {
      list: sh`cat ${LIST}`,
      supported: sh`cat /usr/share/i18n/SUPPORTED /usr/local/share/i18n/SUPPORTED`,
      generated: sh`locale -a`,
    });
    checked(answers.list, `${LIST} cannot be read. Is the package "locales" installed? `);
    const generated = words(checked(requireTool('locale', answers.generated)).stdout).map(normalized);
    const known = [answers.supported, answers.list].flatMap(({ stdout }) => linesOf(stdout));
    const entryOf = (name: string): string | undefined => known.map((line) => entryFor(name, line)).find(Boolean);
    const isGenerated = (name: string): boolean => generated.includes(normalized(name));
    const unknown = names.filter((name) => !isGenerated(name) && !entryOf(name));
    if (unknown.length > 0)
      throw new ModuleFailure(
        `The following locales you have entered are not available on your system: ${unknown.join(', ')}`,
      );

    const isWanted = state === 'present';
    const result = { name: names, mechanism: 'glibc', ubuntu_mode: false };
    const entries = names.filter((name) => isGenerated(name) !== isWanted).flatMap((name) => entryOf(name) ?? []);
    if (entries.length === 0) return { result };
    const edit = await editTextFile(context, { path: LIST }, (text = '') =>
      textFrom(entries.reduce((lines, entry) => switchLocale(lines, entry, isWanted), linesOf(text))),
    );
    return combine(result, [edit, byRunning(sh`locale-gen`)]);
  },
});
