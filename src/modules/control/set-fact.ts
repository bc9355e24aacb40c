import { defineModule, ModuleFailure } from '../../engine/module.js';
import { isVariableName, VARIABLE_NAME_RULE } from '../../playbook/keywords.js';
import { pyStr } from '../../values/text.js';
import type { Dict, Value } from '../../values/value.js';
import { withoutTuples } from '../../values/without-tuples.js';

/** Without native types, Ansible reads these four words as booleans, however they were made. */
function withBoolean(value: Value): Value {
  return typeof value === 'string' && /^(true|false|yes|no)$/i.test(value) ? /^[ty]/i.test(value) : value;
}

export const setFactModule = defineModule({
  name: 'ansible.builtin.set_fact',
  summary: 'Sets variables on the host for the rest of the run.',
  rest: 'key_value',
  arguments: { key_value: { type: 'dict', required: true }, cacheable: { type: 'bool', default: false } },

  async inspect({ key_value, cacheable }, { templar }) {
    if (key_value.size === 0) {
      throw new ModuleFailure('No key/value pairs provided, at least one is required for this action to succeed');
    }
    const values: Dict = new Map();
    for (const [name, value] of key_value) {
      if (!isVariableName(pyStr(name))) {
        throw new ModuleFailure(`The variable name '${pyStr(name)}' is not valid. ${VARIABLE_NAME_RULE}`);
      }
      if (pyStr(name).startsWith('_ansible_'))
        throw new ModuleFailure(`The prefix _ansible_ of '${pyStr(name)}' is reserved for internal use only.`);
      values.set(name, templar.typing === 'text' ? withBoolean(withoutTuples(value)) : withoutTuples(value));
    }
    return { result: { ansible_facts: values }, variables: { as: cacheable ? 'set-and-cached' : 'set', values } };
  },
});
