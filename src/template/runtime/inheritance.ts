import { defineFunction } from '../../values/callable.js';
import { PyError } from '../../values/errors.js';
import { Undefined } from '../../values/undefined.js';
import type { Value } from '../../values/value.js';
import type { Frame, Lineage } from './frame.js';
import { TemplateModule } from './objects.js';
import type { Output } from './output.js';
import type { LoadedProgram } from './program.js';

/** Runs a whole template in `top`, and then the templates that it extends. */
export function runTemplate(template: LoadedProgram, top: Frame, output: Output): void {
  const lineage: Lineage = { blocks: new Map(), top };
  top.lineage = lineage;
  runLevel(template, lineage, output);
}

/** Runs a block's definition at `level`, where 0 is the child's. */
export function runBlock(name: string, level: number, outer: Frame, output: Output): void {
  const definitions = outer.lineage!.blocks.get(name)!;
  const { run, required, file } = definitions[level]!;
  if (required && level === 0) throw new PyError('TemplateError', `the required block '${name}' was not filled`);
  const frame = outer.inner(file);
  const hasParent = level + 1 < definitions.length;
  frame.set(
    'super',
    hasParent ? blockFunction(name, level + 1, outer) : new Undefined(`'${name}' has no parent block`),
  );
  frame.render.descend(() => run(frame, output));
}

/** `self`, whose attributes run the blocks. */
export function templateSelf({ blocks, top }: Lineage): Value {
  return new TemplateModule((name) => (blocks.has(name) ? blockFunction(name, 0, top) : undefined), '<Template>');
}

function runLevel({ program, file }: LoadedProgram, lineage: Lineage, output: Output): void {
  const { blocks, top } = lineage;
  for (const [name, block] of program.blocks) blocks.set(name, [...(blocks.get(name) ?? []), { ...block, file }]);
  top.file = file;
  program.run(top, output);
  const { parent } = lineage;
  if (!parent) return;
  lineage.parent = undefined;
  output.isMuted = false;
  top.render.descend(() => runLevel(parent, lineage, output));
}

function blockFunction(name: string, level: number, outer: Frame): Value {
  return defineFunction(name, {}, () =>
    outer.render.capture((frame, output) => runBlock(name, level, frame, output), outer),
  );
}
