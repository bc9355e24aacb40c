import type { ModuleLoaders } from '../../engine/module.js';

export const fileModules: ModuleLoaders = {
  'ansible.builtin.assemble': async () => (await import('./assemble.js')).assembleModule,
  'ansible.builtin.blockinfile': async () => (await import('./blockinfile.js')).blockinfileModule,
  'ansible.builtin.copy': async () => (await import('./copy.js')).copyModule,
  'ansible.builtin.fetch': async () => (await import('./fetch.js')).fetchModule,
  'ansible.builtin.file': async () => (await import('./file.js')).fileModule,
  'ansible.builtin.find': async () => (await import('./find.js')).findModule,
  'ansible.builtin.lineinfile': async () => (await import('./lineinfile.js')).lineinfileModule,
  'ansible.builtin.replace': async () => (await import('./replace.js')).replaceModule,
  'ansible.builtin.slurp': async () => (await import('./slurp.js')).slurpModule,
  'ansible.builtin.stat': async () => (await import('./stat.js')).statModule,
  'ansible.builtin.tempfile': async () => (await import('./tempfile.js')).tempfileModule,
  'ansible.builtin.template': async () => (await import('./template.js')).templateModule,
  'ansible.builtin.unarchive': async () => (await import('./unarchive.js')).unarchiveModule,
  'community.general.ini_file': async () => (await import('./ini-file.js')).iniFileModule,
  'ansible.posix.synchronize': async () => (await import('./synchronize.js')).synchronizeModule,
  'community.general.archive': async () => (await import('./archive.js')).archiveModule,
};
