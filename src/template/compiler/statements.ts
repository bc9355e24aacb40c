import { isTruthy } from '../../values/compare.js';
import { isTextFilter } from '../call-plugin.js';
import { findMethod } from '../methods/index.js';
import { runBlock } from '../runtime/inheritance.js';
import type { Evaluator, Program, Step } from '../runtime/program.js';
import type { Body, Expression, ParsedTemplate, Statement, StatementOf, Target } from '../syntax/ast.js';
import { compileFilterCall } from './calls.js';
import { compileExtends, compileImport, compileInclude } from './composition.js';
import { compileExpression } from './expressions.js';
import { compileFor } from './loops.js';
import { compileCallBlock, compileMacro } from './macros.js';
import { assign } from './targets.js';

/** Filters that hand on a value that they were given. */
const CHOOSING_FILTER = /(?:^|\.)(?:default|d|ternary|mandatory|first|last|random|extract)$/;

export function compileProgram({ body, blocks, dialect, mayMutate }: ParsedTemplate): Program {
  const sole = body.length === 1 && body[0]!.type === 'output' ? body[0]!.value : undefined;
  return {
    dialect,
    mayMutate,
    run: compileBody(body),
    blocks: new Map(Array.from(blocks, ([name, block]) => [name, { ...block, run: compileBody(block.body) }])),
    sole: sole && { evaluate: compileExpression(sole), mayBeKeptText: mayBeKeptText(sole) },
    soleVariable: sole?.type === 'name' ? sole.name : undefined,
  };
}

export function compileBody(body: Body): Step {
  const steps = body.map((statement) => ({ line: statement.line, run: compileStatement(statement) }));
  return (frame, output) => {
    for (const { line, run } of steps) {
      frame.reach(line);
      const signal = run(frame, output);
      if (signal) return signal;
    }
    return undefined;
  };
}

function compileStatement(statement: Statement): Step {
  switch (statement.type) {
    case 'text':
      return (_, output) => output.write(statement.text);
    case 'output':
      return compileOutput(compileExpression(statement.value), mayBeKeptText(statement.value));
    case 'filter':
      return compileOutput(compileFilteredBody(statement), false);
    case 'do':
      return compileEffect(compileExpression(statement.value));
    case 'if':
      return compileIf(statement);
    case 'for':
      return compileFor(statement);
    case 'break':
    case 'continue':
      return () => statement.type;
    case 'set':
      return compileAssignment(statement.target, compileExpression(statement.value));
    case 'set-block':
      return compileAssignment(statement.target, compileFilteredBody(statement));
    case 'macro':
      return compileAssignment({ type: 'name', name: statement.macro.name }, compileMacro(statement.macro));
    case 'with':
      return compileWith(statement);
    case 'call':
      return compileCallBlock(statement);
    case 'block':
      return compileBlock(statement);
    case 'extends':
      return compileExtends(statement);
    case 'include':
      return compileInclude(statement);
    case 'import':
      return compileImport(statement);
  }
}

/** Whatever makes new text, as in `x | to_json | trim`, undoes what `to_json` did to keep it text. */
function mayBeKeptText(expression: Expression): boolean {
  switch (expression.type) {
    case 'filter':
      return isTextFilter(expression.call.name) || CHOOSING_FILTER.test(expression.call.name);
    case 'binary':
      return expression.operator === 'and' || expression.operator === 'or';
    case 'call':
      return expression.callee.type !== 'attribute' || !findMethod('', expression.callee.name);
    default:
      return expression.type !== 'concat' && expression.type !== 'slice';
  }
}

function compileOutput(value: Evaluator, mayBeKept: boolean): Step {
  return (frame, output) => {
    if (!output.isMuted) output.writeValue(value(frame), mayBeKept);
  };
}

function compileEffect(value: Evaluator): Step {
  return (frame) => void value(frame);
}

function compileAssignment(target: Target, value: Evaluator): Step {
  return (frame) => assign(target, value(frame), frame);
}

function compileIf(statement: StatementOf<'if'>): Step {
  const test = compileExpression(statement.test);
  const body = compileBody(statement.body);
  const otherwise = compileBody(statement.otherwise);
  return (frame, output) => (isTruthy(test(frame)) ? body : otherwise)(frame, output);
}

function compileFilteredBody(statement: StatementOf<'filter' | 'set-block'>): Evaluator {
  const body = compileBody(statement.body);
  const filters = statement.filters.map(compileFilterCall);
  return (frame) => filters.reduce((value, filter) => filter(frame, value), frame.render.capture(body, frame.inner()));
}

function compileWith(statement: StatementOf<'with'>): Step {
  const assignments = statement.assignments.map(([target, value]) => ({ target, value: compileExpression(value) }));
  const body = compileBody(statement.body);
  return (outer, output) => {
    const frame = outer.inner();
    for (const { target, value } of assignments) assign(target, value(outer), frame);
    return body(frame, output);
  };
}

function compileBlock({ name, scoped }: StatementOf<'block'>): Step {
  return (frame, output) => {
    if (!output.isMuted) runBlock(name, 0, scoped ? frame : frame.lineage!.top, output);
  };
}
