import { sh } from '../../../transport/command.js';
import { words } from '../../support/system-tools.js';
import type { Collector } from '../collector.js';

export const platform: Collector = {
  names: ['platform', 'system', 'kernel', 'kernel_version', 'machine', 'machine_id', 'architecture'],
  minimal: true,
  files: ['/var/lib/dbus/machine-id', '/etc/machine-id'],
  commands: {
    uname: sh`uname=$(uname -snrvm); echo "$uname"`,
    bits: sh`getconf LONG_BIT`,
    // The names of the host's first address, which is how Python finds the full name.
    names: sh`node=\${uname#* }; address=$(limited getent ahosts "\${node%% *}") && limited getent hosts "\${address%% *}"`,
  },
  collect(survey) {
    const [, system, nodename = '', kernel, kernelVersion, machine = ''] =
      /^(\S+) (\S+) (\S+) (.*) (\S+)$/m.exec(survey.output('uname')) ?? [];
    const names = words(survey.output('names').split('\n')[0]!).slice(1);
    const fqdn = names.find((name) => name.includes('.')) ?? names[0] ?? nodename;
    const bits = survey.output('bits').trim() || (/64|s390x/.test(machine) ? '64' : '32');
    const architecture = /^i[3-6]86$/.test(machine) ? 'i386' : machine;
    const isIntel = architecture === 'i386' || architecture === 'x86_64';
    return {
      system,
      kernel,
      kernel_version: kernelVersion,
      machine,
      fqdn,
      hostname: nodename.split('.')[0],
      nodename,
      domain: fqdn.split('.').slice(1).join('.'),
      userspace_bits: bits,
      architecture,
      userspace_architecture: isIntel ? { 32: 'i386', 64: 'x86_64' }[bits] : undefined,
      machine_id: survey.file('/var/lib/dbus/machine-id') ?? survey.file('/etc/machine-id'),
    };
  },
};

export const serviceManager: Collector = {
  names: ['service_mgr'],
  minimal: true,
  needs: ['platform', 'distribution'],
  files: ['/proc/1/comm'],
  paths: ['/run/systemd/system', '/sbin/openrc', '/sbin/initctl', '/etc/init.d'],
  links: ['/sbin/init'],
  collect(survey, { system }) {
    if (system === 'Darwin') return { service_mgr: 'launchd' };
    if (survey.system.endsWith('BSD')) return { service_mgr: 'bsdinit' };
    const init = survey.file('/proc/1/comm');
    // A shell or a plain "init" as the first process says nothing.
    if (init && init !== 'init' && !init.endsWith('sh')) {
      return { service_mgr: { 'openrc-init': 'openrc', procd: 'openwrt_init', 'runit-init': 'runit' }[init] ?? init };
    }
    const signs = {
      systemd: survey.exists('/run/systemd/system') || survey.linkName('/sbin/init') === 'systemd',
      upstart: survey.exists('/sbin/initctl'),
      openrc: survey.exists('/sbin/openrc'),
      sysvinit: survey.exists('/etc/init.d'),
    };
    return { service_mgr: Object.entries(signs).find(([, isPresent]) => isPresent)?.[0] ?? 'service' };
  },
};

export const user: Collector = {
  names: [
    'user',
    'user_id',
    'user_uid',
    'user_gid',
    'user_gecos',
    'user_dir',
    'user_shell',
    'real_user_id',
    'effective_user_id',
    'effective_group_ids',
  ],
  minimal: true,
  commands: {
    id: sh`id`,
    account: sh`name=\${LOGNAME:-\${USER:-$(id -un)}}; getent passwd "$name" || grep "^$name:" /etc/passwd`,
  },
  collect(survey) {
    const [name, , uid, gid, gecos, home, shell] = survey.output('account').split('\n')[0]!.split(':');
    const id = (kind: string): number | undefined => {
      const digits = new RegExp(`\\b${kind}=(\\d+)`).exec(survey.output('id'))?.[1];
      return digits === undefined ? undefined : Number(digits);
    };
    return {
      user_id: name || /\((.*?)\)/.exec(survey.output('id'))?.[1],
      user_uid: uid ? Number(uid) : id('uid'),
      user_gid: gid ? Number(gid) : id('gid'),
      user_gecos: gecos,
      user_dir: home ?? survey.environment.get('HOME'),
      user_shell: shell ?? survey.environment.get('SHELL'),
      real_user_id: id('uid'),
      effective_user_id: id('euid') ?? id('uid'),
      real_group_id: id('gid'),
      effective_group_id: id('egid') ?? id('gid'),
    };
  },
};

/** Roles choose package names by these facts, so a host that has Python reports it. */
export const python: Collector = {
  names: ['python', 'python_version'],
  minimal: true,
  commands: {
    python: sh`for python in /usr/bin/python3 /usr/libexec/platform-python python3; do
  command -v $python && { $python -V; break; }; done`,
  },
  collect(survey) {
    const found = /^(.+)\nPython ((\d+)\.(\d+)\.(\d+))/.exec(survey.output('python'));
    if (!found) return {};
    const [major, minor, micro] = found.slice(3).map(Number);
    return {
      python_version: found[2],
      python: {
        version: { major, minor, micro, releaselevel: 'final', serial: 0 },
        version_info: [major, minor, micro, 'final', 0],
        executable: found[1],
      },
    };
  },
};
