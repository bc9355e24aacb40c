import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Architecture } from '../../cluster/spec/versions/catalog.js';
import { buildOnce, withScratchDir } from '../cache.js';
import { LabError } from '../errors.js';
import { debianSource, requireDebianTools, type DebianSuite } from '../image/debian.js';
import type { LabContext } from '../options.js';
import { findProgram, runProgram } from '../programs.js';

export function requireMicromamba(): void {
  if (findProgram('micromamba')) return;
  throw new LabError(
    "assembling Kubernetes from conda-forge's packages needs micromamba",
    'install micromamba, or set TSPROV_LAB_ARTIFACTS=publishers if this machine reaches the internet',
  );
}

/** Unpacks conda-forge packages, given as `name=version`, into the new folder `prefix`. */
export async function unpackConda(prefix: string, specs: readonly string[], context: LabContext): Promise<void> {
  requireMicromamba();
  const options = ['--yes', '--quiet', '--no-deps', '--override-channels', '--channel', 'conda-forge'];
  await runProgram(['micromamba', 'create', ...options, '--prefix', prefix, ...specs], context);
}

/** Unpacks Debian packages into `root`, without their dependencies and without touching this machine's apt. */
export async function unpackDebian(
  root: string,
  suite: DebianSuite,
  packages: readonly string[],
  context: LabContext & { readonly architecture: Architecture },
): Promise<void> {
  const { architecture } = context;
  await requireDebianTools(context);
  const today = new Date().toISOString().slice(0, 10);
  // A mirror drops a package when it is superseded, so yesterday's index may point at nothing.
  const state = await buildOnce(`apt-${suite}`, [debianSource(suite), architecture, today], context, async (dir) => {
    await mkdir(join(dir, 'lists', 'partial'), { recursive: true });
    await writeFile(join(dir, 'sources.list'), `${debianSource(suite)}\n`);
    await runProgram([...privateApt(dir, architecture), '--error-on=any', 'update'], context);
  });
  await mkdir(root, { recursive: true });
  await withScratchDir(async (cwd) => {
    await runProgram([...privateApt(state, architecture), 'download', ...packages], { ...context, cwd });
    for (const deb of await readdir(cwd)) await runProgram(['dpkg-deb', '--extract', join(cwd, deb), root], context);
  });
}

function privateApt(state: string, architecture: Architecture): string[] {
  const settings = {
    'Dir::State::lists': join(state, 'lists'),
    'Dir::State::status': '/dev/null',
    'Dir::Etc::sourcelist': join(state, 'sources.list'),
    'Dir::Etc::sourceparts': '/dev/null',
    'Dir::Cache': state,
    'Dir::Cache::pkgcache': join(state, 'pkgcache.bin'),
    'APT::Architecture': architecture,
    'APT::Architectures': architecture,
    'Acquire::Languages': 'none',
  };
  return ['apt-get', '--quiet', ...Object.entries(settings).flatMap(([name, value]) => ['-o', `${name}=${value}`])];
}
