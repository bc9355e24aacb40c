import { flag, integer, limit, list, oneOf, optional, path, paths, setting, text, type Setting } from './setting.js';

const inventory = {
  inventory: setting('defaults.inventory ANSIBLE_INVENTORY', paths(','), '/etc/ansible/hosts'),
  inventoryIgnoreExtensions: optional(
    'defaults.inventory_ignore_extensions inventory.ignore_extensions ANSIBLE_INVENTORY_IGNORE',
    list,
  ),
  inventoryIgnorePatterns: setting(
    'defaults.inventory_ignore_patterns inventory.ignore_patterns ANSIBLE_INVENTORY_IGNORE_REGEX',
    list,
    '',
  ),
  inventoryExport: setting('inventory.export ANSIBLE_INVENTORY_EXPORT', flag, 'false'),
  hostPatternMismatch: setting(
    'inventory.host_pattern_mismatch ANSIBLE_HOST_PATTERN_MISMATCH',
    oneOf('warning', 'error', 'ignore'),
    'warning',
  ),
  transformInvalidGroupChars: setting(
    'defaults.force_valid_group_names ANSIBLE_TRANSFORM_INVALID_GROUP_CHARS',
    oneOf('never', 'ignore', 'always', 'silently'),
    'never',
  ),
  yamlExtensions: setting('defaults.yaml_valid_extensions ANSIBLE_YAML_FILENAME_EXT', list, '.yml, .yaml, .json'),
  playbookDir: optional('defaults.playbook_dir ANSIBLE_PLAYBOOK_DIR', path),
};

const variables = {
  hashBehaviour: setting('defaults.hash_behaviour ANSIBLE_HASH_BEHAVIOUR', oneOf('replace', 'merge'), 'replace'),
  privateRoleVars: optional('defaults.private_role_vars ANSIBLE_PRIVATE_ROLE_VARS', flag),
  jinja2Native: setting('defaults.jinja2_native ANSIBLE_JINJA2_NATIVE', flag, 'false'),
  allowBrokenConditionals: setting(
    'defaults.allow_broken_conditionals ANSIBLE_ALLOW_BROKEN_CONDITIONALS',
    flag,
    'false',
  ),
  duplicateDictKey: setting(
    'defaults.duplicate_dict_key ANSIBLE_DUPLICATE_YAML_DICT_KEY',
    oneOf('warn', 'error', 'ignore'),
    'warn',
  ),
  jinja2Extensions: setting('defaults.jinja2_extensions ANSIBLE_JINJA2_EXTENSIONS', list, ''),
  ansibleManaged: setting('defaults.ansible_managed', text, 'Ansible managed'),
  injectFactsAsVars: setting('defaults.inject_facts_as_vars ANSIBLE_INJECT_FACT_VARS', flag, 'true'),
  gathering: setting('defaults.gathering ANSIBLE_GATHERING', oneOf('implicit', 'explicit', 'smart'), 'implicit'),
  factsModules: setting('defaults.facts_modules ANSIBLE_FACTS_MODULES', list, 'smart'),
  factCaching: setting('defaults.fact_caching ANSIBLE_CACHE_PLUGIN', oneOf('memory', 'jsonfile'), 'memory'),
  factCachingConnection: optional('defaults.fact_caching_connection ANSIBLE_CACHE_PLUGIN_CONNECTION', path),
  factCachingPrefix: setting('defaults.fact_caching_prefix ANSIBLE_CACHE_PLUGIN_PREFIX', text, ''),
  /** Seconds; 0 never expires. */
  factCachingTimeout: setting('defaults.fact_caching_timeout ANSIBLE_CACHE_PLUGIN_TIMEOUT', integer, '86400'),
};

const playbooks = {
  forks: optional('defaults.forks ANSIBLE_FORKS', integer),
  strategy: setting('defaults.strategy ANSIBLE_STRATEGY', text, 'linear'),
  rolesPath: setting(
    'defaults.roles_path ANSIBLE_ROLES_PATH',
    paths(':'),
    '~/.ansible/roles:/usr/share/ansible/roles:/etc/ansible/roles',
  ),
  collectionsPath: setting(
    'defaults.collections_paths defaults.collections_path ANSIBLE_COLLECTIONS_PATHS ANSIBLE_COLLECTIONS_PATH',
    paths(':'),
    '~/.ansible/collections:/usr/share/ansible/collections',
  ),
  collectionsOnAnsibleVersionMismatch: setting(
    'defaults.collections_on_ansible_version_mismatch ANSIBLE_COLLECTIONS_ON_ANSIBLE_VERSION_MISMATCH',
    oneOf('error', 'warning', 'ignore'),
    'warning',
  ),
  /** Folders of the user's own modules. */
  library: setting(
    'defaults.library ANSIBLE_LIBRARY',
    paths(':'),
    '~/.ansible/plugins/modules:/usr/share/ansible/plugins/modules',
  ),
  moduleUtils: setting(
    'defaults.module_utils ANSIBLE_MODULE_UTILS',
    paths(':'),
    '~/.ansible/plugins/module_utils:/usr/share/ansible/plugins/module_utils',
  ),
  interpreterPython: setting('defaults.interpreter_python ANSIBLE_PYTHON_INTERPRETER', text, 'auto'),
  forceHandlers: setting('defaults.force_handlers ANSIBLE_FORCE_HANDLERS', flag, 'false'),
  anyErrorsFatal: setting('defaults.any_errors_fatal ANSIBLE_ANY_ERRORS_FATAL', flag, 'false'),
  errorOnMissingHandler: setting('defaults.error_on_missing_handler ANSIBLE_ERROR_ON_MISSING_HANDLER', flag, 'true'),
  noLog: setting('defaults.no_log ANSIBLE_NO_LOG', flag, 'false'),
  /** Seconds; 0 is no limit. */
  taskTimeout: setting('defaults.task_timeout ANSIBLE_TASK_TIMEOUT', integer, '0'),
  pollInterval: setting('defaults.poll_interval ANSIBLE_POLL_INTERVAL', integer, '15'),
  runTags: setting('tags.run ANSIBLE_RUN_TAGS', list, ''),
  skipTags: setting('tags.skip ANSIBLE_SKIP_TAGS', list, ''),
  moduleName: setting('defaults.module_name', text, 'command'),
  moduleArgs: optional('defaults.module_args ANSIBLE_MODULE_ARGS', text),
};

function pluginFolders(kind: string): Setting<readonly string[]> {
  const names = `defaults.${kind}_plugins ANSIBLE_${kind.toUpperCase()}_PLUGINS`;
  return setting(names, paths(':'), `~/.ansible/plugins/${kind}:/usr/share/ansible/plugins/${kind}`);
}

const plugins = {
  filterPlugins: pluginFolders('filter'),
  testPlugins: pluginFolders('test'),
  lookupPlugins: pluginFolders('lookup'),
  inventoryPlugins: pluginFolders('inventory'),
};

const output = {
  verbosity: setting('defaults.verbosity ANSIBLE_VERBOSITY', integer, '0'),
  diffAlways: setting('diff.always ANSIBLE_DIFF_ALWAYS', flag, 'false'),
  diffContext: setting('diff.context ANSIBLE_DIFF_CONTEXT', integer, '3'),
  displaySkippedHosts: setting('defaults.display_skipped_hosts ANSIBLE_DISPLAY_SKIPPED_HOSTS', flag, 'true'),
  displayOkHosts: setting('defaults.display_ok_hosts ANSIBLE_DISPLAY_OK_HOSTS', flag, 'true'),
  showCustomStats: setting('defaults.show_custom_stats ANSIBLE_SHOW_CUSTOM_STATS', flag, 'false'),
  stdoutCallback: setting('defaults.stdout_callback ANSIBLE_STDOUT_CALLBACK', text, 'default'),
  callbacksEnabled: setting('defaults.callbacks_enabled ANSIBLE_CALLBACKS_ENABLED', list, ''),
  callbackResultFormat: setting(
    'defaults.callback_result_format ANSIBLE_CALLBACK_RESULT_FORMAT',
    oneOf('json', 'yaml'),
    'json',
  ),
  profileSortOrder: setting(
    'callback_profile_tasks.sort_order PROFILE_TASKS_SORT_ORDER',
    oneOf('descending', 'ascending', 'none'),
    'descending',
  ),
  profileOutputLimit: setting('callback_profile_tasks.task_output_limit PROFILE_TASKS_TASK_OUTPUT_LIMIT', limit, '20'),
  profileSummaryOnly: setting('callback_profile_tasks.summary_only PROFILE_TASKS_SUMMARY_ONLY', flag, 'false'),
  logPath: optional('defaults.log_path ANSIBLE_LOG_PATH', path),
  noColor: setting('defaults.nocolor ANSIBLE_NOCOLOR', flag, 'false'),
  forceColor: setting('defaults.force_color ANSIBLE_FORCE_COLOR', flag, 'false'),
};

const connections = {
  transport: setting('defaults.transport ANSIBLE_TRANSPORT', text, 'ssh'),
  remoteUser: optional('defaults.remote_user ANSIBLE_REMOTE_USER', text),
  remotePort: optional('defaults.remote_port ANSIBLE_REMOTE_PORT', integer),
  privateKeyFile: optional('defaults.private_key_file ANSIBLE_PRIVATE_KEY_FILE', path),
  /** Seconds. */
  timeout: setting('defaults.timeout ssh_connection.timeout ANSIBLE_TIMEOUT ANSIBLE_SSH_TIMEOUT', integer, '10'),
  /** Unset, ssh_config decides. */
  hostKeyChecking: optional(
    'defaults.host_key_checking ssh_connection.host_key_checking ANSIBLE_HOST_KEY_CHECKING ANSIBLE_SSH_HOST_KEY_CHECKING',
    flag,
  ),
  sshArgs: optional('ssh_connection.ssh_args ANSIBLE_SSH_ARGS', text),
  sshCommonArgs: optional('ssh_connection.ssh_common_args ANSIBLE_SSH_COMMON_ARGS', text),
  sshExtraArgs: optional('ssh_connection.ssh_extra_args ANSIBLE_SSH_EXTRA_ARGS', text),
  sshExecutable: optional('ssh_connection.ssh_executable ANSIBLE_SSH_EXECUTABLE', text),
  sshRetries: setting('connection.retries ssh_connection.retries ANSIBLE_SSH_RETRIES', integer, '0'),
  executable: setting('defaults.executable ANSIBLE_EXECUTABLE', text, '/bin/sh'),
  askPass: setting('defaults.ask_pass ANSIBLE_ASK_PASS', flag, 'false'),
  connectionPasswordFile: optional('defaults.connection_password_file ANSIBLE_CONNECTION_PASSWORD_FILE', path),
};

const become = {
  become: setting('privilege_escalation.become ANSIBLE_BECOME', flag, 'false'),
  becomeMethod: setting('privilege_escalation.become_method ANSIBLE_BECOME_METHOD', text, 'sudo'),
  becomeUser: setting('privilege_escalation.become_user ANSIBLE_BECOME_USER', text, 'root'),
  becomeExe: optional('privilege_escalation.become_exe ANSIBLE_BECOME_EXE', text),
  becomeFlags: optional('privilege_escalation.become_flags ANSIBLE_BECOME_FLAGS', text),
  becomeAskPass: setting('privilege_escalation.become_ask_pass ANSIBLE_BECOME_ASK_PASS', flag, 'false'),
  becomePasswordFile: optional('defaults.become_password_file ANSIBLE_BECOME_PASSWORD_FILE', path),
};

const vault = {
  vaultPasswordFile: optional('defaults.vault_password_file ANSIBLE_VAULT_PASSWORD_FILE', path),
  vaultIdentityList: setting('defaults.vault_identity_list ANSIBLE_VAULT_IDENTITY_LIST', list, ''),
  vaultIdentity: setting('defaults.vault_identity ANSIBLE_VAULT_IDENTITY', text, 'default'),
  vaultEncryptIdentity: optional('defaults.vault_encrypt_identity ANSIBLE_VAULT_ENCRYPT_IDENTITY', text),
  vaultEncryptSalt: optional('defaults.vault_encrypt_salt ANSIBLE_VAULT_ENCRYPT_SALT', text),
  vaultIdMatch: setting('defaults.vault_id_match ANSIBLE_VAULT_ID_MATCH', flag, 'false'),
  editor: setting('defaults.editor EDITOR ANSIBLE_EDITOR', text, 'vi'),
  askVaultPass: setting('defaults.ask_vault_pass ANSIBLE_ASK_VAULT_PASS', flag, 'false'),
};

const galaxy = {
  galaxyServer: setting('galaxy.server ANSIBLE_GALAXY_SERVER', text, 'https://galaxy.ansible.com'),
  galaxyServerList: setting('galaxy.server_list ANSIBLE_GALAXY_SERVER_LIST', list, ''),
  galaxyIgnoreCerts: setting('galaxy.ignore_certs ANSIBLE_GALAXY_IGNORE', flag, 'false'),
  galaxyTokenPath: setting('galaxy.token_path ANSIBLE_GALAXY_TOKEN_PATH', path, '~/.ansible/galaxy_token'),
  galaxyKeyring: optional('galaxy.gpg_keyring ANSIBLE_GALAXY_GPG_KEYRING', path),
};

/** Every setting that tsprov acts on, under its name in AnsibleConfig. */
export const HONOURED_SETTINGS = {
  ...inventory,
  ...variables,
  ...playbooks,
  ...plugins,
  ...output,
  ...connections,
  ...become,
  ...vault,
  ...galaxy,
};
