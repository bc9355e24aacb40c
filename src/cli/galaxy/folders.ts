import { resolve } from 'node:path';
import { expandHome } from '../../core/local-paths.js';

/** The folders of `-p`, then the configured ones. */
export function searchPath(given: readonly string[] | undefined, configured: readonly string[]): string[] {
  const folders = (given ?? []).flatMap((list) => list.split(':')).filter(Boolean);
  return [...new Set([...folders.map((folder) => resolve(expandHome(folder))), ...configured])];
}
