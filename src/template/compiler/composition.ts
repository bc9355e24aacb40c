import { expectText } from '../../values/callable.js';
import { PyError } from '../../values/errors.js';
import { pyRepr } from '../../values/text.js';
import { Undefined } from '../../values/undefined.js';
import type { Value } from '../../values/value.js';
import { Frame } from '../runtime/frame.js';
import { runTemplate } from '../runtime/inheritance.js';
import { TemplateModule } from '../runtime/objects.js';
import type { LoadedProgram, Step } from '../runtime/program.js';
import type { StatementOf } from '../syntax/ast.js';
import { compileExpression } from './expressions.js';

// The statements that bring in another template.

export function compileExtends(statement: StatementOf<'extends'>): Step {
  const template = compileExpression(statement.template);
  return (frame, output) => {
    const lineage = frame.lineage!;
    if (frame !== lineage.top) throw new PyError('TemplateError', "'extends' works only at the top level");
    if (lineage.parent) throw new PyError('TemplateError', 'a template can extend only one other');
    lineage.parent = load(template(frame), frame);
    output.isMuted = true;
  };
}

export function compileInclude({ template, ignoreMissing, withContext }: StatementOf<'include'>): Step {
  const names = compileExpression(template);
  return (frame, output) => {
    const included = ignoreMissing ? find(names(frame), frame) : load(names(frame), frame);
    if (included) output.write(runApart(included, frame, withContext).toText());
  };
}

export function compileImport({ template, names, withContext }: StatementOf<'import'>): Step {
  const templateName = compileExpression(template);
  return (frame) => {
    const imported = load(templateName(frame), frame);
    const module = runApart(imported, frame, withContext);
    if (typeof names === 'string') return frame.set(names, module);
    for (const [name, alias] of names) {
      const value = module.attribute(name);
      frame.set(alias, value === undefined ? new Undefined(`${imported.file} does not export '${name}'`) : value);
    }
  };
}

function runApart(template: LoadedProgram, from: Frame, withContext: boolean): TemplateModule {
  const top = withContext ? from.inner() : new Frame(from.render, template.file, false);
  const output = from.render.newOutput();
  from.render.descend(() => runTemplate(template, top, output));
  return new TemplateModule((name) => (name.startsWith('_') ? undefined : top.names?.get(name)), output.text);
}

/** Takes a name, or a list of which the first that exists is used. */
function find(names: Value, { render }: Frame): LoadedProgram | undefined {
  const { program, file } = render.root;
  for (const name of Array.isArray(names) ? names.filter((each) => !(each instanceof Undefined)) : [names]) {
    const found = render.context.loadTemplate(expectText(name, "a template's name"), file, program.dialect);
    if (found) return found;
  }
  return undefined;
}

function load(names: Value, frame: Frame): LoadedProgram {
  const found = find(names, frame);
  if (found) return found;
  const fix = "Put it beside this template, or in the role's or playbook's templates folder; '..' is not followed.";
  throw new PyError('TemplateNotFound', `the template ${pyRepr(names)} was not found`, fix);
}
