import type { Arguments } from '../../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type ModuleContext } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import { byRunning } from '../../support/combine.js';
import { checked, probe, requireTool } from '../../support/system-tools.js';
import { ruleArguments, ruleWords } from './iptables-rule.js';

const iptablesArguments = {
  table: { type: 'str', default: 'filter', choices: ['filter', 'nat', 'mangle', 'raw', 'security'] },
  chain: { type: 'str' },
  state: { type: 'str', default: 'present', choices: ['absent', 'present'] },
  action: { type: 'str', default: 'append', choices: ['append', 'insert'] },
  rule_num: { type: 'str' },
  ip_version: { type: 'str', default: 'ipv4', choices: ['ipv4', 'ipv6', 'both'] },
  flush: { type: 'bool', default: false },
  policy: { type: 'str', choices: ['ACCEPT', 'DROP', 'QUEUE', 'RETURN'] },
  chain_management: { type: 'bool', default: false },
  // Chains are always read without looking names up.
  numeric: { type: 'bool', default: false },
  wait: { type: 'str' },
  ...ruleArguments,
} as const;

type IptablesArguments = Arguments<typeof iptablesArguments>;

async function planFamily(
  args: IptablesArguments,
  version: 'ipv4' | 'ipv6',
  { host }: ModuleContext,
): Promise<Command[]> {
  const program = version === 'ipv4' ? 'iptables' : 'ip6tables';
  const wait = args.wait ? ['-w', args.wait] : ['-w'];
  const call = (verb: string, ...rest: string[]): Command =>
    sh`${program} ${wait} -t ${args.table} ${verb} ${args.chain ?? []} ${rest}`;
  if (args.flush) return [call('-F')];
  if (args.chain === undefined) throw new ModuleFailure('Either chain or flush parameter must be specified.');

  const rule = ruleWords(args, version);
  const answers = await probe(host, { chain: call('-S'), rule: rule.length > 0 ? call('-C', ...rule) : undefined });
  if (/Permission denied/.test(answers.chain.stderr)) checked(answers.chain);
  const hasChain = requireTool(program, answers.chain).exitCode === 0;
  if (args.policy) {
    const current = /^-P \S+ (\S+)/.exec(answers.chain.stdout)?.[1];
    if (!current) throw new ModuleFailure("Can't detect current policy");
    return current === args.policy ? [] : [call('-P', args.policy)];
  }
  const isWanted = args.state === 'present';
  if (rule.length === 0) return args.chain_management && hasChain !== isWanted ? [call(isWanted ? '-N' : '-X')] : [];
  if ((answers.rule.exitCode === 0) === isWanted) return [];
  if (!isWanted) return [call('-D', ...rule)];
  const add = args.action === 'insert' ? call('-I', args.rule_num ?? '1', ...rule) : call('-A', ...rule);
  return args.chain_management && !hasChain ? [call('-N'), add] : [add];
}

export const iptablesModule = defineModule({
  name: 'ansible.builtin.iptables',
  summary: 'Keeps a rule, a chain or a policy in the running packet filter.',
  arguments: iptablesArguments,
  mutuallyExclusive: [
    ['set_dscp_mark', 'set_dscp_mark_class'],
    ['flush', 'policy'],
  ],
  requiredTogether: [['match_set', 'match_set_flags']],
  requiredIf: [['jump', 'TEE', ['gateway']]],
  async inspect(args, context) {
    const { ip_version, table, chain = null, flush, state, chain_management } = args;
    const versions = ip_version === 'both' ? (['ipv4', 'ipv6'] as const) : [ip_version];
    const steps = await Promise.all(versions.map((version) => planFamily(args, version, context)));
    const rule = ruleWords(args, versions[0]).join(' ');
    return {
      result: { ip_version, table, chain, flush, rule, state, chain_management },
      ...byRunning(...steps.flat()),
    };
  },
});
