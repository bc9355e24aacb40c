import type { ModuleLoaders } from '../../engine/module.js';

export const packageModules: ModuleLoaders = {
  'ansible.builtin.apt': async () => (await import('./apt/apt.js')).aptModule,
  'ansible.builtin.apt_key': async () => (await import('./keys/apt-key.js')).aptKeyModule,
  'ansible.builtin.apt_repository': async () => (await import('./apt/apt-repository.js')).aptRepositoryModule,
  'ansible.builtin.deb822_repository': async () => (await import('./apt/deb822-repository.js')).deb822RepositoryModule,
  'ansible.builtin.debconf': async () => (await import('./apt/debconf.js')).debconfModule,
  'ansible.builtin.dnf': async () => (await import('./dnf/dnf.js')).dnfModule,
  'ansible.builtin.dnf5': async () => (await import('./dnf/dnf.js')).dnfModule,
  'ansible.builtin.dpkg_selections': async () => (await import('./apt/dpkg-selections.js')).dpkgSelectionsModule,
  'ansible.builtin.package': async () => (await import('./package.js')).packageModule,
  'ansible.builtin.pip': async () => (await import('./pip/pip.js')).pipModule,
  'ansible.builtin.rpm_key': async () => (await import('./keys/rpm-key.js')).rpmKeyModule,
  'ansible.builtin.yum': async () => (await import('./dnf/dnf.js')).dnfModule,
  'ansible.builtin.yum_repository': async () => (await import('./dnf/yum-repository.js')).yumRepositoryModule,
  'community.general.apk': async () => (await import('./apk.js')).apkModule,
  'community.general.dpkg_divert': async () => (await import('./apt/dpkg-divert.js')).dpkgDivertModule,
  'community.general.pacman': async () => (await import('./pacman.js')).pacmanModule,
  'community.general.zypper': async () => (await import('./zypper.js')).zypperModule,
};
