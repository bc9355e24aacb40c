import type { Arguments } from '../../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type Inspection, type ModuleContext } from '../../../engine/module.js';
import { combine } from '../../support/combine.js';
import { describeFile } from '../../support/file-status.js';
import { convergeText, editTextFile, readTextState } from '../../support/converge-file.js';
import { download, isUrl } from '../../support/download.js';
import { decodeBytes } from '../../../values/codecs.js';
import { linesOf, textFrom } from '../../support/lines.js';
import { isArmored } from '../keys/openpgp.js';

const FLAG = { type: 'bool' } as const;
const LIST = { type: 'str[]' } as const;

/** In the order of the fields in the file. */
const fieldArguments = {
  allow_downgrade_to_insecure: FLAG,
  allow_insecure: FLAG,
  allow_weak: FLAG,
  architectures: LIST,
  by_hash: FLAG,
  check_date: FLAG,
  check_valid_until: FLAG,
  components: LIST,
  date_max_future: { type: 'int' },
  enabled: FLAG,
  inrelease_path: { type: 'str' },
  languages: LIST,
  name: { type: 'str', required: true },
  pdiffs: FLAG,
  signed_by: { type: 'str' },
  suites: LIST,
  targets: LIST,
  trusted: FLAG,
  types: { type: 'str[]', default: ['deb'], choices: ['deb', 'deb-src'] },
  uris: LIST,
} as const;

type Fields = Arguments<typeof fieldArguments>;

const FIELD_NAMES: Readonly<Record<string, string>> = { name: 'X-Repolib-Name', uris: 'URIs' };

function formatValue(value: NonNullable<Fields[keyof Fields]>): string {
  if (typeof value === 'boolean') return ` ${value ? 'yes' : 'no'}`;
  const text = (Array.isArray(value) ? value.join(' ') : String(value)).trim();
  if (!text.includes('\n')) return ` ${text}`;
  return linesOf(text)
    .map((line) => `\n    ${line.trim() || '.'}`)
    .join('');
}

export function formatSource(fields: Fields): string {
  const lines = (Object.keys(fieldArguments) as (keyof Fields)[]).flatMap((option) => {
    const value = fields[option];
    const name =
      FIELD_NAMES[option] ?? option.replaceAll('_', '-').replace(/\b[a-z]/g, (letter) => letter.toUpperCase());
    return value === undefined ? [] : [`${name}:${formatValue(value)}`];
  });
  return textFrom(lines);
}

async function inspectKey(url: string, stem: string, context: ModuleContext): Promise<[path: string, Inspection]> {
  const key = await download(context, url);
  const path = `${stem}.${isArmored(key) ? 'asc' : 'gpg'}`;
  return [path, await editTextFile(context, { path, mode: '0644' }, () => decodeBytes(key))];
}

export const deb822RepositoryModule = defineModule({
  name: 'ansible.builtin.deb822_repository',
  summary: 'Keeps an apt source in the deb822 format, and the key that it names by URL.',
  arguments: {
    ...fieldArguments,
    mode: { type: 'raw', default: '0644' },
    // Nothing is installed, as no Python is needed.
    install_python_debian: { type: 'bool', default: false },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
  },
  async inspect(args, context) {
    const slug = args.name
      .toLowerCase()
      .replace(/[_\s]+/g, '-')
      .replace(/[^a-z\d-]/g, '');
    if (slug === '') throw new ModuleFailure('name must hold a letter or a digit, as it names the file');
    const dest = `/etc/apt/sources.list.d/${slug}.sources`;
    const keyStem = `/etc/apt/keyrings/${slug}`;
    if (args.state === 'absent') {
      const paths = [dest, `${keyStem}.asc`, `${keyStem}.gpg`];
      const removals = await Promise.all(paths.map((path) => editTextFile(context, { path }, () => undefined)));
      return combine({ repo: null, dest, key_filename: `${keyStem}.gpg` }, removals);
    }
    const [keyFile, key] =
      args.signed_by && isUrl(args.signed_by) ? await inspectKey(args.signed_by, keyStem, context) : [];
    const repo = formatSource({ ...args, signed_by: keyFile ?? args.signed_by });
    const file = await readTextState(context.host, dest);
    const source = convergeText(file, repo, { mode: args.mode }, ({ status }) => describeFile(status));
    return combine({ repo, dest, key_filename: keyFile ?? null, ...describeFile(file.status) }, [key, source]);
  },
});
