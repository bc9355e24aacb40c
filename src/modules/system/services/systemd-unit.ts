import type { Arguments } from '../../../engine/argument-spec.js';
import { ModuleFailure, type Inspection, type ModuleContext } from '../../../engine/module.js';
import { script, sh, type Command } from '../../../transport/command.js';
import type { Host } from '../../../transport/host.js';
import type { ToolOutput } from '../../../transport/probe.js';
import type { PlainRecord } from '../../../values/plain.js';
import { checked, flag, probe, requireTool, runTool } from '../../support/system-tools.js';
import { initScriptPath, startLinks } from './init-script.js';
import { decideUnit, parseProperties, type Unit, type UnitPlan } from './unit-plan.js';

export const systemdArguments = {
  name: { type: 'str', aliases: ['service', 'unit'] },
  state: { type: 'str', choices: ['reloaded', 'restarted', 'started', 'stopped'] },
  enabled: { type: 'bool' },
  masked: { type: 'bool' },
  force: { type: 'bool' },
  daemon_reload: { type: 'bool', default: false, aliases: ['daemon-reload'] },
  daemon_reexec: { type: 'bool', default: false, aliases: ['daemon-reexec'] },
  scope: { type: 'str', default: 'system', choices: ['system', 'user', 'global'] },
  no_block: { type: 'bool', default: false },
} as const;

type SystemdArguments = Arguments<typeof systemdArguments>;
type UnitQuestion = 'show' | 'isEnabled' | 'initScript' | 'startLinks';
type UnitAnswers = Record<UnitQuestion, ToolOutput>;

const NO_UNIT = { show: undefined, isEnabled: undefined, initScript: undefined, startLinks: undefined };

function systemctl(args: SystemdArguments, ...verbAndUnit: string[]): Command {
  const options = [...flag('--no-block', args.no_block), ...flag('--force', args.force)];
  if (args.scope === 'system') return sh`systemctl ${options} ${verbAndUnit}`;
  const userBus = sh`XDG_RUNTIME_DIR="\${XDG_RUNTIME_DIR:-/run/user/$(id -u)}"`;
  return sh`${userBus} systemctl --${args.scope} ${options} ${verbAndUnit}`;
}

export function unitQuestions(args: SystemdArguments, name: string): Record<UnitQuestion, Command | undefined> {
  if (/[*?[]/.test(name)) {
    throw new ModuleFailure(
      `This module does not currently support using glob patterns, found one in unit name: ${name}`,
    );
  }
  return {
    show: systemctl(args, 'show', '--', name),
    isEnabled: (args.enabled ?? args.masked) === undefined ? undefined : systemctl(args, 'is-enabled', '--', name),
    initScript: sh`[ -e ${initScriptPath(name)} ]`,
    startLinks: args.enabled === undefined ? undefined : startLinks(name),
  };
}

function parseUnit(name: string, answers: UnitAnswers): Unit {
  const { show, isEnabled } = answers;
  requireTool('systemctl', show);
  const status = parseProperties(show.stdout);
  // A template has no properties, and neither has any unit in a chroot or in the global scope.
  const isOffline = /ignoring (request|command)|neither a valid invocation|--global/i.test(show.stderr + show.stdout);
  if (!isOffline && !name.includes('@')) checked(show);
  const isLoaded = status.LoadState === undefined ? isOffline : status.LoadState !== 'not-found';
  if (isLoaded && status.LoadState !== 'masked' && status.LoadError !== undefined) {
    throw new ModuleFailure(`Error loading unit file '${name}': ${status.LoadError}`);
  }
  const hasInitScript = answers.initScript.exitCode === 0;
  return {
    name,
    status,
    exists: isLoaded || hasInitScript,
    fileState: isEnabled.stdout.trim(),
    startsAtBoot: isEnabled.exitCode === 0 || (hasInitScript && !isEnabled.stdout && answers.startLinks.stdout !== ''),
  };
}

function planUnit(args: SystemdArguments, unit: Unit, context: ModuleContext): UnitPlan & { result: PlainRecord } {
  const plan = decideUnit(args, unit);
  if (args.state !== undefined && unit.status.ActiveState === undefined) {
    context.emit({ type: 'warning', message: `systemd is offline, so ${unit.name} cannot be ${args.state}` });
  }
  const state = args.state && (args.state === 'stopped' ? 'stopped' : 'started');
  const result = { name: unit.name, status: unit.status, enabled: args.enabled, state };
  return { ...plan, result: { ...result, changed: plan.verbs.length > 0 } };
}

async function runVerbs(host: Host, args: SystemdArguments, unit: Unit, { verbs }: UnitPlan): Promise<void> {
  if (verbs.length === 0) return;
  // The exit code is the position of the verb that failed.
  const steps = verbs.map((verb, index) => sh`${systemctl(args, verb, '--', unit.name)} || exit ${index + 1}`);
  const { exitCode, stderr } = await runTool(host, script(steps));
  if (exitCode !== 0) throw new ModuleFailure(`Unable to ${verbs[exitCode - 1]} service ${unit.name}: ${stderr}`);
}

/** The unit is read after the reload, and in the same round trip. */
async function reloadThenConverge(host: Host, args: SystemdArguments, context: ModuleContext): Promise<PlainRecord> {
  const { name } = args;
  const reloads = {
    'daemon-reload': args.daemon_reload ? systemctl(args, 'daemon-reload') : undefined,
    'daemon-reexec': args.daemon_reexec ? systemctl(args, 'daemon-reexec') : undefined,
  };
  const writing = { name: host.name, read: host.run.bind(host), dial: host.dial.bind(host) };
  const answers = await probe(writing, { ...reloads, ...(name === undefined ? NO_UNIT : unitQuestions(args, name)) });
  for (const verb of ['daemon-reload', 'daemon-reexec'] as const) checked(answers[verb], `failure during ${verb}: `);
  if (name === undefined) return {};
  const unit = parseUnit(name, answers);
  const plan = planUnit(args, unit, context);
  await runVerbs(host, args, unit, plan);
  return plan.result;
}

/** `answers` saves the round trip when the caller has asked the unit's questions already. */
export async function inspectUnit(
  args: SystemdArguments,
  context: ModuleContext,
  answers?: UnitAnswers,
): Promise<Inspection> {
  const { name } = args;
  const untouched = { name: name ?? null, status: {}, changed: false };
  if (name === undefined && (args.state ?? args.enabled ?? args.masked) !== undefined) {
    throw new ModuleFailure("missing parameter(s) required by 'state', 'enabled' or 'masked': name");
  }
  if ((args.daemon_reload || args.daemon_reexec) && !context.checkMode) {
    return { result: untouched, apply: (host) => reloadThenConverge(host, args, context) };
  }
  if (name === undefined) return { result: untouched };
  const unit = parseUnit(name, answers ?? (await probe(context.host, unitQuestions(args, name))));
  const plan = planUnit(args, unit, context);
  if (plan.verbs.length === 0) return { result: plan.result };
  return { result: plan.result, apply: (host) => runVerbs(host, args, unit, plan) };
}
