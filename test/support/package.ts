import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { $ } from 'zx/core';
import { packageFile } from '../../src/core/package-files.js';
import { scratchFiles } from './scratch-files.js';

/** Gives the name of a tarball in `folder`. It packs a copy, since npm builds dist/ anew, which other suites are running. */
export async function packCheckout(folder: string): Promise<string> {
  const copy = scratchFiles({});
  const names = readdirSync(packageFile('.')).filter((name) => !['.git', '.demo'].includes(name));
  for (const name of names) cpSync(packageFile(name), join(copy, name), { recursive: true, verbatimSymlinks: true });
  return (await $({ cwd: folder, quiet: true })`npm pack --silent ${copy}`).stdout.trim();
}
