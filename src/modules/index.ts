import type { ModuleAdapters, ModuleLoaders } from '../engine/module.js';
import { commandModules } from './commands/index.js';
import { connectionModules } from './connection/index.js';
import { controlModules } from './control/index.js';
import { factModules } from './facts/index.js';
import { fileModules } from './files/index.js';
import { netModules } from './net/index.js';
import { packageModules } from './packages/index.js';
import { systemModules } from './system/index.js';

export const moduleAdapters: ModuleAdapters = {
  asynchronous: async (module, options) => (await import('./jobs/asynchronous.js')).asynchronous(module, options),
  fromProgram: async (program, settings) => (await import('./bridge/index.js')).programModule(program, settings),
};

/** Every Ansible module that tsprov has. */
export const builtinModules: ModuleLoaders = {
  ...commandModules,
  ...connectionModules,
  ...controlModules,
  ...factModules,
  ...fileModules,
  ...netModules,
  ...packageModules,
  ...systemModules,
};
