import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function defaultCacheDir(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.TSPROV_CACHE_DIR || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tsprov'));
}
