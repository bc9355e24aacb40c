import type { Value } from '../../values/value.js';
import type { CallArguments, Expression, PluginCall, PluginUse } from './ast.js';

const MUTATING_METHODS = new Set<Value>(
  'append clear extend insert pop popitem remove reverse setdefault sort update __setitem__ __delitem__'.split(' '),
);

/** Filters that take the name of another plugin: its kind, and which argument it is. */
const NAMING_FILTERS = new Map<string, readonly [PluginUse['kind'], number]>([
  ['map', ['filter', 0]],
  ['select', ['test', 0]],
  ['reject', ['test', 0]],
  ['selectattr', ['test', 1]],
  ['rejectattr', ['test', 1]],
]);

export function isLookupFunction(callee: Expression): boolean {
  return callee.type === 'name' && ['lookup', 'query', 'q'].includes(callee.name);
}

/** What a template refers to, noted while it is parsed. */
export class Usage {
  /** The names read, in order. */
  readonly names: string[] = [];
  readonly plugins: PluginUse[] = [];
  mayMutate = false;

  noteMember(name: Value): void {
    this.mayMutate ||= MUTATING_METHODS.has(name);
  }

  notePlugin(kind: 'filter' | 'test', { name, args }: PluginCall, line: number): void {
    this.plugins.push({ kind, name, line });
    const naming = kind === 'filter' ? NAMING_FILTERS.get(name) : undefined;
    if (naming) this.noteNamed(naming[0], args.positional[naming[1]], line);
  }

  noteCall(callee: Expression, args: CallArguments, line: number): void {
    // The method's name may be computed, as in `list[name](1)`.
    this.mayMutate ||= callee.type !== 'name' && callee.type !== 'attribute';
    if (isLookupFunction(callee)) this.noteNamed('lookup', args.positional[0], line);
  }

  private noteNamed(kind: PluginUse['kind'], name: Expression | undefined, line: number): void {
    if (name?.type === 'constant' && typeof name.value === 'string')
      this.plugins.push({ kind, name: name.value, line });
  }
}
