import { PyFunction, type Keywords } from '../../values/callable.js';
import { PyError } from '../../values/errors.js';
import { Undefined } from '../../values/undefined.js';
import { tuple, type Value } from '../../values/value.js';
import type { Frame } from '../runtime/frame.js';
import { printed } from '../runtime/output.js';
import type { Evaluator, Step } from '../runtime/program.js';
import type { MacroDefinition, StatementOf } from '../syntax/ast.js';
import { callValue, compileArguments } from './calls.js';
import { compileExpression } from './expressions.js';
import { compileBody } from './statements.js';

class Macro extends PyFunction {
  override readonly typeName = 'Macro';

  constructor(
    private readonly definition: MacroDefinition,
    call: PyFunction['call'],
  ) {
    super(definition.name, call);
  }

  override toText(): string {
    return `<Macro '${this.name}'>`;
  }

  override attribute(name: string): Value | undefined {
    const { parameters, usedNames } = this.definition;
    if (name === 'name') return this.name;
    if (name === 'arguments') return tuple(parameters.map((parameter) => parameter.name));
    const isFlag = ['catch_kwargs', 'catch_varargs', 'caller'].includes(name);
    return isFlag ? usedNames.has(name.replace('catch_', '')) : undefined;
  }
}

export function compileMacro(definition: MacroDefinition): Evaluator {
  const body = compileBody(definition.body);
  const fallbacks = definition.parameters.map(({ fallback }) => fallback && compileExpression(fallback));
  return (outer) => {
    const { file } = outer;
    return new Macro(definition, (args, keywords) => {
      const frame = outer.inner(file);
      bindArguments(definition, args, keywords, frame);
      definition.parameters.forEach(({ name }, index) => {
        if (frame.names?.has(name)) return;
        const fallback = fallbacks[index];
        frame.set(name, fallback ? fallback(frame) : new Undefined(`parameter '${name}' was not provided`));
      });
      return frame.render.capture(body, frame);
    });
  };
}

export function compileCallBlock(statement: StatementOf<'call'>): Step {
  const callee = compileExpression(statement.callee);
  const args = compileArguments(statement.args);
  const caller = compileMacro(statement.caller);
  return (frame, output) => {
    const keywords = new Map([...args.keywords(frame), ['caller', caller(frame)]]);
    output.write(printed(callValue(callee(frame), args.positional(frame), keywords)));
  };
}

function bindArguments(macro: MacroDefinition, args: readonly Value[], keywords: Keywords, frame: Frame): void {
  const { parameters, usedNames } = macro;
  const unused = new Map(keywords);
  const bindKeyword = (name: string): void => {
    if (unused.has(name)) frame.set(name, unused.get(name)!);
    unused.delete(name);
  };
  parameters.forEach(({ name }, index) => (index < args.length ? frame.set(name, args[index]!) : bindKeyword(name)));

  if (usedNames.has('caller') && !parameters.some(({ name }) => name === 'caller')) {
    frame.set('caller', new Undefined('No caller defined'));
    bindKeyword('caller');
  }
  if (usedNames.has('kwargs')) frame.set('kwargs', new Map(unused));
  else if (unused.size > 0) {
    throw new PyError('TypeError', `macro '${macro.name}' takes no keyword argument '${[...unused.keys()][0]}'`);
  }
  if (usedNames.has('varargs')) frame.set('varargs', tuple(args.slice(parameters.length)));
  else if (args.length > parameters.length) {
    throw new PyError('TypeError', `macro '${macro.name}' takes not more than ${parameters.length} argument(s)`);
  }
}
