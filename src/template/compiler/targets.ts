import { iterate } from '../../values/collections.js';
import { PyError } from '../../values/errors.js';
import type { Value } from '../../values/value.js';
import type { Frame } from '../runtime/frame.js';
import { Namespace } from '../runtime/objects.js';
import type { Target } from '../syntax/ast.js';

export function assign(target: Target, value: Value, frame: Frame): void {
  if (target.type === 'name') return frame.set(target.name, value);
  if (target.type === 'unpack') return unpack(target.targets, iterate(value), frame);
  const namespace = frame.get(target.namespace);
  if (!(namespace instanceof Namespace)) {
    const fix = `Create it with {% set ${target.namespace} = namespace() %}, or change a dict with update().`;
    throw new PyError('TemplateError', 'cannot assign attribute on non-namespace object', fix);
  }
  namespace.attributes.set(target.name, value);
}

function unpack(targets: readonly Target[], items: readonly Value[], frame: Frame): void {
  if (items.length !== targets.length) {
    const problem = items.length > targets.length ? 'too many' : 'not enough';
    throw new PyError('ValueError', `${problem} values to unpack (expected ${targets.length}, got ${items.length})`);
  }
  targets.forEach((target, index) => assign(target, items[index]!, frame));
}
