import type { Arguments } from '../../../engine/argument-spec.js';
import { ModuleFailure } from '../../../engine/module.js';
import { flag } from '../../support/system-tools.js';

export const ufwArguments = {
  state: { type: 'str', choices: ['disabled', 'enabled', 'reloaded', 'reset'] },
  default: { type: 'str', choices: ['allow', 'deny', 'reject'], aliases: ['policy'] },
  logging: { type: 'str', choices: ['on', 'off', 'low', 'medium', 'high', 'full'] },
  rule: { type: 'str', choices: ['allow', 'deny', 'limit', 'reject'] },
  direction: { type: 'str', choices: ['in', 'incoming', 'out', 'outgoing', 'routed'] },
  route: { type: 'bool', default: false },
  delete: { type: 'bool', default: false },
  insert: { type: 'int' },
  insert_relative_to: {
    type: 'str',
    default: 'zero',
    choices: ['first-ipv4', 'first-ipv6', 'last-ipv4', 'last-ipv6', 'zero'],
  },
  interface: { type: 'str', aliases: ['if'] },
  interface_in: { type: 'str', aliases: ['if_in'] },
  interface_out: { type: 'str', aliases: ['if_out'] },
  log: { type: 'bool', default: false },
  from_ip: { type: 'str', default: 'any', aliases: ['from', 'src'] },
  from_port: { type: 'str' },
  to_ip: { type: 'str', default: 'any', aliases: ['dest', 'to'] },
  to_port: { type: 'str', aliases: ['port'] },
  proto: {
    type: 'str',
    choices: ['any', 'tcp', 'udp', 'ipv6', 'esp', 'ah', 'gre', 'igmp', 'vrrp'],
    aliases: ['protocol'],
  },
  name: { type: 'str', aliases: ['app'] },
  comment: { type: 'str' },
} as const;

export type UfwArguments = Arguments<typeof ufwArguments>;

/** The number to insert at, given `ufw status numbered`; undefined past the end, where ufw wants a plain add. */
export function insertPosition(
  { insert, insert_relative_to: anchor }: UfwArguments,
  listing: string,
): number | undefined {
  if (insert === undefined) return undefined;
  const rules = listing.match(/^\[ *\d+\].*/gm) ?? [];
  const lastIpv4 = rules.filter((rule) => !rule.includes('(v6)')).length;
  const origins = {
    zero: 0,
    'first-ipv4': 1,
    'last-ipv4': Math.max(lastIpv4, 1),
    'first-ipv6': lastIpv4 + 1,
    'last-ipv6': Math.max(rules.length, lastIpv4 + 1),
  };
  const position = origins[anchor] + insert;
  return position > rules.length ? undefined : position;
}

/** The rule in ufw's full syntax. */
export function ruleWords(args: UfwArguments, rule: string, listing: string): string[] {
  const { direction } = args;
  if (direction !== undefined && direction !== 'in' && direction !== 'out') {
    throw new ModuleFailure('For rules, direction must be one of "in" and "out", or direction must not be specified.');
  }
  if (args.interface && !direction) throw new ModuleFailure("missing parameter(s) required by 'interface': direction");
  if (!args.route && args.interface_in && args.interface_out) {
    throw new ModuleFailure('Only route rules can combine interface_in and interface_out');
  }
  const part = (name: string, value: string | undefined): string[] => (value ? [...name.split(' '), value] : []);
  return [
    ...flag('route', args.route),
    ...(args.delete ? ['delete'] : flag('insert', insertPosition(args, listing))),
    rule,
    ...(direction ? [direction] : []),
    ...part('on', args.interface),
    ...part('in on', args.interface_in),
    ...part('out on', args.interface_out),
    ...flag('log', args.log),
    ...part('from', args.from_ip),
    ...part('port', args.from_port),
    ...part('to', args.to_ip),
    ...part('port', args.to_port),
    ...part('proto', args.proto),
    ...part('app', args.name),
    ...part('comment', args.comment),
  ];
}
