import type { Arguments } from '../../../engine/argument-spec.js';

export const updateRetryArguments = {
  update_cache_retries: { type: 'int', default: 5 },
  update_cache_retry_max_delay: { type: 'int', default: 12 },
} as const;

export const DEFAULT_LOCK_TIMEOUT = 60;

export const aptArguments = {
  name: { type: 'str[]', aliases: ['package', 'pkg'] },
  deb: { type: 'path' },
  upgrade: { type: 'str', choices: ['dist', 'full', 'no', 'safe', 'yes'] },
  state: { type: 'str', default: 'present', choices: ['absent', 'build-dep', 'fixed', 'latest', 'present'] },
  update_cache: { type: 'bool', aliases: ['update-cache'] },
  cache_valid_time: { type: 'int', default: 0 },
  ...updateRetryArguments,
  purge: { type: 'bool', default: false },
  autoremove: { type: 'bool', default: false },
  autoclean: { type: 'bool', default: false },
  clean: { type: 'bool', default: false },
  default_release: { type: 'str', aliases: ['default-release'] },
  install_recommends: { type: 'bool', aliases: ['install-recommends'] },
  only_upgrade: { type: 'bool', default: false },
  fail_on_autoremove: { type: 'bool', default: false },
  allow_downgrade: {
    type: 'bool',
    default: false,
    aliases: ['allow-downgrade', 'allow_downgrades', 'allow-downgrades'],
  },
  allow_unauthenticated: { type: 'bool', default: false, aliases: ['allow-unauthenticated'] },
  allow_change_held_packages: { type: 'bool', default: false },
  force: { type: 'bool', default: false },
  dpkg_options: { type: 'str', default: 'force-confdef,force-confold' },
  policy_rc_d: { type: 'int' },
  lock_timeout: { type: 'int', default: DEFAULT_LOCK_TIMEOUT },
  // Both hold whatever their value: apt-get is always used, and there is no Python library to install.
  force_apt_get: { type: 'bool', default: false },
  auto_install_module_deps: { type: 'bool', default: true },
} as const;

export type AptArguments = Arguments<typeof aptArguments>;
