import { environmentVariable } from '../../values/paths.js';
import type { Value } from '../../values/value.js';
import type { Templar } from '../templar.js';

interface PluginSetting {
  /** Strongest first. */
  readonly variables: readonly string[];
  /** The setting of ansible.cfg that it falls back on. */
  readonly setting?: string;
  readonly environment?: string;
  readonly fallback?: string;
}

function program(name: string): PluginSetting {
  const environment = `ANSIBLE_${name.toUpperCase()}_EXECUTABLE`;
  return { variables: [`ansible_${name}_executable`], environment, fallback: name };
}

const SETTINGS = new Map<string, PluginSetting>([
  ['connection ssh host', { variables: ['ansible_ssh_host', 'ansible_host'] }],
  ['connection ssh port', { variables: ['ansible_ssh_port', 'ansible_port'], setting: 'DEFAULT_REMOTE_PORT' }],
  ['connection ssh remote_user', { variables: ['ansible_ssh_user', 'ansible_user'], setting: 'DEFAULT_REMOTE_USER' }],
  ['connection ssh ssh_executable', program('ssh')],
  ['connection ssh scp_executable', program('scp')],
  ['connection ssh sftp_executable', program('sftp')],
  [
    'shell sh remote_tmp',
    { variables: ['ansible_remote_tmp'], environment: 'ANSIBLE_REMOTE_TMP', fallback: '~/.ansible/tmp' },
  ],
]);

/** An option of one of Ansible's plugins, for the `config` lookup; undefined if it is not known here. */
export function pluginSetting(type: string, plugin: string, name: string, templar: Templar): Value | undefined {
  const known = SETTINGS.get(`${type} ${plugin.replace(/^ansible\.builtin\./, '')} ${name}`);
  if (!known) return undefined;
  const { variables, setting, environment, fallback } = known;
  return (
    variables.map((variable) => templar.variable(variable)).find((value) => value !== undefined) ??
    (environment === undefined ? undefined : environmentVariable(environment)) ??
    (setting === undefined ? undefined : templar.files.setting?.(setting)) ??
    fallback ??
    null
  );
}
