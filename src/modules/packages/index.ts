import type { ModuleLoaders } from '../../engine/module.js';

export const packageModules: ModuleLoaders = {
  'ansible.builtin.apt': async () => (await import('./apt/apt.js')).aptModule,
  'ansible.builtin.dnf': async () => (await import('./dnf/dnf.js')).dnfModule,
  'ansible.builtin.dnf5': async () => (await import('./dnf/dnf.js')).dnfModule,
  'ansible.builtin.package': async () => (await import('./package.js')).packageModule,
  'ansible.builtin.yum': async () => (await import('./dnf/dnf.js')).dnfModule,
};
