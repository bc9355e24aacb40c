import { randomUUID } from 'node:crypto';
import { ModuleFailure } from '../../engine/module.js';
import { script, sh, type Command } from '../../transport/command.js';
import type { CommandOptions, CommandResult, Host, HostReader } from '../../transport/host.js';

export interface ToolOutput {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

export const NOT_FOUND = 127;

/** An ordinary user's PATH lacks the sbin folders, and only untranslated output can be parsed. */
const TOOL_ENVIRONMENT = sh`export PATH="$PATH:/usr/local/sbin:/usr/sbin:/sbin" LC_ALL=C LANGUAGE=`;

/** Asks several questions in one round trip. One that is undefined is answered like `true`. */
export async function probe<Name extends string>(
  host: HostReader,
  questions: Readonly<Record<Name, Command | undefined>>,
  options?: CommandOptions,
): Promise<Record<Name, ToolOutput>> {
  const marker = randomUUID();
  const names = Object.keys(questions) as Name[];
  const framed = names.map((name) => {
    const question = questions[name];
    return sh`${question ? sh`(${question}\n)` : sh`:`}; printf '%s\\n' ${marker}$?; printf %s ${marker} >&2`;
  });
  const { stdout, stderr } = await host.read(script([TOOL_ENVIRONMENT, ...framed]), options);
  const outputs = stdout.split(new RegExp(`${marker}(\\d+)\n`));
  const errors = stderr.split(marker);
  if (outputs.length <= 2 * names.length) throw new ModuleFailure(`Could not inspect the host: ${errors.at(-1)}`);
  const answers = names.map((name, index) => [
    name,
    { stdout: outputs[2 * index], exitCode: Number(outputs[2 * index + 1]), stderr: errors[index] ?? '' },
  ]);
  return Object.fromEntries(answers) as Record<Name, ToolOutput>;
}

export function readTool(host: HostReader, command: Command, options?: CommandOptions): Promise<CommandResult> {
  return host.read(script([TOOL_ENVIRONMENT, command]), options);
}

export function runTool(host: Host, command: Command, options?: CommandOptions): Promise<ToolOutput> {
  return host.run(script([TOOL_ENVIRONMENT, command]), options);
}

/** Fails the task unless the tool succeeded. The message is `prefix`, then the tool's own complaint. */
export function checked(output: ToolOutput, prefix = ''): ToolOutput {
  const { exitCode: rc, stdout, stderr } = output;
  if (rc !== 0) throw new ModuleFailure(prefix + (stderr || stdout), { rc, stdout, stderr });
  return output;
}

/** Runs the steps in one round trip, and fails the task at the first that fails. Undefined steps are left out. */
export async function runSteps(
  host: Host,
  steps: readonly (Command | undefined)[],
  options?: CommandOptions,
): Promise<ToolOutput> {
  return checked(await runTool(host, script(steps.map((step) => step && sh`{ ${step}\n} || exit`)), options));
}

/** Fails the task if the shell could not find the tool that gave this output. */
export function requireTool(tool: string, output: ToolOutput): ToolOutput {
  if (output.exitCode === NOT_FOUND) {
    throw new ModuleFailure(`Failed to find required executable "${tool}" in PATH, /sbin or /usr/sbin`);
  }
  return output;
}

/** The words of an option: none when it is unset or false, the flag alone when it is true. */
export function flag(name: string, value: string | number | boolean | undefined): string[] {
  if (value === undefined || value === false) return [];
  return value === true ? [name] : [name, String(value)];
}

export function nonEmptyLines(text: string): string[] {
  return text.split('\n').filter((line) => line.trim() !== '');
}

export function words(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}
