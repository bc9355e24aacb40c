import type { SourcePosition } from '../core/source.js';
import { TemplateString, trustedText } from '../values/value.js';
import { requirePlugin } from './call-plugin.js';
import { toTemplateError } from './errors.js';
import type { Programs } from './program-cache.js';
import { sharedStateOf } from './shared-state.js';
import type { TemplateEnvironment } from './templar.js';

// Each check throws TemplateError for wrong syntax, or for a filter, test or lookup that does not exist, even in a
// branch that might never run. The code is `template-plugin-missing` if the name is a collection's, and
// `template-plugin-unknown` for any other. Nothing is evaluated.

/** Checks a template inside a YAML value. */
export function checkTemplate(source: string, environment: TemplateEnvironment, position?: SourcePosition): void {
  check(sharedStateOf(environment).programs.strings, source, environment, position);
}

/** Checks a `when`, `until`, `failed_when` or `that` entry. */
export function checkCondition(source: string, environment: TemplateEnvironment, position?: SourcePosition): void {
  if (trustedText(source) instanceof TemplateString) checkTemplate(source, environment, position);
  else if (source !== '') check(sharedStateOf(environment).programs.conditions, source, environment, position);
}

function check(programs: Programs, source: string, { plugins }: TemplateEnvironment, start?: SourcePosition): void {
  let position = start;
  try {
    for (const { kind, name, line } of programs.parse(source, start).pluginUses) {
      position = programs.positionOf(start, line);
      requirePlugin<unknown>(kind, plugins[`${kind}s`], name);
    }
  } catch (error) {
    throw toTemplateError(error, position);
  }
}
