import { randomUUID } from 'node:crypto';
import { script, sh, type Command } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';

/** Runs several read-only commands in one round trip and gives each one's output; failures leave it empty. */
export async function readSections<Name extends string>(
  host: HostReader,
  commands: Readonly<Record<Name, Command>>,
  signal?: AbortSignal,
): Promise<Record<Name, string>> {
  const marker = randomUUID();
  const names = Object.keys(commands) as Name[];
  const { stdout } = await host.read(
    script([
      sh`PATH=$PATH:/usr/sbin:/sbin; export LC_ALL=C`,
      ...names.map((name) => sh`{ ${commands[name]}\n} 2>/dev/null; printf %s ${marker}`),
    ]),
    signal ? { signal } : {},
  );
  const outputs = stdout.split(marker);
  return Object.fromEntries(names.map((name, index) => [name, outputs[index] ?? ''])) as Record<Name, string>;
}

/** The text of those of the files that exist. */
export async function readFiles(host: HostReader, paths: readonly string[]): Promise<Map<string, string>> {
  const commands = Object.fromEntries(paths.map((path) => [path, sh`[ -f ${path} ] && printf + && cat ${path}`]));
  const outputs = Object.entries(await readSections(host, commands));
  return new Map(outputs.flatMap(([path, output]) => (output ? [[path, output.slice(1)]] : [])));
}

export function lines(output: string): string[] {
  return output.split('\n').filter((line) => line.trim() !== '');
}

/** `KEY=value` lines, as in environment files and `systemctl show`. */
export function parseAssignments(text: string): Map<string, string> {
  const matches = text.matchAll(/^[ \t]*([A-Za-z_]\w*)=(.*?)[ \t\r]*$/gm);
  return new Map(Array.from(matches, ([, name, value]) => [name!, unquote(value!)]));
}

function unquote(value: string): string {
  if (/^'.*'$/.test(value)) return value.slice(1, -1);
  return /^".*"$/.test(value) ? value.slice(1, -1).replace(/\\(["\\$`])/g, '$1') : value;
}
