import { basename, dirname, extname, join, resolve } from 'node:path';
import { expandHome, folderEntries, isFile, isFolder, statIfReachable } from '../core/local-paths.js';
import type { TaskContext } from './tree.js';

const DATA_EXTENSIONS = ['.yml', '.yaml', '.json', ''];

/** A role's `tasks/NAME` and the like: NAME with any data extension, or with `allowFolder` the files in that folder. */
export function roleFiles(folder: string, name: string, allowFolder = false): string[] {
  const extensions = name === 'main' ? DATA_EXTENSIONS : ['', ...DATA_EXTENSIONS];
  for (const path of extensions.map((extension) => join(folder, name + extension))) {
    if (isFile(path)) return [path];
    if (allowFolder && isFolder(path)) return dataFilesIn(path);
  }
  return [];
}

function dataFilesIn(folder: string): string[] {
  return folderEntries(folder)
    .filter((path) => !basename(path).startsWith('.') && !path.endsWith('~'))
    .flatMap((path) => {
      if (isFolder(path)) return extname(path) === '' ? dataFilesIn(path) : [];
      return DATA_EXTENSIONS.includes(extname(path)) ? [path] : [];
    });
}

/** The file that `import_tasks` or `include_tasks` means. If none exists, the path to name in the error. */
export function findTaskFile(name: string, { role, files, play, isHandler }: TaskContext): string {
  const roleFolders = role
    ? [...(isHandler ? ['handlers'] : []), 'tasks', ''].map((part) => join(role.path, part))
    : [];
  const folders = [...files.map(dirname).reverse(), ...roleFolders, play.directory, join(play.directory, 'tasks')];
  const candidates = folders.map((folder) => resolve(folder, expandHome(name)));
  return candidates.find(isFile) ?? candidates[0]!;
}

/** Searches `folders` for a task's `src` and the like: in each one's `subfolder`, then in the folder itself. */
export function findInSearchPath(folders: readonly string[], subfolder: string, name: string): string | undefined {
  const subfolders = name.startsWith(`${subfolder}/`) ? [''] : [subfolder, ''];
  for (const folder of folders) {
    for (const part of subfolders) {
      const path = resolve(folder, part, expandHome(name));
      if (statIfReachable(path)) return path;
    }
  }
  return undefined;
}
