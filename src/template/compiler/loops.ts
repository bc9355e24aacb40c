import { iterate } from '../../values/collections.js';
import { isTruthy } from '../../values/compare.js';
import type { Value } from '../../values/value.js';
import type { Frame } from '../runtime/frame.js';
import { LoopContext } from '../runtime/objects.js';
import type { Output } from '../runtime/output.js';
import type { LoopSignal, Step } from '../runtime/program.js';
import type { StatementOf } from '../syntax/ast.js';
import { compileExpression } from './expressions.js';
import { compileBody } from './statements.js';
import { assign } from './targets.js';

export function compileFor(statement: StatementOf<'for'>): Step {
  const source = compileExpression(statement.source);
  const filter = statement.filter && compileExpression(statement.filter);
  const body = compileBody(statement.body);
  const otherwise = compileBody(statement.otherwise);

  function frameFor(item: Value, outer: Frame): Frame {
    const frame = outer.inner();
    outer.reach(statement.line);
    outer.render.countStep();
    assign(statement.target, item, frame);
    return frame;
  }

  function run(iterable: Value, depth: number, outer: Frame, output: Output): LoopSignal | void {
    const all = iterate(iterable);
    const items = filter ? all.filter((item) => isTruthy(filter(frameFor(item, outer)))) : all;
    if (items.length === 0) return otherwise(outer.inner(), output);
    const recurse = (children: Value): Value =>
      outer.render.capture((frame, captured) => run(children, depth + 1, frame, captured), outer);
    const loop = new LoopContext(items, depth, statement.recursive ? recurse : undefined);
    for (; loop.index < items.length; loop.index++) {
      const frame = frameFor(items[loop.index]!, outer);
      frame.set('loop', loop);
      if (body(frame, output) === 'break') break;
    }
  }

  return (frame, output) => run(source(frame), 0, frame, output);
}
