import { $, which } from 'zx/core';
import { LabError } from './errors.js';
import type { LabContext } from './options.js';

export interface ProgramOptions extends LabContext {
  readonly cwd?: string;
}

/** Debian leaves the `sbin` folders off the path of users other than root. */
export function programEnvironment(): NodeJS.ProcessEnv {
  return { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin`, DEBIAN_FRONTEND: 'noninteractive' };
}

export function findProgram(name: string): string | undefined {
  return which.sync(name, { nothrow: true, path: programEnvironment().PATH }) ?? undefined;
}

/** Runs a program on this machine and gives its output. */
export async function runProgram(argv: readonly string[], options: ProgramOptions = {}): Promise<string> {
  const { cwd, signal } = options;
  const env = programEnvironment();
  const result = await $({
    cwd,
    signal,
    stdio: ['ignore', 'pipe', 'pipe'],
    env,
    nothrow: true,
    quiet: true,
  })`exec ${argv}`;
  signal?.throwIfAborted();
  if (result.ok) return result.stdout;
  throw new LabError(`${argv[0]} failed`, `mend what it reports; the command was: ${argv.join(' ')}`, result.stdall);
}

/** Makes sure of programs, given with the Debian package of each. Only root on Debian or Ubuntu gets them installed. */
export async function requirePrograms(packageOf: Readonly<Record<string, string>>, context: LabContext): Promise<void> {
  const missing = Object.keys(packageOf).filter((program) => !findProgram(program));
  if (missing.length > 0) await installPackages([...new Set(missing.map((program) => packageOf[program]!))], context);
}

export function canInstallPackages(): boolean {
  return process.getuid?.() === 0 && findProgram('apt-get') !== undefined;
}

export async function installPackages(packages: readonly string[], context: LabContext): Promise<void> {
  if (!canInstallPackages()) {
    throw new LabError(
      `the lab needs ${packages.join(', ')}`,
      `on Debian or Ubuntu: sudo apt-get install ${packages.join(' ')}`,
    );
  }
  context.emit?.({ type: 'notice', message: `Installing ${packages.join(', ')} with apt` });
  // A broken third-party source fails the update although the distribution's lists arrived.
  await runProgram(['apt-get', 'update'], context).catch(() => context.signal?.throwIfAborted());
  const install = ['apt-get', 'install', '--yes', '--no-install-recommends', '-o', 'DPkg::Lock::Timeout=300'];
  await runProgram([...install, '-o', 'Dpkg::Options::=--force-confold', ...packages], context);
}
