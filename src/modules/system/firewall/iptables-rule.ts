import type { Arguments } from '../../../engine/argument-spec.js';
import { ModuleFailure } from '../../../engine/module.js';
import { pyStr } from '../../../values/text.js';
import type { Dict } from '../../../values/value.js';
import { flag } from '../../support/system-tools.js';

const TEXT = { type: 'str' } as const;
const LIST = { type: 'str[]', default: [] } as const;
const LOG_LEVELS = ['emerg', 'alert', 'crit', 'error', 'warning', 'notice', 'info', 'debug'];

export const ruleArguments = {
  protocol: TEXT,
  source: TEXT,
  destination: TEXT,
  source_port: TEXT,
  destination_port: TEXT,
  destination_ports: LIST,
  src_range: TEXT,
  dst_range: TEXT,
  in_interface: TEXT,
  out_interface: TEXT,
  fragment: TEXT,
  icmp_type: TEXT,
  syn: { type: 'str', default: 'ignore', choices: ['ignore', 'match', 'negate'] },
  tcp_flags: { type: 'dict' },
  ctstate: LIST,
  match: LIST,
  match_set: TEXT,
  match_set_flags: { type: 'str', choices: ['src', 'dst', 'src,dst', 'dst,src', 'src,src', 'dst,dst'] },
  limit: TEXT,
  limit_burst: TEXT,
  uid_owner: TEXT,
  gid_owner: TEXT,
  jump: TEXT,
  goto: TEXT,
  gateway: TEXT,
  log_prefix: TEXT,
  log_level: { type: 'str', choices: [...LOG_LEVELS.keys()].map(String).concat(LOG_LEVELS) },
  reject_with: TEXT,
  to_destination: TEXT,
  to_source: TEXT,
  to_ports: TEXT,
  set_counters: TEXT,
  set_dscp_mark: TEXT,
  set_dscp_mark_class: TEXT,
  comment: TEXT,
} as const;

type RuleArguments = Arguments<typeof ruleArguments>;

/** A leading `!` negates. */
function option(name: string, value: string | undefined): string[] {
  if (!value) return [];
  return value.startsWith('!') ? ['!', name, value.slice(1).trim()] : [name, value];
}

function tcpFlags(given: Dict | undefined): string[] {
  const lists = [given?.get('flags'), given?.get('flags_set')];
  if (!given?.size) return [];
  if (lists.includes(undefined) || given.size > 2)
    throw new ModuleFailure('tcp_flags takes the keys flags and flags_set');
  return ['--tcp-flags', ...lists.map((list) => (Array.isArray(list) ? list.map(pyStr).join(',') : pyStr(list!)))];
}

function target(args: RuleArguments): string[] {
  const isLogging = (args.log_prefix ?? args.log_level) !== undefined;
  const isMarking = (args.set_dscp_mark ?? args.set_dscp_mark_class) !== undefined;
  if (isLogging && (args.jump ?? 'LOG') !== 'LOG') {
    throw new ModuleFailure('Logging options can only be used with the LOG jump target.');
  }
  const implied = (isLogging && 'LOG') || (isMarking && 'DSCP') || (args.reject_with !== undefined && 'REJECT');
  return [
    ...flag('-j', args.jump ?? implied),
    ...flag('-g', args.goto),
    ...flag('--gateway', args.gateway),
    ...flag('--log-prefix', args.log_prefix),
    ...flag('--log-level', args.log_level),
    ...flag('--reject-with', args.reject_with),
    ...flag('--to-destination', args.to_destination),
    ...flag('--to-source', args.to_source),
    ...flag('--to-ports', args.to_ports),
    ...flag('--set-dscp', args.set_dscp_mark),
    ...flag('--set-dscp-class', args.set_dscp_mark_class),
  ];
}

/** iptables compares matches in order, so they come in the order of the rules that Ansible makes. */
export function ruleWords(args: RuleArguments, version: 'ipv4' | 'ipv6'): string[] {
  const extension = (name: string, options: string[]): string[] =>
    options.length === 0 || args.match.includes(name) ? options : ['-m', name, ...options];
  const states = args.ctstate.join(',');
  const usesState = args.match.includes('state') && !args.match.includes('conntrack');
  return [
    ...option('-p', args.protocol),
    ...option('-s', args.source),
    ...option('-d', args.destination),
    ...args.match.flatMap((name) => ['-m', name]),
    ...tcpFlags(args.tcp_flags),
    ...target(args),
    ...extension('multiport', option('--dports', args.destination_ports.join(','))),
    ...option('-i', args.in_interface),
    ...option('-o', args.out_interface),
    ...(args.fragment === undefined ? [] : [...flag('!', args.fragment.startsWith('!')), '-f']),
    ...flag('-c', args.set_counters),
    ...option('--source-port', args.source_port),
    ...option('--destination-port', args.destination_port),
    ...{ ignore: [], match: ['--syn'], negate: ['!', '--syn'] }[args.syn],
    ...(usesState ? option('--state', states) : extension('conntrack', option('--ctstate', states))),
    ...extension('iprange', [...option('--src-range', args.src_range), ...option('--dst-range', args.dst_range)]),
    ...extension('set', args.match_set ? [...option('--match-set', args.match_set), args.match_set_flags!] : []),
    ...extension('limit', [...flag('--limit', args.limit), ...flag('--limit-burst', args.limit_burst)]),
    ...extension('owner', option('--uid-owner', args.uid_owner)),
    ...extension('owner', option('--gid-owner', args.gid_owner)),
    ...option(version === 'ipv4' ? '--icmp-type' : '--icmpv6-type', args.icmp_type),
    ...extension('comment', flag('--comment', args.comment || undefined)),
  ];
}
