import type { ModuleLoaders } from '../../engine/module.js';

export const systemModules: ModuleLoaders = {
  'ansible.builtin.group': async () => (await import('./accounts/group.js')).groupModule,
  'ansible.builtin.hostname': async () => (await import('./hostname.js')).hostnameModule,
  'ansible.builtin.service': async () => (await import('./services/service.js')).serviceModule,
  'ansible.builtin.systemd': async () => (await import('./services/systemd-service.js')).systemdServiceModule,
  'ansible.builtin.systemd_service': async () => (await import('./services/systemd-service.js')).systemdServiceModule,
  'ansible.builtin.sysvinit': async () => (await import('./services/sysvinit.js')).sysvinitModule,
  'ansible.builtin.user': async () => (await import('./accounts/user.js')).userModule,
  'ansible.posix.mount': async () => (await import('./storage/mount.js')).mountModule,
  'ansible.posix.seboolean': async () => (await import('./kernel/seboolean.js')).sebooleanModule,
  'ansible.posix.selinux': async () => (await import('./kernel/selinux.js')).selinuxModule,
  'ansible.posix.sysctl': async () => (await import('./kernel/sysctl.js')).sysctlModule,
  'community.general.modprobe': async () => (await import('./kernel/modprobe.js')).modprobeModule,
};
