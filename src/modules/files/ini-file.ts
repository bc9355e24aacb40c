import { defineModule, ModuleFailure } from '../../engine/module.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Value } from '../../values/value.js';
import { convergeText, readTextState } from '../support/converge-file.js';
import { fileAttributeArguments } from '../support/file-attributes.js';
import { describeFile } from '../support/file-status.js';
import { missingFile } from './editing/edit.js';
import { editIni, type RequiredOption } from './editing/ini.js';

export const iniFileModule = defineModule({
  name: 'community.general.ini_file',
  summary: 'Sets or removes an option or a section of an INI file.',
  arguments: {
    path: { type: 'path', required: true, aliases: ['dest'] },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
    section: { type: 'str' },
    section_has_values: { type: 'list' },
    option: { type: 'str' },
    value: { type: 'str' },
    values: { type: 'str[]' },
    exclusive: { type: 'bool', default: true },
    allow_no_value: { type: 'bool', default: false },
    no_extra_spaces: { type: 'bool', default: false },
    ignore_spaces: { type: 'bool', default: false },
    modify_inactive_option: { type: 'bool', default: true },
    create: { type: 'bool', default: true },
    follow: { type: 'bool', default: false },
    backup: { type: 'bool', default: false },
    ...fileAttributeArguments,
  },
  mutuallyExclusive: [['value', 'values']],

  async inspect(args, { host }) {
    const values = [...new Set(args.value === undefined ? args.values : [args.value])];
    if (args.state === 'present' && !args.allow_no_value && values.length === 0) {
      throw new ModuleFailure("Parameter 'value(s)' must be defined if state=present and allow_no_value=False.");
    }
    const requiredOptions = (args.section_has_values ?? []).map(requiredOption);
    const state = await readTextState(host, args.path, args);
    if (state.text === undefined && !args.create) throw missingFile('Destination', state.path);

    const edit = editIni(state.text ?? '', { ...args, values, requiredOptions });
    const result = { msg: edit.message, path: state.path, ...describeFile(state.status) };
    if (state.text === undefined && edit.text === '') return { result };
    const replacesLink = !args.follow && edit.text !== state.text;
    const target = replacesLink ? { ...state, link: undefined, status: state.targetStatus } : state;
    const plan = convergeText(target, edit.text, args, ({ status, backupFile }) => ({
      ...(!target.link && describeFile(status)),
      backup_file: backupFile,
    }));
    return { ...plan, result };
  },
});

function requiredOption(entry: Value): RequiredOption {
  const known: readonly Value[] = ['option', 'value', 'values'];
  if (!isDict(entry) || !entry.has('option') || [...entry.keys()].some((key) => !known.includes(key))) {
    throw new ModuleFailure("each entry of section_has_values has 'option', and may have 'value' or 'values'");
  }
  const values = entry.get('value') ?? entry.get('values') ?? [];
  return { option: pyStr(entry.get('option')!), values: (Array.isArray(values) ? values : [values]).map(pyStr) };
}
