import { defineModule, ModuleFailure } from '../../engine/module.js';
import { editArguments, missingFile, planEdit, readForEdit } from './editing/edit.js';
import { withLine, withoutLines } from './editing/lines.js';

export const lineinfileModule = defineModule({
  name: 'ansible.builtin.lineinfile',
  summary: 'Keeps one line in a file, or keeps lines out of it.',
  listsDiffs: true,
  arguments: {
    ...editArguments,
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
    line: { type: 'str', aliases: ['value'] },
    regexp: { type: 'str', aliases: ['regex'] },
    search_string: { type: 'str' },
    insertafter: { type: 'str' },
    insertbefore: { type: 'str' },
    backrefs: { type: 'bool', default: false },
    firstmatch: { type: 'bool', default: false },
    create: { type: 'bool', default: false },
  },
  mutuallyExclusive: [
    ['insertbefore', 'insertafter'],
    ['regexp', 'search_string'],
  ],

  async inspect(args, { host, emit }) {
    const { line, regexp, search_string } = args;
    if (regexp === '' || search_string === '') {
      emit({ type: 'warning', message: "an empty pattern matches every line: write '^' if that is meant" });
    }
    const state = await readForEdit(host, args);
    if (args.state === 'absent') {
      if ((line ?? regexp ?? search_string) === undefined) {
        throw new ModuleFailure('one of line, search_string, or regexp is required with state=absent');
      }
      if (state.text === undefined) return { result: { msg: 'file not present' } };
      const edit = withoutLines(state.text, args);
      const plan = planEdit(state, edit, args, 'backup');
      return { ...plan, result: { ...plan.result, found: edit.found, backup: '' } };
    }

    if (args.backrefs && regexp === undefined) throw new ModuleFailure('regexp is required with backrefs=true');
    if (line === undefined) throw new ModuleFailure('line is required with state=present');
    if (state.text === undefined && !args.create) throw missingFile('Destination', state.path);
    const edit = withLine(state.text ?? '', { ...args, line });
    if (state.text === undefined && edit.text === '') return { result: { msg: '', backup: '' } };
    const plan = planEdit(state, edit, args, 'backup');
    return { ...plan, result: { ...plan.result, backup: '' } };
  },
});
