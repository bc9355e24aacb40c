import type { ModuleLoaders } from '../../engine/module.js';

export const connectionModules: ModuleLoaders = {
  'ansible.builtin.ping': async () => (await import('./ping.js')).ping,
  'ansible.builtin.wait_for': async () => (await import('./wait-for.js')).waitFor,
  'ansible.builtin.wait_for_connection': async () => (await import('./wait-for-connection.js')).waitForConnection,
  'ansible.builtin.reboot': async () => (await import('./reboot.js')).reboot,
};
