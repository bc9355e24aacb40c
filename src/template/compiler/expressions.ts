import { applySign, operate } from '../../values/arithmetic.js';
import { contains } from '../../values/collections.js';
import { dictSet, isTruthy, pyCompare, pyEquals } from '../../values/compare.js';
import { checkLimit } from '../../values/limits.js';
import { pyStr } from '../../values/text.js';
import { assertDefined, EmptyUndefined } from '../../values/undefined.js';
import { tuple, type Dict, type Value } from '../../values/value.js';
import { getAttribute, getItem, getSlice } from '../access.js';
import { findMethod } from '../methods/index.js';
import { templateSelf } from '../runtime/inheritance.js';
import type { Evaluator } from '../runtime/program.js';
import type { ComparisonOperator, Expression, ExpressionOf } from '../syntax/ast.js';
import { compileCall, compileFilter, compileTest } from './calls.js';

const NO_ELSE = new EmptyUndefined('an inline if was false and has no else');

const COMPARISONS: Readonly<Record<ComparisonOperator, (left: Value, right: Value) => boolean>> = {
  '==': pyEquals,
  '!=': (left, right) => !pyEquals(left, right),
  '<': (left, right) => pyCompare(left, right, '<') < 0,
  '<=': (left, right) => pyCompare(left, right, '<=') <= 0,
  '>': (left, right) => pyCompare(left, right, '>') > 0,
  '>=': (left, right) => pyCompare(left, right, '>=') >= 0,
  in: (left, right) => contains(right, left),
  'not in': (left, right) => !contains(right, left),
};

export function compileExpression(expression: Expression): Evaluator {
  switch (expression.type) {
    case 'constant':
      return () => expression.value;
    case 'name':
      return compileName(expression.name);
    case 'template':
      return ({ render }) => render.adopt(render.context.renderLiteral(expression.source, render.position));
    case 'list':
    case 'tuple':
    case 'concat':
      return compileSequence(expression);
    case 'dict':
      return compileDict(expression);
    case 'attribute':
    case 'item':
      return compileMember(expression);
    case 'slice':
      return compileAccess(expression);
    case 'call':
      return compileCall(expression);
    case 'filter':
      return compileFilter(expression);
    case 'test':
      return compileTest(expression);
    case 'unary':
      return compileUnary(expression);
    case 'binary':
      return compileBinary(expression);
    case 'compare':
      return compileComparison(expression);
    case 'conditional':
      return compileConditional(expression);
  }
}

function compileName(name: string): Evaluator {
  if (name !== 'self') return (frame) => frame.get(name);
  return (frame) => (frame.lineage?.blocks.size ? templateSelf(frame.lineage) : frame.get(name));
}

function compileSequence({ type, items }: ExpressionOf<'list' | 'tuple' | 'concat'>): Evaluator {
  const evaluators = items.map(compileExpression);
  if (type === 'list') return (frame) => evaluators.map((item) => item(frame));
  if (type === 'tuple') return (frame) => tuple(evaluators.map((item) => item(frame)));
  return (frame) => {
    let text = '';
    for (const item of evaluators) {
      const value = item(frame);
      assertDefined(value);
      text += pyStr(value);
    }
    checkLimit('characters in a text', text.length);
    return text;
  };
}

function compileDict({ entries }: ExpressionOf<'dict'>): Evaluator {
  const evaluators = entries.map(([key, value]) => [compileExpression(key), compileExpression(value)] as const);
  return (frame) => {
    const dict: Dict = new Map();
    for (const [key, value] of evaluators) dictSet(dict, key(frame), value(frame));
    return dict;
  };
}

/** The name and the keys of `a.b['c']`. */
function pathOf(expression: Expression): readonly string[] | undefined {
  if (expression.type === 'name') return [expression.name];
  if (expression.type !== 'attribute' && expression.type !== 'item') return undefined;
  const owner = pathOf(expression.owner);
  if (!owner) return undefined;
  if (expression.type === 'attribute')
    return findMethod(new Map(), expression.name) ? undefined : [...owner, expression.name];
  const { key } = expression;
  return key.type === 'constant' && typeof key.value === 'string' ? [...owner, key.value] : undefined;
}

/** Under native typing only the named member of a variable is evaluated, so that it may be made of its neighbours. */
function compileMember(expression: ExpressionOf<'attribute' | 'item'>): Evaluator {
  const access = compileAccess(expression);
  const path = pathOf(expression);
  if (!path) return access;
  return (frame) => {
    const member = frame.render.typing === 'native' ? frame.member(path) : undefined;
    return member === undefined ? access(frame) : member;
  };
}

function compileAccess(expression: ExpressionOf<'attribute' | 'item' | 'slice'>): Evaluator {
  const owner = compileExpression(expression.owner);
  if (expression.type === 'attribute') return (frame) => getAttribute(owner(frame), expression.name);
  if (expression.type === 'item') {
    const key = compileExpression(expression.key);
    return (frame) => getItem(owner(frame), key(frame));
  }
  const bounds = expression.bounds.map(compileExpression);
  return (frame) =>
    getSlice(
      owner(frame),
      bounds.map((bound) => bound(frame)),
    );
}

function compileUnary({ operator, operand }: ExpressionOf<'unary'>): Evaluator {
  const value = compileExpression(operand);
  return operator === 'not' ? (frame) => !isTruthy(value(frame)) : (frame) => applySign(operator, value(frame));
}

function compileBinary(expression: ExpressionOf<'binary'>): Evaluator {
  const { operator } = expression;
  const left = compileExpression(expression.left);
  const right = compileExpression(expression.right);
  if (operator !== 'and' && operator !== 'or') return (frame) => operate(operator, left(frame), right(frame));
  const decisive = operator === 'or';
  return (frame) => {
    const value = left(frame);
    return isTruthy(value) === decisive ? value : right(frame);
  };
}

function compileComparison(expression: ExpressionOf<'compare'>): Evaluator {
  const first = compileExpression(expression.first);
  const links = expression.rest.map(([operator, operand]) => ({
    holds: COMPARISONS[operator],
    operand: compileExpression(operand),
  }));
  return (frame) => {
    let left = first(frame);
    for (const { holds, operand } of links) {
      const right = operand(frame);
      if (!holds(left, right)) return false;
      left = right;
    }
    return true;
  };
}

function compileConditional(expression: ExpressionOf<'conditional'>): Evaluator {
  const test = compileExpression(expression.test);
  const consequent = compileExpression(expression.consequent);
  const alternative: Evaluator = expression.alternative ? compileExpression(expression.alternative) : () => NO_ELSE;
  return (frame) => (isTruthy(test(frame)) ? consequent(frame) : alternative(frame));
}
