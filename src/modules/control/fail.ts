import { defineModule, ModuleFailure } from '../../engine/module.js';
import { pyStr } from '../../values/text.js';

export const failModule = defineModule({
  name: 'ansible.builtin.fail',
  summary: 'Fails with a message.',
  arguments: { msg: { type: 'raw', default: 'Failed as requested from task' } },

  async inspect({ msg }) {
    throw new ModuleFailure(pyStr(msg), { msg });
  },
});
