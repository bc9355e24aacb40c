import { settingNames, type SettingNames } from './setting.js';

/** A setting that changes what Ansible does, and that tsprov cannot follow. */
export interface UnsupportedSetting extends SettingNames {
  /** A refused setting could change what is done to a host. */
  readonly outcome: 'refuse' | 'warn';
  /** Values that ask for what tsprov does anyway. */
  readonly harmless: RegExp;
  /** Completes "is not supported: ...". */
  readonly reason: string;
}

const EMPTY = /^$/;
const OFF = /^(|n|no|off|0|f|false)$/i;
const ON = /^(y|yes|on|1|t|true)$/i;

function refuse(names: string, harmless: RegExp, reason: string): UnsupportedSetting {
  return { ...settingNames(names), outcome: 'refuse', harmless, reason };
}

function warn(names: string, harmless: RegExp, reason: string): UnsupportedSetting {
  return { ...settingNames(names), outcome: 'warn', harmless, reason };
}

function pluginFolder(kind: string): UnsupportedSetting {
  return warn(
    `defaults.${kind}_plugins ANSIBLE_${kind.toUpperCase()}_PLUGINS`,
    EMPTY,
    `${kind} plugins are not loaded`,
  );
}

function becomePluginSettings(method: string): UnsupportedSetting[] {
  return Object.entries({ user: 'USER', executable: 'EXE', flags: 'FLAGS', password: 'PASS' }).map(([key, variable]) =>
    refuse(
      `${method}_become_plugin.${key} ANSIBLE_${method.toUpperCase()}_${variable}`,
      EMPTY,
      'use the become_* settings of [privilege_escalation], or the ansible_become_* variables',
    ),
  );
}

export const UNSUPPORTED_SETTINGS: readonly UnsupportedSetting[] = [
  refuse(
    'defaults.error_on_undefined_vars ANSIBLE_ERROR_ON_UNDEFINED_VARS',
    ON,
    'an undefined variable is always an error',
  ),
  refuse('defaults.precedence ANSIBLE_PRECEDENCE', EMPTY, 'group variables always have their default precedence'),
  refuse('defaults.playbook_vars_root ANSIBLE_PLAYBOOK_VARS_ROOT', /^top$/, 'group_vars are read beside the playbook'),
  refuse(
    'defaults.vars_plugins_enabled ANSIBLE_VARS_ENABLED',
    /^(ansible\.builtin\.)?host_group_vars$/,
    'group_vars and host_vars are always read, and no other vars plugin is',
  ),
  ...['sudo', 'su'].flatMap(becomePluginSettings),
  refuse('defaults.allow_unsafe_lookups', OFF, 'what a lookup returns is never evaluated as a template'),
  refuse('defaults.null_representation ANSIBLE_NULL_REPRESENTATION', EMPTY, 'null has its default representation'),
  warn(
    'defaults.jinja2_extensions ANSIBLE_JINJA2_EXTENSIONS',
    /^(\[\]|(jinja2\.ext\.(do|loopcontrols)[,\s]*)*)$/,
    'the only extensions are do and loopcontrols',
  ),
  warn(
    'inventory.enable_plugins ANSIBLE_INVENTORY_ENABLED',
    /^(?![^]*advanced_host_list)/,
    'a list of hosts on the command line cannot have ranges',
  ),
  warn('defaults.gather_subset ANSIBLE_GATHER_SUBSET', /^all$/, 'as in ansible-core 2.18, set it on the play'),
  warn('defaults.gather_timeout ANSIBLE_GATHER_TIMEOUT', EMPTY, 'as in ansible-core 2.18, set it on the play'),
  warn('ssh_connection.pkcs11_provider ANSIBLE_PKCS11_PROVIDER', EMPTY, 'set PKCS11Provider in ~/.ssh/config'),
  warn('ANSIBLE_BECOME_PASS', EMPTY, 'use -K, become_password_file or ansible_become_password'),
  warn('defaults.fact_path ANSIBLE_FACT_PATH', EMPTY, 'as in ansible-core 2.18, set it on the play'),
  warn(
    'defaults.invalid_task_attribute_failed ANSIBLE_INVALID_TASK_ATTRIBUTE_FAILED',
    ON,
    'an unknown task keyword is always an error',
  ),
  warn('defaults.enable_task_debugger ANSIBLE_ENABLE_TASK_DEBUGGER', OFF, 'there is no task debugger'),
  warn('defaults.retry_files_enabled ANSIBLE_RETRY_FILES_ENABLED', OFF, 'no .retry file is written'),
  warn(
    'defaults.stdout_callback ANSIBLE_STDOUT_CALLBACK',
    /^((ansible\.builtin\.)?default|(community\.general\.)?yaml)?$/,
    "the output is that of Ansible's default callback",
  ),
  warn(
    'defaults.callbacks_enabled ANSIBLE_CALLBACKS_ENABLED',
    /^((ansible\.posix\.)?(profile_tasks|timer)[,\s]*)*$/,
    'the only callbacks are profile_tasks and timer',
  ),
  warn('defaults.home ANSIBLE_HOME', /^~\/\.ansible\/?$/, 'name its folders in roles_path and collections_path'),
  warn(
    'privilege_escalation.become_allow_same_user ANSIBLE_BECOME_ALLOW_SAME_USER',
    OFF,
    'it has no effect on how tsprov becomes a user',
  ),
  ...['action', 'become', 'cache', 'connection', 'vars'].map(pluginFolder),
];
