import { createRequire } from 'node:module';
import { messageOf } from '../../../../core/errors.js';
import { expectText } from '../../../../values/callable.js';
import { isMapping, isTruthy, pyCompare, pyEquals } from '../../../../values/compare.js';
import { toValue, type Json } from '../../../../values/plain.js';
import { assertDefined } from '../../../../values/undefined.js';
import type { Value } from '../../../../values/value.js';
import { defineFilter, REQUIRED } from '../../../plugins.js';
import { invalid } from '../arguments.js';
import { elementsOf } from '../dicts.js';
import { JMESPATH_FUNCTIONS, jsonType, type Argument } from './jmespath-functions.js';

// The jmespath package parses. Its interpreter is not used: it knows only JSON, which loses key order and the
// difference between int and float, and it sorts numbers as text.

type Bound = number | null;
type Node =
  | { type: 'Field'; name: string }
  | { type: 'Identity' | 'Current' }
  | { type: 'Literal'; value: Json }
  | { type: 'Index'; value: number }
  | { type: 'Slice'; children: [Bound, Bound, Bound] }
  | { type: 'Subexpression' | 'IndexExpression' | 'Pipe' | 'MultiSelectList'; children: Node[] }
  | { type: 'Flatten' | 'NotExpression' | 'ExpressionReference'; children: [Node] }
  | { type: 'OrExpression' | 'AndExpression'; children: [Node, Node] }
  | { type: 'Projection' | 'ValueProjection' | 'FilterProjection'; children: [Node, Node, Node?] }
  | { type: 'Comparator'; name: 'EQ' | 'NE' | 'LT' | 'LTE' | 'GT' | 'GTE'; children: [Node, Node] }
  | { type: 'MultiSelectHash'; children: { name: string; value: Node }[] }
  | { type: 'Function'; name: string; children: Node[] };
type NodeOf<Type> = Node & { type: Type };

function parse(expression: string): Node {
  const jmespath = createRequire(import.meta.url)('jmespath') as { compile(expression: string): Node };
  try {
    return jmespath.compile(expression);
  } catch (error) {
    return invalid(`invalid JMESPath expression '${expression}': ${messageOf(error)}`);
  }
}

function evaluate(node: Node, current: Value): Value {
  switch (node.type) {
    case 'Field':
      return isMapping(current) ? (current.get(node.name) ?? null) : null;
    case 'Identity':
    case 'Current':
      return current;
    case 'Literal':
      return toValue(node.value);
    case 'Index':
      return Array.isArray(current) ? (current.at(node.value) ?? null) : null;
    case 'Slice':
      return Array.isArray(current) ? slice(current, node.children) : null;
    case 'Subexpression':
    case 'IndexExpression':
    case 'Pipe':
      return node.children.reduce<Value>((result, child) => evaluate(child, result), current);
    case 'Flatten': {
      const list = evaluate(node.children[0], current);
      return Array.isArray(list) ? list.flatMap((item) => item) : null;
    }
    case 'NotExpression':
      return !isTrue(evaluate(node.children[0], current));
    case 'OrExpression':
    case 'AndExpression': {
      const left = evaluate(node.children[0], current);
      return isTrue(left) === (node.type === 'OrExpression') ? left : evaluate(node.children[1], current);
    }
    case 'Projection':
    case 'ValueProjection':
    case 'FilterProjection':
      return project(node, current);
    case 'Comparator':
      return compare(node.name, evaluate(node.children[0], current), evaluate(node.children[1], current));
    case 'MultiSelectList':
      return current === null ? null : node.children.map((child) => evaluate(child, current));
    case 'MultiSelectHash':
      return current === null
        ? null
        : new Map(node.children.map(({ name, value }) => [name, evaluate(value, current)]));
    case 'Function':
      return call(node, current);
    case 'ExpressionReference':
      return invalid('&expression may only be the argument of a function');
  }
}

function isTrue(value: Value): boolean {
  return jsonType(value) === 'number' || isTruthy(value);
}

function project(node: NodeOf<'Projection' | 'ValueProjection' | 'FilterProjection'>, current: Value): Value {
  const [source, projection, condition] = node.children;
  const base = evaluate(source, current);
  if (jsonType(base) !== (node.type === 'ValueProjection' ? 'object' : 'array')) return null;
  return elementsOf(base)
    .filter((item) => !condition || isTrue(evaluate(condition, item)))
    .map((item) => evaluate(projection, item))
    .filter((item) => item !== null);
}

function compare(operator: NodeOf<'Comparator'>['name'], left: Value, right: Value): boolean | null {
  if (operator === 'EQ' || operator === 'NE') {
    return (jsonType(left) === jsonType(right) && pyEquals(left, right)) === (operator === 'EQ');
  }
  if (![left, right].every((side) => ['number', 'string'].includes(jsonType(side)))) return null;
  const order = pyCompare(left, right);
  return { LT: order < 0, LTE: order <= 0, GT: order > 0, GTE: order >= 0 }[operator];
}

function slice(list: readonly Value[], [start, stop, givenStep]: [Bound, Bound, Bound]): Value[] {
  const step = givenStep ?? 1;
  if (step === 0) invalid('slice step cannot be zero');
  // Bounds of a backward slice, as bounds in the reversed list.
  const mirrored = (bound: Bound): number | undefined => (bound === null ? undefined : -bound - 1);
  const range =
    step > 0 ? list.slice(start ?? 0, stop ?? undefined) : list.toReversed().slice(mirrored(start), mirrored(stop));
  return range.filter((_, index) => index % step === 0);
}

function call({ name, children }: NodeOf<'Function'>, current: Value): Value {
  const body = JMESPATH_FUNCTIONS.get(name) ?? invalid(`Unknown function: ${name}()`);
  if (body.length > 0 && body.length !== children.length) invalid(`${name}() takes ${body.length} argument(s)`);
  const args = children.map((child): Argument =>
    child.type === 'ExpressionReference' ? (item) => evaluate(child.children[0], item) : evaluate(child, current),
  );
  return body(...args);
}

export const jsonQuery = defineFilter({ expr: REQUIRED }, (input, { expr }) => {
  assertDefined(input);
  return evaluate(parse(expectText(expr, 'the query')), input);
});
