import { NO_ARGUMENTS, type Expression } from './ast.js';

const MARKUP_FILTERS = new Set(['safe', 'e', 'escape', 'forceescape', 'tojson', 'xmlattr', 'urlize']);

/** Whether an expression gives HTML that must not be escaped again. Strings carry no mark, so its form decides. */
export function isMarkup(expression: Expression): boolean {
  return expression.type === 'filter' && MARKUP_FILTERS.has(expression.call.name);
}

export function escaped(input: Expression): Expression {
  return { type: 'filter', input, call: { name: 'escape', args: NO_ARGUMENTS } };
}
