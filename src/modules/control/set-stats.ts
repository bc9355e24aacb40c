import { defineModule, ModuleFailure } from '../../engine/module.js';
import { isVariableName, VARIABLE_NAME_RULE } from '../../playbook/keywords.js';
import { pyStr } from '../../values/text.js';

export const setStatsModule = defineModule({
  name: 'ansible.builtin.set_stats',
  summary: 'Keeps figures of your own, which show_custom_stats prints after the recap.',
  arguments: {
    data: { type: 'dict', required: true },
    per_host: { type: 'bool', default: false },
    aggregate: { type: 'bool', default: true },
  },

  async inspect({ data, per_host, aggregate }) {
    const invalid = Array.from(data.keys(), pyStr).find((name) => !isVariableName(name));
    if (invalid !== undefined)
      throw new ModuleFailure(`The variable name '${invalid}' is not valid. ${VARIABLE_NAME_RULE}`);
    return { result: { ansible_stats: { data, per_host, aggregate } } };
  },
});
