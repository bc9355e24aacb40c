import { defineFunction, expectInteger, expectText, PyFunction, type Keywords } from '../../values/callable.js';
import { updateDict } from '../../values/collections.js';
import { isTruthy } from '../../values/compare.js';
import { currentDateTime } from '../../values/datetime.js';
import { PyError } from '../../values/errors.js';
import { formatValue } from '../../values/format-spec.js';
import { checkLimit } from '../../values/limits.js';
import { pyStr } from '../../values/text.js';
import { Undefined } from '../../values/undefined.js';
import type { Dict, Value } from '../../values/value.js';
import { noteVariation } from '../effects.js';
import { callLookup } from './lookup.js';
import { Cycler, Namespace } from './objects.js';
import type { Render } from './render.js';

/** Why a bare `undef()` is undefined. */
export const UNDEF_REASON = 'Mandatory variable has not been overridden';

const FUNCTIONS = [
  new PyFunction('range', range),
  new PyFunction('dict', dictOf),
  new PyFunction('namespace', (args, keywords) => new Namespace(dictOf(args, keywords))),
  new PyFunction('cycler', (choices) => new Cycler(choices)),
  defineFunction('joiner', { sep: ', ' }, ({ sep }) => {
    let calls = 0;
    return defineFunction('joiner', {}, () => (calls++ === 0 ? '' : sep));
  }),
  defineFunction('undef', { hint: null }, ({ hint }) => {
    const hasHint = !(hint instanceof Undefined) && isTruthy(hint);
    return new Undefined(hasHint ? pyStr(hint) : UNDEF_REASON);
  }),
  new PyFunction('lipsum', () => {
    throw new PyError('NotImplementedError', 'this function is not supported', 'Write the sample text out.');
  }),
];
const GLOBALS = new Map(FUNCTIONS.map((global) => [global.name, global]));

/** The function of this name that every template has, unless a variable hides it. */
export function findGlobal(name: string, render: Render): PyFunction | undefined {
  if (name === 'now') return defineFunction(name, { utc: false, fmt: null }, (args) => now(args, render));
  if (name !== 'lookup' && name !== 'query' && name !== 'q') return GLOBALS.get(name);
  return new PyFunction(name, ([plugin = null, ...terms], keywords) => {
    const options = name === 'lookup' ? keywords : new Map([...keywords, ['wantlist', true]]);
    return render.adopt(callLookup(expectText(plugin, 'the name'), terms, options, render.context));
  });
}

/** Python's `dict()`. */
function dictOf(args: readonly Value[], keywords: Keywords): Dict {
  if (args.length > 1) throw new PyError('TypeError', `expected at most 1 argument, got ${args.length}`);
  return updateDict(updateDict(new Map(), args.length === 0 ? [] : args[0]!), new Map(keywords));
}

function range(args: readonly Value[], keywords: Keywords): Value {
  if (args.length === 0 || args.length > 3 || keywords.size > 0) {
    throw new PyError('TypeError', 'expected 1 to 3 positional arguments');
  }
  const integers = args.map((bound) => (typeof bound === 'bigint' ? bound : BigInt(expectInteger(bound))));
  const [start = 0n, stop = 0n, step = 1n] = integers.length === 1 ? [0n, ...integers] : integers;
  if (step === 0n) throw new PyError('ValueError', 'the step must not be zero');
  const length = Math.max(0, Number((stop - start + step - (step > 0n ? 1n : -1n)) / step));
  checkLimit('items in a list', length);
  return Array.from({ length }, (_, index) => start + BigInt(index) * step);
}

function now({ utc, fmt }: { readonly utc: Value; readonly fmt: Value }, { context }: Render): Value {
  context.markVolatile?.();
  noteVariation();
  const time = currentDateTime(isTruthy(utc));
  return isTruthy(fmt) ? formatValue(time, expectText(fmt, 'fmt')) : time;
}
