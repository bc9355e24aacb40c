import { ModuleFailure } from '../../engine/module.js';

/** Fails on a name that a package manager would take for one of its options. */
export function refuseOptionLike(names: readonly string[]): void {
  const odd = names.find((name) => name.startsWith('-'));
  if (odd !== undefined) throw new ModuleFailure(`'${odd}' is no package's name`);
}
