import type { Arguments } from '../../../engine/argument-spec.js';
import { ModuleFailure } from '../../../engine/module.js';
import type { Value } from '../../../values/value.js';
import { textFields } from '../../support/records.js';

export const firewalldArguments = {
  state: { type: 'str', required: true, choices: ['absent', 'disabled', 'enabled', 'present'] },
  zone: { type: 'str' },
  permanent: { type: 'bool', default: false },
  immediate: { type: 'bool', default: false },
  offline: { type: 'bool', default: false },
  timeout: { type: 'int', default: 0 },
  service: { type: 'str' },
  port: { type: 'str' },
  port_forward: { type: 'list' },
  protocol: { type: 'str' },
  source: { type: 'str' },
  interface: { type: 'str' },
  rich_rule: { type: 'str' },
  icmp_block: { type: 'str' },
  icmp_block_inversion: { type: 'bool' },
  masquerade: { type: 'bool' },
  forward: { type: 'bool' },
  target: { type: 'str', choices: ['default', 'ACCEPT', 'DROP', '%%REJECT%%'] },
} as const;

export type FirewalldArguments = Arguments<typeof firewalldArguments>;

export const SETTING_OPTIONS = [
  ...['service', 'port', 'port_forward', 'protocol', 'source', 'interface', 'rich_rule', 'icmp_block'],
  ...['icmp_block_inversion', 'masquerade', 'forward', 'target'],
] as const;

/** One thing about a zone, as options of firewall-cmd. */
export interface ZoneSetting {
  readonly description: string;
  readonly query: readonly string[];
  /** Whether the query's output, or else its success, shows the setting to be as wanted. */
  isAsWanted(stdout: string, succeeded: boolean): boolean;
  readonly change: readonly string[];
  readonly isPermanentOnly?: boolean;
  readonly canExpire?: boolean;
}

function forwardedPort(forwards: readonly Value[]): string {
  if (forwards.length !== 1) throw new ModuleFailure('Only one port forward supported at a time');
  const { port, proto, toport, toaddr } = textFields(
    'port_forward',
    forwards[0]!,
    ['port', 'proto', 'toport'],
    ['toaddr'],
  );
  return `port=${port}:proto=${proto}:toport=${toport}${toaddr ? `:toaddr=${toaddr}` : ''}`;
}

function zoneItself({ zone, state }: FirewalldArguments): ZoneSetting {
  if (zone === undefined)
    throw new ModuleFailure('Nothing to manage: give a zone, or a setting such as service or port');
  const isWanted = state === 'present' || state === 'enabled';
  return {
    description: `zone ${zone}`,
    query: ['--get-zones'],
    isAsWanted: (zones) => zones.split(/\s+/).includes(zone) === isWanted,
    change: [`--${isWanted ? 'new' : 'delete'}-zone=${zone}`],
    isPermanentOnly: true,
  };
}

export function zoneSetting(args: FirewalldArguments): ZoneSetting {
  const option = SETTING_OPTIONS.find((name) => args[name] !== undefined);
  if (option === undefined) return zoneItself(args);
  const zone = args.zone === undefined ? [] : [`--zone=${args.zone}`];
  const isEnabled = args.state === 'enabled' || args.state === 'present';
  if (option === 'target') {
    const target = isEnabled ? args.target! : 'default';
    return {
      description: `target ${args.target}`,
      query: [...zone, '--get-target'],
      isAsWanted: (current) => current.trim().replaceAll('%', '') === target.replaceAll('%', ''),
      change: [...zone, `--set-target=${target}`],
      isPermanentOnly: true,
    };
  }
  if (args.state === 'present' || args.state === 'absent') {
    throw new ModuleFailure('absent and present state can only be used in zone level operations');
  }
  if (args.port?.includes('/') === false) throw new ModuleFailure('improper port format (missing protocol?)');
  const value = option === 'port_forward' ? forwardedPort(args.port_forward!) : args[option]!;
  const name = option === 'port_forward' ? 'forward-port' : option.replaceAll('_', '-');
  const subject = typeof value === 'boolean' ? name : `${name}=${value}`;
  const isWanted = isEnabled === (value !== false);
  const add = option === 'interface' ? 'change' : 'add';
  return {
    description: `${option} ${value}`,
    query: [...zone, `--query-${subject}`],
    isAsWanted: (_, isPresent) => isPresent === isWanted,
    change: [...zone, `--${isWanted ? add : 'remove'}-${subject}`],
    canExpire: isWanted && !['interface', 'source', 'icmp_block_inversion'].includes(option),
  };
}
