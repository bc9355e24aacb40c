import { format, resolveConfig } from 'prettier';
import { HONOURED_SETTINGS } from '../../src/core/config/honoured.js';
import type { SettingNames } from '../../src/core/config/setting.js';
import { UNSUPPORTED_SETTINGS } from '../../src/core/config/unsupported.js';
import { packageFile } from '../../src/core/package-files.js';
import type { ArgumentSpec } from '../../src/engine/argument-spec.js';
import type { Module } from '../../src/engine/module.js';
import { builtinModules } from '../../src/modules/index.js';
import { shortName } from '../../src/playbook/module-names.js';
import { builtinPlugins } from '../../src/template/builtin-plugins.js';

export const PAGE = packageFile('docs/compatibility-reference.md');

const BUILTIN = 'ansible.builtin';

const INTRODUCTION = `# Modules, plugins and settings

<!-- Generated from the declarations by \`npm run docs\`. -->

Every Ansible name that tsprov knows. [Compatibility](compatibility.md) has the limits and the differences.
`;

const code = (text: string): string => `\`${text}\``;
const codeList = (texts: readonly string[]): string => texts.map(code).join(', ');
const collectionOf = (name: string): string => name.slice(0, name.lastIndexOf('.'));

function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  // Aligned columns would pad every row to the longest list.
  return ['<!-- prettier-ignore -->', ...[head, head.map(() => '---'), ...rows].map(line)].join('\n');
}

function optionText([name, { aliases = [], choices, required }]: [string, ArgumentSpec]): string {
  const names = [name, ...aliases].map(code).join('/');
  return `${required ? `**${names}**` : names}${choices ? ` (${choices.map((choice) => choice || "''").join(', ')})` : ''}`;
}

function moduleRow(names: readonly string[], module: Module): string[] {
  const declared = Object.entries(module.arguments).filter(([name]) => name !== module.rest);
  const options = [...declared.map(optionText), ...(module.rest ? ['any other name'] : [])];
  return [codeList(names.map(shortName)), module.summary, options.join(', ')];
}

async function moduleSections(): Promise<string[]> {
  const namesOf = new Map<Module, string[]>();
  for (const name of Object.keys(builtinModules).sort()) {
    const module = await builtinModules[name]!();
    namesOf.set(module, [...(namesOf.get(module) ?? []), name]);
  }
  const collections = new Set([...namesOf.keys()].map(({ name }) => collectionOf(name)));
  return [...collections].flatMap((collection) => {
    const members = [...namesOf].filter(([{ name }]) => collectionOf(name) === collection);
    const rows = members.map(([module, names]) => moduleRow(names, module));
    return [`### ${collection}`, table(['Module', 'Purpose', 'Options'], rows)];
  });
}

/** A collection's plugin is registered under its short name too; those left over are Ansible's and Jinja's own. */
function pluginTable(plugins: ReadonlyMap<string, unknown>): string {
  const names = [...plugins.keys()].sort();
  const qualified = names.filter((name) => name.includes('.'));
  const isOwn = (name: string): boolean => !qualified.some((other) => other === name || shortName(other) === name);
  const rows = [...new Set(qualified.map(collectionOf))].map((collection) => [
    code(collection),
    codeList(qualified.filter((name) => collectionOf(name) === collection).map(shortName)),
  ]);
  return table(['Collection', 'Names'], [[code(BUILTIN), codeList(names.filter(isOwn))], ...rows]);
}

function settingSections(): string[] {
  const names = ({ keys, variables }: SettingNames): string[] => [codeList(keys), codeList(variables)];
  const head = ['In ansible.cfg', 'In the environment'];
  const unsupported = (wanted: string): string =>
    table(
      [...head, 'Reason'],
      UNSUPPORTED_SETTINGS.filter(({ outcome }) => outcome === wanted).map((each) => [
        ...names(each),
        each.reason.replace(/[^\s,]*[*~[_][^\s,]*/g, code),
      ]),
    );
  return [
    '### Followed',
    table(head, Object.values(HONOURED_SETTINGS).map(names)),
    '### Refused',
    'A value that asks for what tsprov does anyway is accepted, here and below.',
    unsupported('refuse'),
    '### Warned of',
    unsupported('warn'),
  ];
}

export async function compatibilityPage(): Promise<string> {
  const { filters, tests, lookups } = builtinPlugins();
  const blocks = [
    INTRODUCTION,
    '## Modules',
    'Required options are bold, aliases follow a slash, and choices are in brackets. Any other option is an error.',
    ...(await moduleSections()),
    ...Object.entries({ Filters: filters, Tests: tests, Lookups: lookups }).flatMap(([title, plugins]) => [
      `## ${title}`,
      pluginTable(plugins),
    ]),
    '## Settings',
    ...settingSections(),
  ];
  return format(blocks.join('\n\n'), { ...(await resolveConfig(PAGE)), filepath: PAGE });
}
