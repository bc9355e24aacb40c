import { expectText, NO_KEYWORDS, PyFunction, type Keywords } from '../../values/callable.js';
import { entriesOf, iterate } from '../../values/collections.js';
import { isMapping } from '../../values/compare.js';
import { PyError } from '../../values/errors.js';
import { typeName } from '../../values/text.js';
import { Undefined } from '../../values/undefined.js';
import { VaultString, type Value } from '../../values/value.js';
import { getItem } from '../access.js';
import { blame, callFilter, callTest } from '../call-plugin.js';
import { undefinedFrom } from '../errors.js';
import type { Frame } from '../runtime/frame.js';
import type { Evaluator } from '../runtime/program.js';
import type { CallArguments, Expression, ExpressionOf, PluginCall } from '../syntax/ast.js';
import { isLookupFunction } from '../syntax/usage.js';
import { compileExpression } from './expressions.js';

const MARKUP_FILTERS = new Set(['safe', 'e', 'escape', 'forceescape', 'tojson', 'xmlattr']);

export interface CompiledArguments {
  positional(frame: Frame): Value[];
  keywords(frame: Frame): Keywords;
}

export function compileArguments(args: CallArguments, compileItem = compileExpression): CompiledArguments {
  const positional = args.positional.map(compileItem);
  const named = args.keywords.map(([name, value]) => [name, compileExpression(value)] as const);
  const spread = args.spread && compileExpression(args.spread);
  const spreadKeywords = args.spreadKeywords && compileExpression(args.spreadKeywords);
  return {
    positional(frame) {
      const values = positional.map((argument) => argument(frame));
      return spread ? [...values, ...iterate(spread(frame))] : values;
    },
    keywords(frame) {
      if (named.length === 0 && !spreadKeywords) return NO_KEYWORDS;
      const keywords = new Map(named.map(([name, value]) => [name, value(frame)]));
      if (spreadKeywords) addKeywords(keywords, spreadKeywords(frame));
      return keywords;
    },
  };
}

export function callValue(callee: Value, args: readonly Value[], keywords: Keywords): Value {
  if (callee instanceof Undefined) callee.fail();
  if (!(callee instanceof PyFunction)) throw new PyError('TypeError', `'${typeName(callee)}' object is not callable`);
  try {
    return callee.call(args, keywords);
  } catch (error) {
    throw callee.typeName === 'builtin_function_or_method' ? blame(error, callee.name) : error;
  }
}

export function compileCall(expression: ExpressionOf<'call'>): Evaluator {
  const callee = compileExpression(expression.callee);
  const args = compileArguments(expression.args, isLookupFunction(expression.callee) ? compileTerm : undefined);
  return (frame) => {
    const [called, positional, keywords] = [callee(frame), args.positional(frame), args.keywords(frame)];
    try {
      return callValue(called, positional, keywords);
    } catch (error) {
      if (frame.render.typing !== 'native' || typeName(called) === 'Macro') throw error;
      return undefinedFrom(error);
    }
  };
}

export function compileFilterCall({ name, args }: PluginCall): (frame: Frame, input: Value) => Value {
  const compiled = compileArguments(args);
  return (frame, input) =>
    callFilter(name, input, compiled.positional(frame), compiled.keywords(frame), frame.render.context);
}

export function compileFilter({ input, call }: ExpressionOf<'filter' | 'test'>): Evaluator {
  const value = call.name.endsWith('unvault') ? compileUndecrypted(input) : compileExpression(input);
  if ((call.name === 'e' || call.name === 'escape') && isMarkup(input)) return value;
  const filter = compileFilterCall(call);
  return (frame) => filter(frame, value(frame));
}

export function compileTest({ input, call }: ExpressionOf<'filter' | 'test'>): Evaluator {
  if (call.name === 'escaped' && isMarkup(input)) return () => true;
  const value = call.name.endsWith('vault_encrypted') ? compileUndecrypted(input) : compileExpression(input);
  const args = compileArguments(call.args);
  return (frame) =>
    callTest(call.name, value(frame), args.positional(frame), args.keywords(frame), frame.render.context);
}

/** Whether an expression gives HTML that must not be escaped again. Strings carry no mark, so its form decides. */
function isMarkup(expression: Expression): boolean {
  return expression.type === 'filter' && MARKUP_FILTERS.has(expression.call.name);
}

function addKeywords(keywords: Map<string, Value>, source: Value): void {
  if (source instanceof Undefined) source.fail();
  if (!isMapping(source))
    throw new PyError('TypeError', `argument after ** must be a mapping, not ${typeName(source)}`);
  for (const [key, value] of entriesOf(source)) {
    const name = expectText(key, 'a keyword');
    if (keywords.has(name)) throw new PyError('TypeError', `got multiple values for keyword argument '${name}'`);
    keywords.set(name, value);
  }
}

/**
 * Ansible evaluates `{{ }}` in a lookup's terms: `lookup('file', '{{ folder }}/key')`. Here only the template's own
 * string literals are evaluated, so that no variable's text can be.
 */
function compileTerm(term: Expression): Evaluator {
  return compileExpression(withTemplatedLiterals(term));
}

function withTemplatedLiterals(term: Expression): Expression {
  switch (term.type) {
    case 'constant':
      return typeof term.value === 'string' && /\{\{.*\}\}/s.test(term.value)
        ? { type: 'template', source: term.value }
        : term;
    case 'list':
    case 'concat':
      return { ...term, items: term.items.map(withTemplatedLiterals) };
    case 'dict':
      return { ...term, entries: term.entries.map(([key, value]) => [key, withTemplatedLiterals(value)]) };
    case 'binary':
      return { ...term, left: withTemplatedLiterals(term.left), right: withTemplatedLiterals(term.right) };
    default:
      return term;
  }
}

/** Gives a `!vault` value itself where the expression is a path to one; templates see only plain text otherwise. */
function compileUndecrypted(expression: Expression): Evaluator {
  const raw = compileRawPath(expression);
  const value = compileExpression(expression);
  return (frame) => {
    const written = raw(frame);
    return written instanceof VaultString ? written : value(frame);
  };
}

function compileRawPath(expression: Expression): Evaluator {
  if (expression.type === 'name') return (frame) => frame.render.context.rawVariable(expression.name) ?? null;
  if (expression.type !== 'attribute' && expression.type !== 'item') return () => null;
  const owner = compileRawPath(expression.owner);
  const key: Evaluator = expression.type === 'item' ? compileExpression(expression.key) : () => expression.name;
  return (frame) => getItem(owner(frame), key(frame));
}
