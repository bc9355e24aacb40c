import { posix } from 'node:path';
import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { placeLink } from '../../modules/support/place-link.js';
import { script, sh, type Command } from '../../transport/command.js';
import type { CommandOptions, Host, HostReader } from '../../transport/host.js';
import { nonEmptyLines } from '../../transport/probe.js';

export interface HostFile {
  readonly path: string;
  readonly content: string;
  readonly mode: string;
  /** A symbolic link to point at the file. */
  readonly link?: string;
}

export interface NamedHost<Remote extends HostReader = Host> {
  readonly name: string;
  readonly remote: Remote;
}

/** Runs a changing command; `what` completes "could not ...". Gives its output. */
export async function mustRun(
  { name, remote }: NamedHost,
  what: string,
  command: Command,
  options?: CommandOptions,
): Promise<string> {
  const result = await remote.run(command, { pending: () => `the command to ${what}`, ...options });
  if (result.exitCode === 0) return result.stdout;
  throw new FindingsError([
    finding({
      code: 'command-failed',
      hosts: [name],
      message: `${name} could not ${what} (exit code ${result.exitCode})`,
      evidence: nonEmptyLines(result.stderr || result.stdout).slice(-12),
      fix: 'Mend the cause shown and run the same command again.',
    }),
  ]);
}

/**
 * Writes every file beside its place, flushes them, then renames them in the order given: a file that exists is
 * whole, and so are all before it. The contents travel on stdin and are unreadable to others until they have their mode.
 */
export async function writeFiles(target: NamedHost, files: readonly HostFile[]): Promise<void> {
  if (files.length === 0) return;
  const staged = (path: string): string => posix.join(posix.dirname(path), `.${posix.basename(path)}.tsprov`);
  const paths = files.map(({ path }) => path);
  const steps = script([
    sh`set -e; PATH=$PATH:/usr/sbin:/sbin; umask 022`,
    sh`mkdir -p ${[...new Set(paths.map((path) => posix.dirname(path)))]}; umask 077`,
    sh`rm -f ${paths.map(staged)}`,
    ...files.map(({ path, content }) => sh`printf %s ${content} > ${staged(path)}`),
    ...files.map(({ path, mode }) => (mode === '0600' ? undefined : sh`chmod ${mode} ${staged(path)}`)),
    sh`sync ${paths.map(staged)}`,
    ...paths.map((path) => sh`mv -f ${staged(path)} ${path}`),
    ...files.map(({ path, link }) => (link ? placeLink('symbolic', path, link) : undefined)),
    sh`if command -v restorecon >/dev/null; then restorecon ${paths}; fi`,
  ]);
  // The script ignores its arguments, which tell one such command from another.
  await mustRun(target, `write ${paths.join(', ')}`, sh`sh -s ${paths}`, { stdin: steps.text });
}

/** The text of a systemd environment file, in which each value stays exactly the given text. */
export function environmentFile(entries: Iterable<readonly [string, string]>): string {
  const quoted = (value: string): string =>
    /^[\w.,:/=@+[\]-]*$/.test(value) ? value : `"${value.replace(/["\\$`]/g, '\\$&')}"`;
  return Array.from(entries, ([name, value]) => `${name}=${quoted(value)}\n`).join('');
}
