import { defineModule, ModuleFailure } from '../../engine/module.js';
import { isVariableName, VARIABLE_NAME_RULE } from '../../playbook/keywords.js';
import { parseBoolean } from '../../values/boolean.js';
import { pyStr } from '../../values/text.js';
import { isDict } from '../../values/value.js';

export const setStatsModule = defineModule({
  name: 'ansible.builtin.set_stats',
  summary: 'Keeps figures of your own, which show_custom_stats prints after the recap.',
  arguments: {
    data: { type: 'raw', required: true },
    per_host: { type: 'raw', default: false },
    aggregate: { type: 'raw', default: true },
  },

  async inspect(args, { emit }) {
    const { data } = args;
    if (!isDict(data)) throw new ModuleFailure("The 'data' option needs to be a dictionary/hash");
    const flag = (name: 'per_host' | 'aggregate'): boolean => {
      const value = parseBoolean(args[name]);
      if (value === undefined) emit({ type: 'warning', message: `${name} is not a boolean, and so counts as false` });
      return value ?? false;
    };
    const invalid = Array.from(data.keys(), pyStr).find((name) => !isVariableName(name));
    if (invalid !== undefined)
      throw new ModuleFailure(`The variable name '${invalid}' is not valid. ${VARIABLE_NAME_RULE}`);
    return { result: { ansible_stats: { data, per_host: flag('per_host'), aggregate: flag('aggregate') } } };
  },
});
