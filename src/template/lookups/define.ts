import { parseBoolean } from '../../values/boolean.js';
import { binder, expectText, type Bound, type Signature } from '../../values/callable.js';
import { PyError } from '../../values/errors.js';
import { parsePythonInt } from '../../values/numbers.js';
import { pyRepr, pyStr } from '../../values/text.js';
import type { Value } from '../../values/value.js';
import { invalid } from '../filters/ansible/arguments.js';
import type { Keywords, Lookup, PluginContext } from '../plugins.js';

type Body<Terms, S extends Signature> = (terms: Terms, options: Bound<S>, context: PluginContext) => Value[];

export interface LookupQuirks {
  /** Options that Ansible has and this lookup lacks. Keywords that Ansible does not know either are ignored, as there. */
  readonly unsupported?: readonly string[];
  /** Whether an unquoted value inside a term runs up to the next option, over blanks. */
  readonly valuesHoldBlanks?: boolean;
  /** Whether options inside a term put all keywords out of force. */
  readonly termOverridesKeywords?: boolean;
  /** Refuses the options inside a term that the lookup does not have. */
  readonly refuseOptions?: (names: string[]) => never;
}

function knownKeywords(
  keywords: Keywords,
  signature: Signature,
  quirks: LookupQuirks,
  context: PluginContext,
): Keywords {
  const known = new Map<string, Value>();
  for (const [name, value] of keywords) {
    if (quirks.unsupported?.includes(name)) invalid(`the option ${name} is not supported`);
    if (Object.hasOwn(signature, name)) known.set(name, value);
    else context.warn(`A lookup was given ${name}, which is not one of its options and has no effect.`);
  }
  return known;
}

/** A lookup whose options are keyword arguments. */
export function defineLookup<S extends Signature>(
  signature: S,
  body: Body<readonly Value[], S>,
  quirks: LookupQuirks = {},
): Lookup {
  const bind = binder(signature);
  return {
    run: (terms, keywords, context) =>
      body(terms, bind([], knownKeywords(keywords, signature, quirks, context)), context),
  };
}

function splitTerm(term: string, { valuesHoldBlanks }: LookupQuirks): { subject: string; options: Keywords } {
  const options = new Map<string, Value>();
  const option = valuesHoldBlanks
    ? /(?:^|\s+)(\w+)=("[^"]*"|'[^']*'|.*?(?=\s+\w+=|\s*$))/g
    : /(?:^|\s+)(\w+)=("[^"]*"|'[^']*'|\S*)/g;
  const subject = term.replace(option, (_, name: string, value: string) => {
    options.set(name, value.replace(/^(["'])(.*)\1$/s, '$2'));
    return '';
  });
  return { subject: subject.trim(), options };
}

function refuseOptions([name]: string[]): never {
  return invalid(`${name} is not a valid option`);
}

/** A lookup whose terms may carry options too, as in `'KEY file=a.csv col=2'`. */
export function defineInlineLookup<S extends Signature>(
  signature: S,
  body: Body<string, S>,
  quirks: LookupQuirks = {},
): Lookup {
  const bind = binder(signature);
  return {
    run: (terms, keywords, context) =>
      (terms.length === 0 && keywords.size > 0 ? [''] : terms).flatMap((term) => {
        const { subject, options } = splitTerm(expectText(term, 'a term'), quirks);
        const unknown = [...options.keys()].filter((name) => !Object.hasOwn(signature, name));
        if (unknown.length > 0) (quirks.refuseOptions ?? refuseOptions)(unknown);
        const isOverridden = quirks.termOverridesKeywords && options.size > 0 && keywords.size > 0;
        if (isOverridden)
          context.warn(`A lookup's term has options, so ${[...keywords.keys()].join(', ')} has no effect.`);
        const given = isOverridden ? [] : knownKeywords(keywords, signature, quirks, context);
        return body(subject, bind([], new Map([...given, ...options])), context);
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
  throw new PyError('LookupError', `could not locate file in lookup: ${pyStr(name)} (No such file or directory)`, fix);
}

export function readFile(context: PluginContext, name: Value): Buffer {
  return context.templar.files.read(findFile(context, 'files', name));
}
