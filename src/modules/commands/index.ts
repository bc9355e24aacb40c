import type { ModuleLoaders } from '../../engine/module.js';

export const commandModules: ModuleLoaders = {
  'ansible.builtin.async_status': async () => (await import('../jobs/async-status.js')).asyncStatusModule,
  'ansible.builtin.command': async () => (await import('./command.js')).commandModule,
  'ansible.builtin.expect': async () => (await import('./expect.js')).expectModule,
  'ansible.builtin.raw': async () => (await import('./raw.js')).rawModule,
  'ansible.builtin.script': async () => (await import('./script.js')).scriptModule,
  'ansible.builtin.shell': async () => (await import('./shell.js')).shellModule,
};
