import { defineModule, ModuleFailure } from '../../engine/module.js';
import type { Templar } from '../../template/templar.js';
import { pyStr } from '../../values/text.js';
import { TemplateString, type Value } from '../../values/value.js';

/** `that: "{{ checks }}"` may stand for a list of conditions. */
function conditionsOf(that: Value, templar: Templar): readonly Value[] {
  if (Array.isArray(that)) return that;
  if (!(that instanceof TemplateString) || !/^\{\{[^{}]*\}\}$/.test(that.source.trim())) return [that];
  const { value, fromHost } = templar.resolveTraced(that);
  if (!Array.isArray(value)) return [that];
  if (!fromHost || value.every((condition) => typeof condition !== 'string')) return value;
  throw new ModuleFailure('The conditions are made of text from a host or a lookup, and so cannot be evaluated');
}

export const assertModule = defineModule({
  name: 'ansible.builtin.assert',
  summary: 'Fails unless all the conditions hold.',
  arguments: {
    that: { type: 'raw', required: true, untemplated: true },
    fail_msg: { type: 'raw', aliases: ['msg'] },
    success_msg: { type: 'raw' },
    quiet: { type: 'bool', default: false },
  },

  async inspect(
    { that, quiet, fail_msg: failure = 'Assertion failed', success_msg = 'All assertions passed' },
    { templar },
  ) {
    for (const condition of conditionsOf(that, templar)) {
      if (templar.condition(condition)) continue;
      const assertion = condition instanceof TemplateString ? condition.source : condition;
      throw new ModuleFailure(pyStr(failure), { assertion, evaluated_to: false, msg: failure });
    }
    return { result: { msg: success_msg }, isShown: !quiet };
  },
});
