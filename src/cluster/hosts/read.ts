import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { readSections } from '../../transport/probe.js';
import { fromFiles } from '../../transport/question.js';

/** The text of those of the files that exist. Throws if one cannot be read, or looked for. */
export async function readFiles(host: HostReader, paths: readonly string[]): Promise<Map<string, string>> {
  const questions = Object.fromEntries(paths.map((path) => [path, fromFiles(path, sh`cat ${path} && printf +`)]));
  const outputs = Object.entries(await readSections(host, questions));
  return new Map(outputs.flatMap(([path, output]) => (output ? [[path, output.slice(0, -1)]] : [])));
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
