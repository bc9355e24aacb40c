import { join } from 'node:path';
import { isFolder, listFolder } from '../../core/local-paths.js';
import { compilePythonRegex } from '../../values/regex.js';
import type { Inventory } from '../inventory.js';

const IGNORED_ENDINGS = ['.pyc', '.pyo', '.swp', '.bak', '~', '.rpm', '.md', '.txt', '.rst', '.orig', '.cfg', '.retry'];
const VARIABLE_FOLDERS = ['group_vars', 'host_vars', 'vars_plugins'];
// Beside a cluster's inventory these hold its kubeconfig and keys, which must not be taken for host names.
const CLUSTER_FOLDERS = ['artifacts', 'credentials'];

/** The files of an inventory folder and of its subfolders, in the order in which they are read. */
export function inventoryFilesIn(folder: string, inventory: Inventory): string[] {
  const { inventoryIgnoreExtensions: endings = IGNORED_ENDINGS, inventoryIgnorePatterns } = inventory.options.config;
  const patterns = inventoryIgnorePatterns.map((pattern) => compilePythonRegex(pattern));
  const isIgnored = (entry: string): boolean =>
    entry.startsWith('.') ||
    VARIABLE_FOLDERS.includes(entry) ||
    endings.some((ending) => entry.endsWith(ending)) ||
    patterns.some((pattern) => pattern.search(entry));

  return listFolder(folder)
    .filter((entry) => !isIgnored(entry))
    .flatMap((entry) => {
      const path = join(folder, entry);
      if (!isFolder(path)) return [path];
      return CLUSTER_FOLDERS.includes(entry) ? [] : inventoryFilesIn(path, inventory);
    });
}
