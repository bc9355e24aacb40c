import type { ModuleAdapters, ModuleLoaders } from '../engine/module.js';
import { commandModules } from './commands/index.js';
import { connectionModules } from './connection/index.js';
import { controlModules } from './control/index.js';
import { cryptoModules } from './crypto/index.js';
import { factModules } from './facts/index.js';
import { fileModules } from './files/index.js';
import { kubernetesModules } from './kubernetes/index.js';
import { netModules } from './net/index.js';
import { packageModules } from './packages/index.js';
import { linuxOnly } from './support/systems.js';
import { systemModules } from './system/index.js';

export const moduleAdapters: ModuleAdapters = {
  asynchronous: async (module, options) => (await import('./jobs/asynchronous.js')).asynchronous(module, options),
  fromProgram: async (program, settings) => (await import('./bridge/index.js')).programModule(program, settings),
};

/** The modules of the mixed groups that need neither /proc nor Linux's own tools. */
const PORTABLE = [
  ...['command', 'raw', 'script', 'shell', 'ping', 'wait_for', 'wait_for_connection'],
  ...['gather_facts', 'setup', 'pip', 'cron', 'known_hosts'],
].map((name) => `ansible.builtin.${name}`);

/** Every Ansible module that tsprov has. */
export const builtinModules: ModuleLoaders = {
  ...controlModules,
  ...cryptoModules,
  ...fileModules,
  ...kubernetesModules,
  ...netModules,
  ...linuxOnly(
    { ...commandModules, ...connectionModules, ...factModules, ...packageModules, ...systemModules },
    PORTABLE,
  ),
};
