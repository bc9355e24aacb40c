import { readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { folderEntries, isFile } from './locate.js';
import type { TaskContext } from './tree.js';

/** The user's own modules. One of them takes the place of a built-in module of the same name. */
export class Library {
  private readonly modulesByFolder = new Map<string, ReadonlyMap<string, string>>();
  /** A role's modules stay known once the role has been read. */
  private readonly roleFolders = new Set<string>();

  constructor(private readonly configured: readonly string[]) {}

  addRole(path: string): void {
    const folder = join(path, 'library');
    if (this.modulesIn(folder).size > 0) this.roleFolders.add(folder);
  }

  find(written: string, { play }: TaskContext): string | undefined {
    const name = written.replace(/^ansible\.legacy\./, '');
    const folders = [join(play.directory, 'library'), ...this.roleFolders, ...this.configured];
    return folders.map((folder) => this.modulesIn(folder).get(name)).find(Boolean);
  }

  private modulesIn(folder: string): ReadonlyMap<string, string> {
    if (!this.modulesByFolder.has(folder)) {
      const programs = folderEntries(folder).filter((path) => isFile(path) && !/\.(md|rst|txt|ya?ml|pyc)$/.test(path));
      this.modulesByFolder.set(folder, new Map(programs.map((path) => [parse(path).name, path])));
    }
    return this.modulesByFolder.get(folder)!;
  }
}

/** Whether a module runs without Ansible's own Python or PowerShell code. */
export function isStandalone(path: string): boolean {
  return !path.endsWith('.ps1') && !/module_utils|INCLUDE_ANSIBLE_MODULE_COMMON/.test(readFileSync(path, 'latin1'));
}
