import { defineModule } from '../../engine/module.js';
import { withBlock } from './editing/block.js';
import { editArguments, missingFile, planEdit, readForEdit } from './editing/edit.js';

const NO_BLOCK = { block: '', prepend_newline: false, append_newline: false };

export const blockinfileModule = defineModule({
  name: 'ansible.builtin.blockinfile',
  summary: 'Keeps a block of lines between two markers in a file.',
  listsDiffs: true,
  arguments: {
    ...editArguments,
    state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
    block: { type: 'str', default: '', aliases: ['content'] },
    marker: { type: 'str', default: '# {mark} ANSIBLE MANAGED BLOCK' },
    marker_begin: { type: 'str', default: 'BEGIN' },
    marker_end: { type: 'str', default: 'END' },
    insertafter: { type: 'str' },
    insertbefore: { type: 'str' },
    prepend_newline: { type: 'bool', default: false },
    append_newline: { type: 'bool', default: false },
    create: { type: 'bool', default: false },
  },
  mutuallyExclusive: [['insertbefore', 'insertafter']],

  async inspect(args, { host }) {
    const state = await readForEdit(host, args);
    const request = args.state === 'absent' ? { ...args, ...NO_BLOCK } : args;
    if (state.text === undefined) {
      if (!args.create) throw missingFile('Path', state.path);
      if (args.state === 'absent') return { result: { msg: `File ${state.path} not present` } };
      return planEdit(state, { text: withBlock('', request), message: 'File created' }, args);
    }
    const message = request.block ? 'Block inserted' : 'Block removed';
    return planEdit(state, { text: withBlock(state.text, request), message }, args);
  },
});
