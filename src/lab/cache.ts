import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { defaultCacheDir } from '../cluster/supply/artifacts/cache-dir.js';
import { withLock } from '../cluster/supply/artifacts/lock.js';
import type { LabContext } from './options.js';

export function labCacheDir(): string {
  return join(defaultCacheDir(), 'lab');
}

export function recipeKey(recipe: unknown): string {
  return createHash('sha256').update(JSON.stringify(recipe)).digest('hex').slice(0, 12);
}

/** Lets one builder at a time, in any process, work on `name`. */
export function withBuildLock<T>(name: string, context: LabContext, work: () => Promise<T>): Promise<T> {
  return withLock(join(labCacheDir(), `${name}.lock`), context, work);
}

/** The cached folder for a recipe. `build` fills it the first time; it appears whole or not at all. */
export async function buildOnce(
  name: string,
  recipe: unknown,
  context: LabContext,
  build: (dir: string) => Promise<void>,
): Promise<string> {
  const key = `${name}-${recipeKey(recipe)}`;
  const dir = join(labCacheDir(), key);
  if (existsSync(dir)) return dir;
  await withBuildLock(key, context, async () => {
    if (existsSync(dir)) return;
    context.emit?.({ type: 'notice', message: `Building ${name}, once, in ${labCacheDir()}` });
    await withScratchDir(async (scratch) => {
      const unfinished = join(scratch, key);
      await mkdir(unfinished);
      await build(unfinished);
      await rename(unfinished, dir);
    });
  });
  return dir;
}

/** A folder on the cache's file system that is removed afterwards. */
export async function withScratchDir<T>(work: (dir: string) => Promise<T>): Promise<T> {
  await mkdir(labCacheDir(), { recursive: true });
  const dir = await mkdtemp(join(labCacheDir(), 'scratch-'));
  try {
    return await work(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
