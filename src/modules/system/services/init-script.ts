import { ModuleFailure, type ModuleContext } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import { nonEmptyLines, type ToolOutput } from '../../../transport/probe.js';
import { splitShellWords } from '../../../values/shell-words.js';
import { probe } from '../../support/system-tools.js';
import type { ServiceState } from './unit-plan.js';

export interface WantedInitScript {
  readonly name: string;
  readonly state: ServiceState | undefined;
  readonly enabled: boolean | undefined;
  readonly pattern: string | undefined;
  readonly arguments: string | undefined;
  readonly sleep: number | undefined;
  readonly runlevels?: readonly string[] | undefined;
}

export interface InitScriptPlan {
  /** Changes whether the service starts at boot. */
  readonly boot: Command | undefined;
  /** Starts, stops or reloads it. */
  readonly control: Command | undefined;
}

export function initScriptPath(name: string): string {
  return name.startsWith('/') ? name : `/etc/init.d/${name}`;
}

/** Prints the links that start the service, such as /etc/rc2.d/S01cron. */
export function startLinks(name: string): Command {
  return sh`for link in /etc/rc?.d/S??${name}; do [ ! -L "$link" ] || echo "$link"; done`;
}

function isRunning(pattern: string | undefined, status: ToolOutput): boolean {
  if (pattern !== undefined) return status.stdout.includes(pattern);
  return status.exitCode === 0 && !/\b(stopped|not running|dead)\b/i.test(status.stdout);
}

function bootCommand({ name, enabled, runlevels = [] }: WantedInitScript, links: string[]): Command | undefined {
  const levels = links.map((link) => /rc(.)\.d/.exec(link)![1]);
  const current = runlevels.length > 0 ? runlevels.map((level) => levels.includes(level)) : [levels.length > 0];
  if (enabled === undefined || current.every((starts) => starts === enabled)) return undefined;
  const levelOption = runlevels.length > 0 ? ['--level', runlevels.join('')] : [];
  return sh`if command -v update-rc.d >/dev/null
    then update-rc.d ${name} defaults && update-rc.d ${name} ${enabled ? 'enable' : 'disable'} ${runlevels}
    else chkconfig --add ${name} && chkconfig ${levelOption} ${name} ${enabled ? 'on' : 'off'}
    fi`;
}

function controlCommand(wanted: WantedInitScript, running: boolean): Command | undefined {
  const extra = splitShellWords(wanted.arguments ?? '');
  // A daemon that keeps the script's output open would keep the task waiting, so a file takes it.
  const call = (verb: string): Command => sh`(
    output=$(mktemp) || exit
    setsid ${initScriptPath(wanted.name)} ${verb} ${extra} </dev/null >"$output" 2>&1
    code=$?; cat "$output"; rm -f "$output"; exit $code)`;
  switch (wanted.state) {
    case undefined:
      return undefined;
    case 'started':
      return running ? undefined : call('start');
    case 'stopped':
      return running ? call('stop') : undefined;
    case 'reloaded':
      return call(running ? 'reload' : 'start');
    case 'restarted':
      return sh`${call('stop')}; sleep ${wanted.sleep ?? 0}; ${call('start')}`;
  }
}

export async function planInitScript(wanted: WantedInitScript, { host }: ModuleContext): Promise<InitScriptPlan> {
  const path = initScriptPath(wanted.name);
  const processes = sh`cat /proc/[0-9]*/cmdline | tr '\\0' ' '`;
  const answers = await probe(host, {
    exists: sh`[ -e ${path} ]`,
    links: startLinks(wanted.name),
    status: wanted.state && (wanted.pattern === undefined ? sh`${path} status` : processes),
  });
  if (answers.exists.exitCode !== 0) throw new ModuleFailure(`Could not find the requested service ${wanted.name}: `);
  return {
    boot: bootCommand(wanted, nonEmptyLines(answers.links.stdout)),
    control: controlCommand(wanted, isRunning(wanted.pattern, answers.status)),
  };
}
