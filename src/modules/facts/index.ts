import type { ModuleLoaders } from '../../engine/module.js';

export const factModules: ModuleLoaders = {
  'ansible.builtin.setup': async () => (await import('./setup.js')).setup,
  'ansible.builtin.gather_facts': async () => (await import('./setup.js')).gatherFacts,
  'ansible.builtin.service_facts': async () => (await import('./service-facts.js')).serviceFacts,
  'ansible.builtin.package_facts': async () => (await import('./package-facts.js')).packageFacts,
  'ansible.builtin.mount_facts': async () => (await import('./mount-facts.js')).mountFacts,
};
