import type { ModuleLoaders } from '../../engine/module.js';

export const netModules: ModuleLoaders = {
  'ansible.builtin.get_url': async () => (await import('./get-url.js')).getUrlModule,
  'ansible.builtin.git': async () => (await import('./git.js')).gitModule,
  'ansible.builtin.subversion': async () => (await import('./subversion.js')).subversionModule,
  'ansible.builtin.uri': async () => (await import('./uri.js')).uriModule,
};
