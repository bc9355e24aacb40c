import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { ModuleFailure } from '../../engine/module.js';
import { Command, script, sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { SYSTEM_NAME } from '../../transport/shell/protocol.js';

/** What to find out about a host. Paths are absolute shell patterns, and never a user's text. */
export interface Questions {
  readonly files?: readonly string[];
  /** Those whose existence matters. */
  readonly paths?: readonly string[];
  readonly links?: readonly string[];
  /** They share one shell, so none may exit. `limited COMMAND` runs one that might hang. */
  readonly commands?: Readonly<Record<string, Command>>;
}

/** A host's answers. A file that is missing, unreadable or empty is simply absent. */
export class Survey {
  private readonly files = new Map<string, string>();
  readonly links = new Map<string, string>();
  private readonly paths: ReadonlySet<string>;

  constructor(private readonly outputs: ReadonlyMap<string, string>) {
    for (const [, path, line] of this.output('files').matchAll(/(?<=^|\n)(\/[^\n]*?):\d+:([^\n]*\n)/g))
      this.files.set(path!, (this.files.get(path!) ?? '') + line!);
    for (const [, path, target] of this.output('links').matchAll(/ (\/\S+) -> (.*)/g)) this.links.set(path!, target!);
    this.paths = new Set(this.output('paths').split('\n'));
  }

  output(name: string): string {
    return this.outputs.get(name) ?? '';
  }

  /** Trimmed; undefined also when it is empty. */
  file(path: string): string | undefined {
    return this.files.get(path)?.trim() || undefined;
  }

  exists(path: string): boolean {
    return this.paths.has(path) || this.files.has(path) || this.links.has(path);
  }

  /** The last part of a link's target. */
  linkName(path: string): string | undefined {
    const target = this.links.get(path);
    return target && posix.basename(target);
  }

  /** The names directly under `folder` that any answer mentions. */
  namesIn(folder: string): string[] {
    const inside = [...this.files.keys(), ...this.paths, ...this.links.keys()].filter((path) =>
      path.startsWith(`${folder}/`),
    );
    return [...new Set(inside.map((path) => path.slice(folder.length + 1).split('/')[0]!))];
  }

  /** As `uname -s` has it. */
  get system(): string {
    return this.output('systemName').trim();
  }

  get environment(): Map<string, string> {
    const entries = this.output('environment').matchAll(/([^=\0]+)=([^\0]*)\0/g);
    return new Map(Array.from(entries, ([, name, value]) => [name!, value!]));
  }
}

/** Asks everything in one round trip, with one process for all the files and one for all the links. */
export async function takeSurvey(
  host: HostReader,
  all: readonly Questions[],
  timeoutSeconds?: number,
): Promise<Survey> {
  const marker = randomUUID();
  const patterns = (kind: 'files' | 'paths' | 'links'): Command =>
    new Command([...new Set(all.flatMap((questions) => questions[kind] ?? []))].join(' '));
  const section = ([name, command]: [string, Command]): Command => sh`echo ${marker}${name}; ${command}`;
  const commands = {
    // Every grep goes on past a file that cannot be read, and then exits with 2. uutils' head stops there.
    files: sh`grep -aHn '' /dev/null ${patterns('files')}; code=$?; [ $code -le 2 ] || exit $code`,
    paths: sh`for path in ${patterns('paths')}; do [ -e "$path" ] && echo "$path"; done`,
    links: patterns('links').text ? sh`QUOTING_STYLE=literal ls -ld ${patterns('links')}` : sh`:`,
    ...Object.fromEntries(all.flatMap((questions) => Object.entries(questions.commands ?? {}))),
    end: sh`:`,
  };
  const limit = timeoutSeconds ? sh`command -v timeout >/dev/null && set -- timeout ${timeoutSeconds} "$@"; ` : sh``;
  const { stdout, exitCode } = await host.read(
    script([
      sh`exec 2>/dev/null; limited() { ${limit}"$@"; }`,
      section(['systemName', sh`echo ${SYSTEM_NAME}`]),
      section(['environment', sh`env -0`]),
      sh`export PATH="$PATH:/usr/local/sbin:/usr/sbin:/sbin" LC_ALL=C`,
      ...Object.entries(commands).map(section),
    ]),
  );
  const outputs = new Map<string, string>();
  for (const part of stdout.split(marker).slice(1))
    outputs.set(part.slice(0, part.indexOf('\n')), part.slice(part.indexOf('\n') + 1));
  if (!outputs.has('end'))
    throw new ModuleFailure(
      `The host's shell ended with code ${exitCode} before all facts were read.${exitCode === 127 ? ' Install grep.' : ''}`,
    );
  return new Survey(outputs);
}

/** The values of `KEY=value` lines, as in os-release. */
export function assignmentsIn(text = ''): Map<string, string> {
  const lines = text.matchAll(/^\s*(\w+)=(["']?)(.*?)\2\s*$/gm);
  return new Map(Array.from(lines, ([, name, , value]) => [name!, value!.replace(/\\(["$`\\])/g, '$1')]));
}
