import { parseBoolean } from '../../values/boolean.js';
import { binder, expectText, type Bound, type Signature } from '../../values/callable.js';
import { PyError } from '../../values/errors.js';
import { parsePythonInt } from '../../values/numbers.js';
import { pyRepr, pyStr } from '../../values/text.js';
import type { Value } from '../../values/value.js';
import { invalid } from '../filters/ansible/arguments.js';
import type { Lookup, PluginContext } from '../plugins.js';

/** A lookup whose options are keyword arguments. */
export function defineLookup<S extends Signature>(
  signature: S,
  body: (terms: readonly Value[], options: Bound<S>, context: PluginContext) => Value[],
): Lookup {
  const bind = binder(signature);
  return { run: (terms, keywords, context) => body(terms, bind([], keywords), context) };
}

/** A lookup whose terms may carry options too, as in `'KEY file=a.csv col=2'`. */
export function defineInlineLookup<S extends Signature>(
  signature: S,
  body: (subject: string, options: Bound<S>, context: PluginContext) => Value[],
): Lookup {
  const bind = binder(signature);
  return {
    run: (terms, keywords, context) =>
      (terms.length === 0 && keywords.size > 0 ? [''] : terms).flatMap((term) => {
        const [subject = '', ...pieces] = expectText(term, 'a term').split(/(?:^|\s+)(\w+)=("[^"]*"|'[^']*')?/);
        const options = new Map(keywords);
        for (let index = 0; index < pieces.length; index += 3) {
          const [name = '', quoted = '', bare = ''] = pieces.slice(index, index + 3);
          options.set(name, quoted.slice(1, -1) + bare.trimEnd());
        }
        return body(subject.trim(), bind([], options), context);
      }),
  };
}

export function booleanOption(value: Value): boolean {
  return parseBoolean(value) ?? invalid(`${pyRepr(value)} is not a boolean`);
}

export function integerOption(value: Value): number {
  return Number(parsePythonInt(pyStr(value)) ?? invalid(`${pyRepr(value)} is not a whole number`));
}

export function findFile({ templar: { files } }: PluginContext, subfolder: string, name: Value): string {
  const path = files.find(subfolder, expectText(name, 'a file name'));
  if (path !== undefined) return path;
  const fix = `Put it in one of these folders, or in ${subfolder}/ there: ${files.searchPath.join(', ')}.`;
  throw new PyError('LookupError', `could not locate file in lookup: ${pyStr(name)}`, fix);
}

export function readFile(context: PluginContext, name: Value): Buffer {
  return context.templar.files.read(findFile(context, 'files', name));
}
