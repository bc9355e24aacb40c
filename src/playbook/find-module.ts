import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../core/errors.js';
import type { SourcePosition } from '../core/source.js';
import { CORE_COLLECTION, installAdvice, splitFullName } from './collections.js';
import { collectionsOf } from './context.js';
import { didYouMean } from './fields.js';
import type { LoaderServices } from './loader.js';
import { shortName } from './module-names.js';
import { checkRequiredVersion } from './required-version.js';
import type { FoundModule, ModuleProgram, TaskContext } from './tree.js';

const USES_SUPPORT_CODE = /^\s*(from|import)\s.*\bmodule_utils\b|#<<INCLUDE_ANSIBLE_MODULE_COMMON>>/m;

/** Modules whose action plugin only hands the arguments on. */
const NEEDS_NO_ACTION = /^kubernetes\.core\.helm/;

/** What a task's module name stands for. Throws InputError if it stands for nothing. */
export function findModule(
  services: LoaderServices,
  written: string,
  context: TaskContext,
  position: SourcePosition,
): FoundModule {
  const found = new ModuleSearch(services, written, position).find(collectionsOf(context));
  if (found) return found;
  const fix =
    shortName(written) === 'include'
      ? 'Use include_tasks or import_tasks.'
      : (missingCollection(services, written) ??
        didYouMean(written, services.moduleNames.known()) ??
        'Install the collection that has it, with tsprov galaxy collection install. docs/compatibility-reference.md lists the modules that tsprov has itself.');
  throw new InputError(`couldn't resolve module/action '${written}'`, { position, code: 'module-unknown', fix });
}

function missingCollection({ library, moduleNames }: LoaderServices, written: string): string | undefined {
  const [collection] = splitFullName(written) ?? [];
  if (collection === undefined || /^(ansible\.(builtin|legacy)|tsprov\.\w+)$/.test(collection)) return undefined;
  if (library.collections.folderOf(collection) !== undefined) return undefined;
  const guess = didYouMean(written, moduleNames.known());
  return guess ? `${guess} If not: ${installAdvice(collection)}` : installAdvice(collection);
}

class ModuleSearch {
  private readonly visited = new Set<string>();

  constructor(
    private readonly services: LoaderServices,
    private readonly written: string,
    private readonly position: SourcePosition,
  ) {}

  find(listed: readonly string[]): FoundModule | undefined {
    const candidates = splitFullName(this.written) ? [] : listed.map((collection) => `${collection}.${this.written}`);
    for (const fullName of candidates) {
      const found = this.byFullName(fullName);
      if (found) return found;
    }
    return this.byFullName(splitFullName(this.written) ? this.written : `ansible.legacy.${this.written}`);
  }

  private byFullName(fullName: string): FoundModule | undefined {
    const parts = splitFullName(fullName);
    // Redirects may run in a circle.
    if (!parts || this.visited.has(fullName)) return undefined;
    this.visited.add(fullName);
    const [collection, name] = parts;
    if (collection === 'ansible.legacy') return this.inLibrary(name) ?? this.native(name) ?? this.movedOutOfCore(name);
    const native = this.native(fullName);
    return native ?? (collection === CORE_COLLECTION ? this.movedOutOfCore(name) : this.inCollection(collection, name));
  }

  private native(written: string): FoundModule | undefined {
    const name = this.services.moduleNames.resolve(written);
    return name === undefined ? undefined : { name };
  }

  private inLibrary(name: string): FoundModule | undefined {
    const { library } = this.services;
    const action = library.findAction(name);
    if (action !== undefined) return this.actionRefusal(action);
    const path = library.findModule(name);
    return path === undefined ? undefined : this.program({ name, path });
  }

  private movedOutOfCore(name: string): FoundModule | undefined {
    const { collections } = this.services.library;
    // Without ansible-core's table of redirects, a guess lets the task say what is missing.
    const targets =
      'folder' in collections.core()
        ? [collections.route(CORE_COLLECTION, 'modules', name).redirect]
        : collections.names().map((collection) => `${collection}.${name}`);
    return targets.reduce<FoundModule | undefined>(
      (found, target) => found ?? this.byFullName(target ?? ''),
      undefined,
    );
  }

  private inCollection(collection: string, name: string): FoundModule | undefined {
    const { library } = this.services;
    const folder = library.collections.folderOf(collection);
    if (folder === undefined) return undefined;
    checkRequiredVersion(this.services, folder);
    const fullName = `${collection}.${name}`;
    const route = library.collections.route(collection, 'modules', name);
    if (route.removal !== undefined) {
      const fix = route.removal || 'Use another module.';
      const details = { position: this.position, code: 'module-unknown', fix } as const;
      throw new InputError(`The module ${fullName} has been removed from its collection`, details);
    }
    if (route.redirect !== undefined) return this.byFullName(route.redirect);
    const find = (kind: string): string | undefined =>
      library.findIn([join(folder, 'plugins', kind, ...name.split('.').slice(0, -1))], shortName(name));
    const action = route.action ?? library.collections.route(collection, 'action', name).redirect ?? find('action');
    if (action !== undefined && !NEEDS_NO_ACTION.test(fullName)) return this.actionRefusal(action);
    const path = find('modules');
    if (path === undefined) return undefined;
    return this.program({ name: fullName, path });
  }

  private program(file: Pick<ModuleProgram, 'name' | 'path'>): FoundModule {
    const { library } = this.services;
    if (file.path.endsWith('.ps1')) return this.refusal('is written in PowerShell', 'Use Ansible for Windows hosts.');
    const content = readFileSync(file.path);
    if (content.includes(0) || !USES_SUPPORT_CODE.test(content.toString('latin1'))) {
      return { program: { ...file, library, core: undefined } };
    }
    const core = library.collections.core();
    if ('folder' in core) return { program: { ...file, library, core } };
    const fix =
      'Install ansible-core on this machine, so that `ansible --version` works. It lends the module its code.';
    return this.refusal(`needs ansible-core, but ${core.problem}`, fix);
  }

  private actionRefusal(action: string): FoundModule {
    const fix = 'tsprov runs no action plugin. Use other modules, or see docs/compatibility-modules.md.';
    return this.refusal(`is carried out by a Python action plugin (${action})`, fix);
  }

  private refusal(reason: string, fix: string): FoundModule {
    return { refusal: new InputError(`The module ${this.written} ${reason}`, { position: this.position, fix }) };
  }
}
