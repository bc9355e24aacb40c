import type { SourcePosition } from '../core/source.js';
import { isMapping, isNumeric } from '../values/compare.js';
import { PyError } from '../values/errors.js';
import { parsePythonLiteral } from '../values/literal.js';
import { Tuple, type Value } from '../values/value.js';
import { toTemplateError } from './errors.js';
import { Frame } from './runtime/frame.js';
import { runTemplate } from './runtime/inheritance.js';
import { Output, printed } from './runtime/output.js';
import type { LoadedProgram, Program } from './runtime/program.js';
import { Render, type RenderContext } from './runtime/render.js';
import { containerToData } from './text-to-data.js';

// How a program's result becomes a value, by the rules of Ansible.

const BARE_NAME = /^\{\{\s*\w+\s*\}\}/;

/** A template inside a YAML value: text, unless it spells a list, dict or boolean, or is a lone variable. */
export function renderValue(
  context: RenderContext,
  program: Program,
  source: string,
  position: SourcePosition | undefined,
): Value {
  if (program.soleVariable !== undefined && BARE_NAME.test(source)) {
    const raw = context.rawVariable(program.soleVariable);
    if (raw === null || isNumeric(raw)) return raw;
  }
  const value = run(new Render(context, { program, file: undefined }, position, true), (frame) => {
    const { render } = frame;
    if (program.sole) return soleValue(program.sole.evaluate(frame), program.sole.mayBeKeptText, render);
    const output = new Output();
    runTemplate(render.root, frame, output);
    return render.valueOf(output.text, output.mayBeKeptText);
  });
  return typeof value === 'string' ? withTrailingNewlines(value, source, program) : value;
}

/** A template inside a YAML value whose one expression keeps its type. One that writes nothing gives null. */
export function renderNative(
  context: RenderContext,
  program: Program,
  source: string,
  position: SourcePosition | undefined,
  readsLiterals: boolean,
): Value {
  const output = new Output();
  run(new Render(context, { program, file: undefined }, position, readsLiterals), (frame) => {
    if (program.sole) output.writeValue(program.sole.evaluate(frame), program.sole.mayBeKeptText);
    else runTemplate(frame.render.root, frame, output);
  });
  const { value, mayBeKeptText } = output;
  if (typeof value !== 'string')
    return isMapping(value) || Array.isArray(value) ? (containerToData(value) ?? value) : value;
  const literal =
    readsLiterals && !(mayBeKeptText && context.isKeptText(value)) ? parsePythonLiteral(value) : undefined;
  return literal === undefined || typeof literal === 'string' ? withTrailingNewlines(value, source, program) : literal;
}

export function renderText(
  context: RenderContext,
  template: LoadedProgram,
  source: string,
  convertsData: boolean,
): string {
  const output = new Output();
  run(new Render(context, template, undefined, convertsData), (frame) => runTemplate(template, frame, output));
  return withTrailingNewlines(output.text, source, template.program);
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

function soleValue(value: Value, mayBeKeptText: boolean, render: Render): Value {
  if (typeof value === 'boolean') return value;
  const isContainer = isMapping(value) || (Array.isArray(value) && !(value instanceof Tuple));
  return (isContainer ? containerToData(value) : undefined) ?? render.valueOf(printed(value), mayBeKeptText);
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
