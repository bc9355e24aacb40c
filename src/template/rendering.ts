import type { SourcePosition } from '../core/source.js';
import { isMapping, isNumeric } from '../values/compare.js';
import { PyError } from '../values/errors.js';
import { assertDefined } from '../values/undefined.js';
import { Tuple, type Value } from '../values/value.js';
import { toTemplateError } from './errors.js';
import { Frame } from './runtime/frame.js';
import { runTemplate } from './runtime/inheritance.js';
import { printed, type Output } from './runtime/output.js';
import type { LoadedProgram, Program } from './runtime/program.js';
import { Render, type RenderContext } from './runtime/render.js';
import { containerToData, withoutViews } from './text-to-data.js';

// How a program's result becomes a value, by the rules of Ansible.

const BARE_NAME = /^\{\{\s*\w+\s*\}\}/;

/** A template inside a YAML value. */
export function renderValue(
  context: RenderContext,
  program: Program,
  source: string,
  position: SourcePosition | undefined,
): Value {
  const isText = context.typing === 'text';
  if (isText && program.soleVariable !== undefined && BARE_NAME.test(source)) {
    const raw = context.rawVariable(program.soleVariable);
    if (raw === null || isNumeric(raw)) return raw;
  }
  const render = new Render(context, { program, file: undefined }, position, true);
  const value = run(render, (frame) =>
    isText && program.sole
      ? soleValue(program.sole.evaluate(frame), program.sole.mayBeKeptText, render)
      : render.valueOf(outputOf(frame)),
  );
  return typeof value === 'string'
    ? withTrailingNewlines(value, source, program)
    : isText
      ? value
      : withoutViews(value);
}

/** A template file: text, unless `keepsType` lets a typing other than `text` give a value. */
export function renderFile(
  context: RenderContext,
  template: LoadedProgram,
  source: string,
  { convertsData, keepsType }: Readonly<Record<'convertsData' | 'keepsType', boolean>>,
): Value {
  const render = new Render(context, template, undefined, convertsData);
  return run(render, (frame) => {
    const output = outputOf(frame);
    const isValue = render.typing === 'native' || (keepsType && render.typing === 'literal');
    const value = isValue ? withoutViews(render.valueOf(output)) : output.text;
    if (typeof value === 'string') return withTrailingNewlines(value, source, template.program);
    assertDefined(value);
    return keepsType ? value : output.text;
  });
}

/** A bare expression's own value, passed through `finish` so that its errors too get a position. */
export function evaluateExpression<Result>(
  context: RenderContext,
  program: Program,
  position: SourcePosition | undefined,
  finish: (value: Value) => Result,
): Result {
  const render = new Render(context, { program, file: undefined }, position, true);
  return run(render, (frame) => finish(program.sole!.evaluate(frame)));
}

function run<Result>(render: Render, body: (top: Frame) => Result): Result {
  try {
    return body(new Frame(render, render.root.file));
  } catch (error) {
    if (!(error instanceof PyError)) throw toTemplateError(error, render.position);
    error.position ??= render.position;
    throw error;
  }
}

function outputOf(top: Frame): Output {
  const output = top.render.newOutput();
  runTemplate(top.render.root, top, output);
  return output;
}

function soleValue(value: Value, mayBeKeptText: boolean, render: Render): Value {
  if (typeof value === 'boolean') return value;
  const isContainer = isMapping(value) || (Array.isArray(value) && !(value instanceof Tuple));
  return (isContainer ? containerToData(value) : undefined) ?? render.readAsData(printed(value), mayBeKeptText);
}

/** Jinja drops newlines at the end, and Ansible puts back as many as the source had. */
function withTrailingNewlines(text: string, source: string, { dialect }: Program): string {
  const wanted = trailingNewlines(source);
  return wanted === 0 ? text : text + dialect.newlineSequence.repeat(Math.max(0, wanted - trailingNewlines(text)));
}

function trailingNewlines(text: string): number {
  let count = 0;
  while (text[text.length - 1 - count] === '\n') count++;
  return count;
}
