import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { folderEntries } from './locate.js';

const BUILTIN = 'ansible.builtin.';

export const IMPORT_ROLE = `${BUILTIN}import_role`;
export const IMPORT_TASKS = `${BUILTIN}import_tasks`;
export const INCLUDE_ROLE = `${BUILTIN}include_role`;
export const INCLUDE_TASKS = `${BUILTIN}include_tasks`;
export const META = `${BUILTIN}meta`;

/** Actions that the loader and the engine carry out themselves. */
export const STRUCTURAL_ACTIONS: readonly string[] = [IMPORT_ROLE, IMPORT_TASKS, INCLUDE_ROLE, INCLUDE_TASKS, META];

/** Modules that every Ansible has, and that tsprov may lack. */
const ALWAYS_INSTALLED = new Set(['apt_key', 'debconf', 'dnf5', 'mount_facts', 'rpm_key', 'subversion']);

/** The last part of a module's name. */
export function shortName(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1);
}

/** Turns module names as people write them into full names. */
export class ModuleNames {
  private readonly fullNames: ReadonlySet<string>;
  private readonly byShortName = new Map<string, string>();

  constructor(
    fullNames: readonly string[],
    private readonly collectionsPath: readonly string[],
  ) {
    this.fullNames = new Set([...STRUCTURAL_ACTIONS, ...fullNames]);
    for (const name of this.fullNames) {
      const short = shortName(name);
      const isRedirected = /^(ansible|community)\./.test(name) && !this.byShortName.has(short);
      if (name.startsWith(BUILTIN) || isRedirected) this.byShortName.set(short, name);
    }
  }

  /** Every name that resolves, for suggestions. */
  known(): string[] {
    return [...this.byShortName.keys(), ...this.fullNames];
  }

  resolve(written: string, collections: readonly string[] = []): string | undefined {
    if (this.fullNames.has(written)) return written;
    const listed = collections.map((collection) => `${collection}.${written}`).find((name) => this.fullNames.has(name));
    return listed ?? this.byShortName.get(written.replace(/^ansible\.(builtin|legacy)\./, ''));
  }

  /** Whether Ansible itself, or a collection on disk, has a module of this name. */
  isInstalled(written: string, playbookFolder: string): boolean {
    const name = written.replace(/^ansible\.(builtin|legacy)\./, '');
    if (ALWAYS_INSTALLED.has(name)) return true;
    const [namespace, collection] = name.split('.');
    const folders = collectionRoots(playbookFolder, this.collectionsPath).flatMap((root) => {
      if (collection !== undefined) return [join(root, namespace!, collection)];
      return folderEntries(root).flatMap((namespaceFolder) => folderEntries(namespaceFolder));
    });
    return folders.some(
      (folder) =>
        holdsModule(join(folder, 'plugins/modules'), name) || holdsModule(join(folder, 'plugins/action'), name),
    );
  }
}

/** The `ansible_collections` folders: the one beside the playbook, then the configured ones. */
export function collectionRoots(playbookFolder: string, configured: readonly string[]): string[] {
  return [join(playbookFolder, 'collections'), ...configured].map((path) =>
    /(^|\/)ansible_collections\/?$/.test(path) ? path : join(path, 'ansible_collections'),
  );
}

function holdsModule(folder: string, name: string): boolean {
  const file = join(folder, shortName(name));
  return existsSync(folder) && ['.py', '.ps1', '.sh', ''].some((extension) => existsSync(file + extension));
}
