import { defineModule, type ModuleContext } from '../../engine/module.js';
import { mapContainer } from '../../template/containers.js';
import { UndefinedVariableError } from '../../template/errors.js';
import { exactly, type PlainRecord } from '../../values/plain.js';
import { typeName } from '../../values/text.js';
import { Undefined } from '../../values/undefined.js';
import { isMarkedUnsafe } from '../../values/unsafe-texts.js';
import { isDict, trustedText, type Value } from '../../values/value.js';

const NOT_DEFINED = 'VARIABLE IS NOT DEFINED!';

/** The value with a numbered note in place of each undefined part. */
function namingUndefined(whole: Value): Value {
  let count = 0;
  const show = (value: Value): Value => {
    if (value instanceof Undefined) return `<< error ${++count} - ${value.reason} >>`;
    return Array.isArray(value) || isDict(value) ? mapContainer(value, show) : value;
  };
  return show(whole);
}

function showVariable(written: Value, { templar, controller }: ModuleContext): PlainRecord {
  const { value: expression, fromHost } = templar.resolveTraced(written);
  if (typeof expression !== 'string') return { [`<class '${typeName(expression)}'>`]: expression };
  const isUnsafe = fromHost || isMarkedUnsafe(expression);
  // Such text may name a variable, but is never run as an expression.
  if (isUnsafe && !/^[A-Za-z_]\w*(\.\w+|\[\d+\]|\['[\w .:-]*'\])*$/.test(expression)) {
    return { [expression]: expression };
  }
  const template = trustedText(`{{ ${expression} }}`);
  if (templar.typing === 'native') return { [expression]: exactly(namingUndefined(templar.resolvePartly(template))) };
  try {
    return { [expression]: exactly(templar.resolve(template)) };
  } catch (error) {
    if (!(error instanceof UndefinedVariableError)) throw error;
    return { [expression]: controller.verbosity > 0 ? `${NOT_DEFINED}: ${error.message}` : NOT_DEFINED };
  }
}

export const debugModule = defineModule({
  name: 'ansible.builtin.debug',
  summary: 'Shows a message or a variable.',
  arguments: {
    msg: { type: 'raw', default: 'Hello world!' },
    var: { type: 'raw', untemplated: true },
    verbosity: { type: 'int', default: 0 },
  },
  mutuallyExclusive: [['msg', 'var']],

  async inspect(args, context) {
    if (args.verbosity > context.controller.verbosity) {
      return { result: { skipped: true, skipped_reason: 'Verbosity threshold not met.' } };
    }
    return { result: args.var ? showVariable(args.var, context) : { msg: exactly(args.msg) }, isShown: true };
  },
});
