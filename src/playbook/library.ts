import { join, parse } from 'node:path';
import type { AnsibleConfig } from '../core/ansible-config.js';
import { folderEntries, isFile, isFolder } from '../core/local-paths.js';
import type { PluginHost } from '../python/plugin-host.js';
import { Collections } from './collections.js';

const PLUGIN_FOLDERS = ['library', 'action_plugins', 'module_utils'] as const;
type PluginFolder = (typeof PLUGIN_FOLDERS)[number];

/** The user's own modules and their support code. One of them takes the place of a built-in module of the same name. */
export class Library {
  readonly collections: Collections;
  private readonly programsByFolder = new Map<string, ReadonlyMap<string, string>>();
  /** What lies beside a playbook or in a role stays known once that has been read. */
  private readonly folders = new Map(PLUGIN_FOLDERS.map((kind) => [kind, new Set<string>()]));
  private readonly owners = new Set<string>();

  constructor(
    private readonly config: Pick<AnsibleConfig, 'library' | 'moduleUtils' | 'collectionsPath'>,
    readonly python: PluginHost,
  ) {
    this.collections = new Collections(config.collectionsPath);
  }

  addPlaybookFolder(path: string): void {
    this.collections.addPlaybookFolder(path);
    this.addRole(path);
  }

  addRole(path: string): void {
    if (this.owners.has(path)) return;
    this.owners.add(path);
    this.python.folders.add(path);
    for (const [kind, known] of this.folders) if (isFolder(join(path, kind))) known.add(join(path, kind));
  }

  findModule(name: string): string | undefined {
    return this.findIn([...this.foldersOf('library'), ...this.config.library], name);
  }

  findAction(name: string): string | undefined {
    return this.findIn(this.foldersOf('action_plugins'), name);
  }

  /** The folders whose files are imported as `ansible.module_utils.NAME`, ahead of ansible-core's. */
  moduleUtilsFolders(): string[] {
    return [...this.foldersOf('module_utils'), ...this.config.moduleUtils];
  }

  /** The first program of that name, whatever its extension. */
  findIn(folders: readonly string[], name: string): string | undefined {
    return folders.map((folder) => this.programsIn(folder).get(name)).find(Boolean);
  }

  private foldersOf(kind: PluginFolder): string[] {
    return [...this.folders.get(kind)!];
  }

  private programsIn(folder: string): ReadonlyMap<string, string> {
    if (!this.programsByFolder.has(folder)) {
      const programs = folderEntries(folder).filter((path) => isFile(path) && !/\.(md|rst|txt|ya?ml|pyc)$/.test(path));
      // The `.py` beside a PowerShell module holds only its documentation.
      const ranked = [...programs, ...programs.filter((path) => path.endsWith('.ps1'))];
      this.programsByFolder.set(folder, new Map(ranked.map((path) => [parse(path).name, path])));
    }
    return this.programsByFolder.get(folder)!;
  }
}
