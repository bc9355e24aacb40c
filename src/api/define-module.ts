import type { Module, ModuleArguments } from './extension-types.js';

/** Gives `inspect` the types of the declared arguments. */
export function defineModule<const Declared extends ModuleArguments>(module: Module<Declared>): Module {
  return module as unknown as Module;
}
