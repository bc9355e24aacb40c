import { sh } from '../../../transport/command.js';
import { words } from '../../support/system-tools.js';
import type { Collector } from '../collector.js';
import { assignmentsIn } from '../survey.js';

const KEY_TYPES = ['dsa', 'rsa', 'ecdsa', 'ed25519'];

const selinux: Collector = {
  names: ['selinux'],
  minimal: true,
  files: ['/sys/fs/selinux/enforce', '/sys/fs/selinux/policyvers', '/etc/selinux/config'],
  paths: ['/etc/selinux/config'],
  collect(survey) {
    const enforce = survey.file('/sys/fs/selinux/enforce');
    const config = assignmentsIn(survey.file('/etc/selinux/config'));
    const enabled = {
      status: 'enabled',
      policyvers: Number(survey.file('/sys/fs/selinux/policyvers') ?? 0),
      config_mode: config.get('SELINUX') ?? 'unknown',
      mode: enforce === '1' ? 'enforcing' : 'permissive',
      type: config.get('SELINUXTYPE') ?? 'unknown',
    };
    // As libselinux has it.
    const isEnabled = enforce !== undefined && survey.exists('/etc/selinux/config');
    // Roles read the first as "the SELinux facts can be trusted".
    return { selinux_python_present: true, selinux: isEnabled ? enabled : { status: 'disabled' } };
  },
};

const apparmor: Collector = {
  names: ['apparmor'],
  minimal: true,
  paths: ['/sys/kernel/security/apparmor'],
  collect: (survey) => ({
    apparmor: { status: survey.exists('/sys/kernel/security/apparmor') ? 'enabled' : 'disabled' },
  }),
};

const fips: Collector = {
  names: ['fips'],
  minimal: true,
  files: ['/proc/sys/crypto/fips_enabled'],
  collect: (survey) => ({ fips: survey.file('/proc/sys/crypto/fips_enabled') === '1' }),
};

const capabilities: Collector = {
  names: ['caps', 'system_capabilities', 'system_capabilities_enforced'],
  minimal: true,
  commands: { capsh: sh`command -v capsh >/dev/null && capsh --print` },
  collect(survey) {
    const current = /^Current: (.*)/m.exec(survey.output('capsh'))?.[1]?.trim();
    if (current === undefined) return { system_capabilities_enforced: 'N/A', system_capabilities: 'N/A' };
    if (current === '=ep') return { system_capabilities_enforced: 'False', system_capabilities: [] };
    const listed = (current.split('=')[1] ?? '').split(',').map((name) => name.trim());
    return { system_capabilities_enforced: 'True', system_capabilities: listed };
  },
};

const hostKeys: Collector = {
  names: ['ssh_pub_keys', 'ssh_host_pub_keys', ...KEY_TYPES.map((type) => `ssh_host_key_${type}_public`)],
  minimal: true,
  files: ['/etc/ssh/ssh_host_*_key.pub'],
  collect(survey) {
    const entries = KEY_TYPES.flatMap((type) => {
      const [keyType, key] = words(survey.file(`/etc/ssh/ssh_host_${type}_key.pub`) ?? '');
      return [[`ssh_host_key_${type}_public`, key] as const, [`ssh_host_key_${type}_public_keytype`, keyType] as const];
    });
    return Object.fromEntries(entries);
  },
};

export const securityCollectors: readonly Collector[] = [selinux, apparmor, fips, capabilities, hostKeys];
