import { defineModule, ModuleFailure } from '../../../engine/module.js';
import { sh } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { checked, probe, readTool, requireTool, runSteps } from '../../support/system-tools.js';
import { ruleWords, ufwArguments, type UfwArguments } from './ufw-rule.js';

const STATUS = sh`ufw status verbose`;
const POLICY_SETTINGS: Readonly<Record<string, string>> = { incoming: 'INPUT', outgoing: 'OUTPUT', routed: 'FORWARD' };
const POLICY_TARGETS = { allow: 'ACCEPT', deny: 'DROP', reject: 'REJECT' } as const;

/** The stored settings hold while the firewall is off too, when `ufw status` shows none. */
function setting(settings: string, name: string): string | undefined {
  return new RegExp(`^${name}="?(\\w+)`, 'm').exec(settings)?.[1];
}

function policyCall({ default: policy, direction }: UfwArguments, settings: string): string[] | undefined {
  if (policy === undefined) return undefined;
  const chain = POLICY_SETTINGS[direction ?? 'incoming'];
  if (!chain) {
    throw new ModuleFailure(
      'For default, direction must be one of "outgoing", "incoming" and "routed", or direction must not be specified.',
    );
  }
  const isSet = setting(settings, `DEFAULT_${chain}_POLICY`) === POLICY_TARGETS[policy];
  return isSet ? undefined : ['default', policy, direction ?? 'incoming'];
}

function loggingCall({ logging }: UfwArguments, settings: string): string[] | undefined {
  const level = setting(settings, 'LOGLEVEL');
  return logging === undefined || logging === level || (logging === 'on' && level !== 'off')
    ? undefined
    : ['logging', logging];
}

function stateCall({ state }: UfwArguments, status: string): string[] | undefined {
  const isActive = status.startsWith('Status: active');
  if (state === undefined || state === (isActive ? 'enabled' : 'disabled')) return undefined;
  return ['--force', { enabled: 'enable', disabled: 'disable', reloaded: 'reload', reset: 'reset' }[state]];
}

/** Rules by address family, from rule files that follow each other. */
function rulesByFamily(files: string): Map<string, string> {
  const families = files.split(/^(?=:ufw6?-user-input )/m).slice(1);
  return new Map(families.map((text) => [text.split('-')[0]!, (text.match(/^### tuple .*/gm) ?? []).join('\n')]));
}

/** ufw alone knows how it spells a rule, so a dry run shows the files that it would write. */
async function ruleCall(
  args: UfwArguments,
  stored: string,
  listing: string,
  host: HostReader,
): Promise<string[] | undefined> {
  if (args.rule === undefined) return undefined;
  const call = ruleWords(args, args.rule, listing);
  const before = rulesByFamily(stored);
  const after = rulesByFamily(checked(await readTool(host, sh`ufw --dry-run ${call}`)).stdout);
  const isChange = Array.from(after).some(([family, rules]) => rules !== (before.get(family) ?? ''));
  return isChange || (args.state === 'reset' && !args.delete) ? call : undefined;
}

export const ufwModule = defineModule({
  name: 'community.general.ufw',
  summary: "Sets ufw's state, default policies, logging and rules.",
  arguments: ufwArguments,
  requiredOneOf: [['state', 'default', 'rule', 'logging']],
  mutuallyExclusive: [
    ['name', 'proto', 'logging'],
    ['direction', 'interface_in'],
    ['direction', 'interface_out'],
  ],
  async inspect(args, { host: reader }) {
    const stored = sh`cat /etc/default/ufw /etc/ufw/ufw.conf /etc/ufw/user.rules /etc/ufw/user6.rules`;
    const answers = await probe(reader, {
      status: STATUS,
      stored,
      listing: args.insert === undefined ? undefined : sh`ufw status numbered`,
    });
    const status = checked(requireTool('ufw', answers.status)).stdout;
    const settings = args.state === 'reset' ? '' : answers.stored.stdout;
    const rule = await ruleCall(args, answers.stored.stdout, answers.listing.stdout, reader);
    const changes = [policyCall(args, settings), rule, loggingCall(args, settings)];
    // The firewall comes up last, so that the task's own rule can keep the connection open.
    const state = stateCall(args, status);
    const calls = (args.state === 'reset' ? [state, ...changes] : [...changes, state]).filter(
      (call) => call !== undefined,
    );
    const result = { commands: calls.map((call) => ['ufw', ...call].join(' ')), msg: status.trimEnd() };
    if (calls.length === 0) return { result };
    return {
      result,
      async apply(host) {
        const { stdout } = await runSteps(host, [...calls.map((call) => sh`ufw ${call} >&2`), STATUS]);
        return { msg: stdout.trimEnd() };
      },
    };
  },
});
