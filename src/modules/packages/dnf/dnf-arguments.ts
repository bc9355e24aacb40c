import type { Arguments } from '../../../engine/argument-spec.js';
import { sh, type Command } from '../../../transport/command.js';
import { flag } from '../../support/system-tools.js';

export const dnfArguments = {
  name: { type: 'str[]', default: [], aliases: ['pkg'] },
  list: { type: 'str' },
  state: { type: 'str', choices: ['absent', 'installed', 'latest', 'present', 'removed'] },
  allow_downgrade: { type: 'bool', default: false },
  allowerasing: { type: 'bool', default: false },
  autoremove: { type: 'bool', default: false },
  best: { type: 'bool' },
  nobest: { type: 'bool' },
  bugfix: { type: 'bool', default: false },
  security: { type: 'bool', default: false },
  cacheonly: { type: 'bool', default: false },
  update_cache: { type: 'bool', default: false, aliases: ['expire-cache'] },
  update_only: { type: 'bool', default: false },
  conf_file: { type: 'str' },
  installroot: { type: 'str', default: '/' },
  releasever: { type: 'str' },
  enablerepo: { type: 'str[]', default: [] },
  disablerepo: { type: 'str[]', default: [] },
  enable_plugin: { type: 'str[]', default: [] },
  disable_plugin: { type: 'str[]', default: [] },
  exclude: { type: 'str[]', default: [] },
  disable_excludes: { type: 'str' },
  disable_gpg_check: { type: 'bool', default: false },
  download_only: { type: 'bool', default: false },
  download_dir: { type: 'str' },
  install_weak_deps: { type: 'bool', default: true },
  skip_broken: { type: 'bool', default: false },
  sslverify: { type: 'bool', default: true },
  validate_certs: { type: 'bool', default: true },
  lock_timeout: { type: 'int', default: 30 },
  // These hold whatever their value: the host's own `dnf` is used, and it needs nothing installed.
  use_backend: { type: 'str', default: 'auto', choices: ['auto', 'dnf', 'dnf4', 'dnf5', 'yum', 'yum4'] },
  install_repoquery: { type: 'bool', default: true },
  auto_install_module_deps: { type: 'bool', default: true },
} as const;

export type DnfArguments = Arguments<typeof dnfArguments>;

/** An entry of a list may itself be a list with commas. */
export function entriesOf(list: readonly string[]): string[] {
  return list.flatMap((entry) => entry.split(',').map((part) => part.trim())).filter(Boolean);
}

/** dnf with the options that hold for every verb. */
export function dnf(args: DnfArguments, ...verbAndTargets: string[]): Command {
  const each = (option: string, list: readonly string[]): string[] => entriesOf(list).map((one) => `${option}=${one}`);
  const settings = {
    exit_on_lock: true,
    best: args.best ?? (args.nobest === undefined ? undefined : !args.nobest),
    clean_requirements_on_remove: args.autoremove,
    install_weak_deps: args.install_weak_deps,
    localpkg_gpgcheck: !args.disable_gpg_check,
    sslverify: args.sslverify && args.validate_certs ? undefined : false,
    disable_excludes: args.disable_excludes,
  };
  const options = [
    ...Object.entries(settings).flatMap(([key, value]) => (value === undefined ? [] : [`--setopt=${key}=${value}`])),
    ...flag('--config', args.conf_file),
    ...flag('--installroot', args.installroot !== '/' && args.installroot),
    ...flag('--releasever', args.releasever),
    ...each('--disablerepo', args.disablerepo),
    ...each('--enablerepo', args.enablerepo),
    ...each('--disableplugin', args.disable_plugin),
    ...each('--enableplugin', args.enable_plugin),
    ...each('--exclude', args.exclude),
    ...flag('--nogpgcheck', args.disable_gpg_check),
    ...flag('--cacheonly', args.cacheonly),
    ...flag('--refresh', args.update_cache),
  ];
  return sh`dnf ${options} ${verbAndTargets}`;
}
