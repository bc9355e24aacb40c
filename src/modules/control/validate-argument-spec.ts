import { defineModule, ModuleFailure } from '../../engine/module.js';
import { pyStr } from '../../values/text.js';
import type { Dict } from '../../values/value.js';
import { SpecificationCheck } from './specification.js';

export const validateArgumentSpecModule = defineModule({
  name: 'ansible.builtin.validate_argument_spec',
  summary: 'Checks variables against an argument specification.',
  arguments: {
    argument_spec: { type: 'dict', required: true },
    provided_arguments: { type: 'dict' },
    validate_args_context: { type: 'dict' },
  },

  async inspect({ argument_spec, provided_arguments, validate_args_context = {} }, { templar }) {
    const given: Dict = new Map(provided_arguments);
    for (const name of argument_spec.keys()) {
      const value = given.has(name) ? undefined : templar.variable(pyStr(name));
      if (value !== undefined) given.set(name, value);
    }
    const check = new SpecificationCheck();
    check.options(argument_spec, given);
    if (check.problems.length === 0)
      return { result: { msg: 'The arg spec validation passed', validate_args_context } };
    throw new ModuleFailure(['Validation of arguments failed:', ...check.problems].join('\n'), {
      argument_errors: check.problems,
      argument_spec_data: argument_spec,
      validate_args_context,
    });
  },
});
