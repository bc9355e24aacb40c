import { ModuleFailure } from '../../engine/module.js';
import { script, sh, type Command } from '../../transport/command.js';
import type { CommandOptions, CommandResult, Host, HostReader } from '../../transport/host.js';
import { askHost, TOOL_ENVIRONMENT, type ToolOutput } from '../../transport/probe.js';

const NOT_FOUND = 127;

/** Asks several questions in one round trip, and fails the task unless all were answered. */
export async function probe<Name extends string>(
  host: HostReader,
  questions: Readonly<Record<Name, Command | undefined>>,
  options?: CommandOptions,
): Promise<Record<Name, ToolOutput>> {
  const { answers, breakdown } = await askHost(host, questions, options);
  if (breakdown !== undefined) throw new ModuleFailure(`Could not inspect the host: ${breakdown}`);
  return answers;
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

export function words(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}
