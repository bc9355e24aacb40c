import type { ModuleLoaders } from '../../engine/module.js';

export const controlModules: ModuleLoaders = {
  'ansible.builtin.add_host': async () => (await import('./add-host.js')).addHostModule,
  'ansible.builtin.assert': async () => (await import('./assert.js')).assertModule,
  'ansible.builtin.debug': async () => (await import('./debug.js')).debugModule,
  'ansible.builtin.fail': async () => (await import('./fail.js')).failModule,
  'ansible.builtin.group_by': async () => (await import('./group-by.js')).groupByModule,
  'ansible.builtin.include_vars': async () => (await import('./include-vars.js')).includeVarsModule,
  'ansible.builtin.pause': async () => (await import('./pause.js')).pauseModule,
  'ansible.builtin.set_fact': async () => (await import('./set-fact.js')).setFactModule,
  'ansible.builtin.set_stats': async () => (await import('./set-stats.js')).setStatsModule,
  'ansible.builtin.validate_argument_spec': async () =>
    (await import('./validate-argument-spec.js')).validateArgumentSpecModule,
};
