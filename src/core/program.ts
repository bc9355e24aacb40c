import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { InputError } from './errors.js';

const ANYONE_MAY_EXECUTE = 0o111;

/**
 * Whether a file is a program that can be started. The mode alone does not tell: on a Windows drive or a shared
 * folder, every file is executable.
 */
export function isProgram(path: string): boolean {
  const head = Buffer.alloc(4);
  try {
    const stats = statSync(path);
    if (!stats.isFile() || (stats.mode & ANYONE_MAY_EXECUTE) === 0) return false;
    const descriptor = openSync(path, 'r');
    readSync(descriptor, head);
    closeSync(descriptor);
  } catch {
    return false;
  }
  return ['#!', '\x7fELF', '\xcf\xfa\xed\xfe'].some((magic) => head.toString('latin1').startsWith(magic));
}

/** Runs one of the user's own programs on the controller, and gives its output. Throws InputError. */
export async function runUserProgram(path: string, args: readonly string[]): Promise<Buffer> {
  const { $ } = await import('zx/core');
  // The program may ask at the terminal, as gpg does.
  const result = await $({ nothrow: true, quiet: true, stdio: ['inherit', 'pipe', 'pipe'] })`${path} ${args}`;
  if (result.exitCode === 0) return Buffer.from(result.stdout);
  const command = [path, ...args].join(' ');
  throw new InputError(
    `${command} failed (${result.signal ?? `exit code ${result.exitCode}`}) ${result.stderr}`.trim(),
    {
      position: { file: path },
      fix: 'Run it by hand, and correct what it reports.',
    },
  );
}
