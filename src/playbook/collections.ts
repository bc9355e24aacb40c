import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { folderEntries, isFile, isFolder } from '../core/local-paths.js';
import { pyStr } from '../values/text.js';
import { isDict, type Value } from '../values/value.js';
import { parseYaml } from '../values/yaml-load.js';
import { findAnsibleCore, type AnsibleCore, type MissingCore } from '../core/ansible-core.js';
import { asList } from './fields.js';

export const CORE_COLLECTION = 'ansible.builtin';

/** What a collection's `runtime.yml` says of one plugin. */
export interface Route {
  readonly redirect: string | undefined;
  /** Why it is gone, if it is. */
  readonly removal: string | undefined;
  /** The action plugin that stands in front of a module. */
  readonly action: string | undefined;
}

/** The `ansible_collections` folder of an entry of `collections_path`. */
export function rootIn(path: string): string {
  return /(^|\/)ansible_collections\/?$/.test(path) ? path : join(path, 'ansible_collections');
}

/** The `ansible_collections` folders: the one beside the playbook, then the configured ones. */
export function collectionRoots(playbookFolder: string, configured: readonly string[]): string[] {
  return [join(playbookFolder, 'collections'), ...configured].map(rootIn);
}

/** `namespace.collection`, and the rest of a full name. */
export function splitFullName(name: string): [collection: string, rest: string] | undefined {
  const [, collection, rest] = /^(\w+\.\w+)\.([\w.-]+)$/.exec(name) ?? [];
  return collection === undefined ? undefined : [collection, rest!];
}

/** The collection among whose playbooks this folder is, if any. */
export function collectionOfPlaybooks(folder: string): string | undefined {
  return /\/ansible_collections\/(\w+)\/(\w+)\/playbooks(?:\/|$)/.exec(folder)?.slice(1).join('.');
}

/** The fix for a name whose collection is not installed. */
export function installAdvice(collection: string): string {
  return `Install its collection: tsprov galaxy collection install ${collection}`;
}

export function valueAt(data: Value | undefined, ...keys: readonly string[]): Value | undefined {
  return keys.reduce<Value | undefined>((value, key) => (isDict(value) ? value.get(key) : undefined), data);
}

/** The collections on disk, and ansible-core. Nothing is looked for until it is needed. */
export class Collections {
  private readonly playbookFolders = new Set<string>();
  private readonly documents = new Map<string, Value>();
  private foundCore: AnsibleCore | MissingCore | undefined;

  constructor(private readonly configured: readonly string[]) {}

  addPlaybookFolder(folder: string): void {
    this.playbookFolders.add(folder);
  }

  core(): AnsibleCore | MissingCore {
    return (this.foundCore ??= findAnsibleCore());
  }

  folderOf(collection: string): string | undefined {
    for (const root of this.roots()) {
      const folder = join(root, ...collection.split('.'));
      if (isFolder(folder)) return folder;
    }
    return undefined;
  }

  names(): string[] {
    const folders = [...this.roots()].flatMap(folderEntries).flatMap(folderEntries);
    return folders.map((folder) => folder.split('/').slice(-2).join('.'));
  }

  route(collection: string, kind: 'modules' | 'action' | 'module_utils', name: string): Route {
    const entry = valueAt(this.runtimeOf(collection), 'plugin_routing', kind, name);
    const text = (...keys: string[]): string | undefined => {
      const value = valueAt(entry, ...keys) ?? undefined;
      return value === undefined ? undefined : pyStr(value).trim();
    };
    const removal = text('tombstone') && (text('tombstone', 'warning_text') ?? '');
    return { redirect: text('redirect'), removal, action: text('action_plugin') };
  }

  /** Whether a group of `module_defaults`, or one that it extends, lists a module. Both have their full names. */
  groupHas(group: string, module: string, seen = new Set<string>()): boolean {
    const [collection, name] = splitFullName(group) ?? [];
    if (collection === undefined || seen.has(group)) return false;
    seen.add(group);
    const inFull = (member: Value): string =>
      splitFullName(pyStr(member)) ? pyStr(member) : `${collection}.${pyStr(member)}`;
    return asList(valueAt(this.runtimeOf(collection), 'action_groups', name!)).some((member) =>
      isDict(member)
        ? asList(valueAt(member, 'metadata', 'extend_group')).some((other) =>
            this.groupHas(inFull(other), module, seen),
          )
        : inFull(member) === module,
    );
  }

  /** One of the YAML files in ansible-core's `config` folder. */
  coreConfig(name: string): Value {
    const core = this.core();
    return 'folder' in core ? this.document(join(core.folder, 'config', name)) : null;
  }

  private runtimeOf(collection: string): Value {
    if (collection === CORE_COLLECTION) return this.coreConfig('ansible_builtin_runtime.yml');
    const folder = this.folderOf(collection);
    return folder === undefined ? null : this.document(join(folder, 'meta/runtime.yml'));
  }

  private document(file: string): Value {
    if (!this.documents.has(file)) {
      this.documents.set(file, isFile(file) ? parseYaml(readFileSync(file, 'utf8'), { file }) : null);
    }
    return this.documents.get(file)!;
  }

  private *roots(): Generator<string> {
    for (const folder of this.playbookFolders) yield* collectionRoots(folder, []);
    yield* this.configured.map(rootIn);
    // The `ansible` package of pip and of the distributions puts its collections beside ansible-core.
    const core = this.core();
    if ('folder' in core) yield rootIn(dirname(core.folder));
  }
}
