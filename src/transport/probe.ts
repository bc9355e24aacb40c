import { randomUUID } from 'node:crypto';
import { script, sh, type Command } from './command.js';
import type { CommandOptions, HostReader } from './host.js';

export interface ToolOutput {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

/** An ordinary user's PATH lacks the sbin folders, and only untranslated output can be parsed. */
export const TOOL_ENVIRONMENT = sh`export PATH="$PATH:/usr/local/sbin:/usr/sbin:/sbin" LC_ALL=C LANGUAGE=`;

export interface Answers<Name extends string> {
  readonly answers: Record<Name, ToolOutput>;
  /** The shell's last words, if it ended early. The questions that it did not reach have no output and no exit code. */
  readonly breakdown: string | undefined;
}

/** Asks several read-only questions in one round trip. One that is undefined is answered like `true`. */
export async function askHost<Name extends string>(
  host: HostReader,
  questions: Readonly<Record<Name, Command | undefined>>,
  options?: CommandOptions,
): Promise<Answers<Name>> {
  const marker = randomUUID();
  const names = Object.keys(questions) as Name[];
  const framed = names.map((name) => {
    const question = questions[name];
    return sh`${question ? sh`(${question}\n)` : sh`:`}; printf '%s\\n' ${marker}$?; printf %s ${marker} >&2`;
  });
  const pending = (printed: string): string => `the check "${names[printed.split(marker).length - 1] ?? names[0]}"`;
  const { stdout, stderr } = await host.read(script([TOOL_ENVIRONMENT, ...framed]), { pending, ...options });
  const outputs = stdout.split(new RegExp(`${marker}(\\d+)\n`));
  const errors = stderr.split(marker);
  const answers = names.map((name, index) => [
    name,
    { stdout: outputs[2 * index] ?? '', exitCode: Number(outputs[2 * index + 1]), stderr: errors[index] ?? '' },
  ]);
  return {
    answers: Object.fromEntries(answers) as Record<Name, ToolOutput>,
    breakdown: outputs.length <= 2 * names.length ? errors.at(-1) : undefined,
  };
}

/** Each command's output alone; failures leave it empty. */
export async function readSections<Name extends string>(
  host: HostReader,
  commands: Readonly<Record<Name, Command>>,
  signal?: AbortSignal,
): Promise<Record<Name, string>> {
  const quiet = Object.entries<Command>(commands).map(([name, command]) => [name, sh`exec 2>/dev/null\n${command}`]);
  const { answers } = await askHost<string>(host, Object.fromEntries(quiet), signal ? { signal } : {});
  const outputs = Object.entries(answers).map(([name, { stdout }]) => [name, stdout]);
  return Object.fromEntries(outputs) as Record<Name, string>;
}

export function nonEmptyLines(text: string): string[] {
  return text.split('\n').filter((line) => line.trim() !== '');
}
