import { existsSync } from 'node:fs';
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

/** Installs a minimal Debian 12 with `packages` into a folder, or into a file whose name ends in .tar. */
export async function bootstrapDebian(target: string, packages: readonly string[], context: LabContext): Promise<void> {
  await requireDebianTools(context);
  const options = [
    '--variant=minbase',
    `--include=${packages.join(',')}`,
    ...['doc', 'man', 'info', 'locale'].map((folder) => `--dpkgopt=path-exclude=/usr/share/${folder}/*`),
  ];
  await runProgram(['mmdebstrap', ...options, 'bookworm', target, debianSource('bookworm')], context);
}
