import { existsSync } from 'node:fs';
import { quote } from '../../transport/command.js';
import { installPackages, requirePrograms, runProgram } from '../programs.js';
import type { LabContext } from '../options.js';

export type DebianSuite = 'bookworm' | 'trixie';

const keyring = '/usr/share/keyrings/debian-archive-keyring.gpg';

export async function requireDebianTools(context: LabContext): Promise<void> {
  await requirePrograms({ mmdebstrap: 'mmdebstrap', 'dpkg-deb': 'dpkg' }, context);
  if (!existsSync(keyring)) await installPackages(['debian-archive-keyring'], context);
}

/** A line for sources.list. */
export function debianSource(suite: DebianSuite): string {
  const mirror = process.env.TSPROV_LAB_DEBIAN_MIRROR || 'http://deb.debian.org/debian';
  return `deb [signed-by=${keyring}] ${mirror} ${suite} main`;
}

/** Installs a minimal Debian with `packages` into a tar file. `setup` is a shell script to run inside it. */
export async function bootstrapDebian(
  target: string,
  packages: readonly string[],
  context: LabContext,
  setup?: string,
  suite: DebianSuite = 'bookworm',
): Promise<void> {
  await requireDebianTools(context);
  const leftOut = ['doc', 'man', 'info', ...(packages.includes('locales') ? [] : ['locale'])];
  const options = [
    '--variant=minbase',
    `--include=${packages.join(',')}`,
    ...leftOut.map((folder) => `--dpkgopt=path-exclude=/usr/share/${folder}/*`),
    ...(setup ? [`--customize-hook=chroot "$1" sh -ec ${quote(setup)}`] : []),
  ];
  await runProgram(['mmdebstrap', ...options, suite, target, debianSource(suite)], context);
}
