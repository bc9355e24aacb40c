import { readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { deflateSync } from 'node:zlib';
import { folderEntries, isFile, isFolder } from '../../core/local-paths.js';
import type { AnsibleCore } from '../../core/ansible-core.js';
import { CORE_COLLECTION, splitFullName } from '../../playbook/collections.js';
import type { Library } from '../../playbook/library.js';
import type { ModuleProgram } from '../../playbook/tree.js';
import { importsOf } from './imports.js';

/** A module with all the support code that it may import. */
export interface Bundle {
  /** The module's name in Python. */
  readonly entry: string;
  /** Deflated JSON: each file's path, and its bytes as Latin-1. */
  readonly packed: Buffer;
}

interface Source {
  readonly text: string;
  readonly isPackage: boolean;
}

const CORE_UTILS = 'ansible.module_utils';
const OF_COLLECTION = /^ansible_collections\.(\w+\.\w+)\.plugins\.(module_utils|modules)\.(.+)/;
/** From ansible-core 2.19 on, these are imported by a computed name. */
const JSON_PROFILES = `${CORE_UTILS}._internal._json._profiles`;

const bundles = new WeakMap<Library, Map<string, Bundle>>();

export function bundleOf(program: ModuleProgram, core: AnsibleCore): Bundle {
  const known = bundles.get(program.library) ?? new Map<string, Bundle>();
  const key = [program.path, ...program.library.moduleUtilsFolders()].join('\n');
  if (!known.has(key)) bundles.set(program.library, known.set(key, pack(program, core)));
  return known.get(key)!;
}

function pack({ name, path, library }: ModuleProgram, core: AnsibleCore): Bundle {
  const [collection, rest] = splitFullName(name) ?? [];
  const entry = collection
    ? `ansible_collections.${collection}.plugins.modules.${rest}`
    : `ansible.modules.${name.replace(/\W/g, '_')}`;
  const text = readFileSync(path, 'latin1').replace(
    '#<<INCLUDE_ANSIBLE_MODULE_COMMON>>',
    `from ${CORE_UTILS}.basic import *`,
  );
  const profiles = folderEntries(join(core.folder, ...JSON_PROFILES.split('.').slice(1)));
  const wanted = new Set([entry, ...profiles.map((file) => `${JSON_PROFILES}.${parse(file).name}`)]);
  const sources = new Map<string, Source>();
  for (const module of wanted) {
    const parent = module.replace(/\.?[^.]*$/, '');
    wanted.add(parent);
    const found = module === entry ? { text, isPackage: false } : sourceOf(module, library, core);
    if (!found) continue;
    sources.set(module, found);
    for (const needed of importsOf(found.text, found.isPackage ? module : parent)) wanted.add(needed);
  }
  return { entry, packed: deflateSync(JSON.stringify(asFiles(sources))) };
}

function asFiles(sources: ReadonlyMap<string, Source>): Record<string, string> {
  const files: Record<string, string> = {};
  for (const [module, { text, isPackage }] of sources) {
    const parts = module.split('.');
    // The packages above a redirected name need not exist any more.
    for (let depth = 1; depth < parts.length; depth++) files[join(...parts.slice(0, depth), '__init__.py')] ??= '';
    files[join(...parts) + (isPackage ? '/__init__.py' : '.py')] = text;
  }
  return files;
}

/** Undefined for what is left to the host's Python, and for a name inside a module. */
function sourceOf(module: string, library: Library, core: AnsibleCore): Source | undefined {
  // The real package would bring in the controller's half.
  if (module === 'ansible') return { text: `__version__ = ${JSON.stringify(core.version)}\n`, isPackage: true };
  if (module.startsWith(`${CORE_UTILS}.`)) {
    const name = module.slice(CORE_UTILS.length + 1);
    const folders = [...library.moduleUtilsFolders(), join(core.folder, 'module_utils')];
    const isPresent = readSource(folders, name.split('.')[0]!) !== undefined;
    // The table of redirects is long, so it is read only for what has left ansible-core.
    return isPresent ? readSource(folders, name) : redirected(library, CORE_COLLECTION, name);
  }
  const [, collection, kind, name] = OF_COLLECTION.exec(module) ?? [];
  const folder = collection && library.collections.folderOf(collection);
  if (!folder) return undefined;
  const source = (): Source | undefined => readSource([join(folder, 'plugins', kind!)], name!);
  return kind === 'modules' ? source() : (redirected(library, collection, name!) ?? source());
}

function readSource(folders: readonly string[], name: string): Source | undefined {
  const stems = folders.map((folder) => join(folder, ...name.split('.')));
  const file = stems.flatMap((stem) => [join(stem, '__init__.py'), `${stem}.py`]).find(isFile);
  if (file !== undefined) return { text: readFileSync(file, 'latin1'), isPackage: file.endsWith('/__init__.py') };
  return stems.some(isFolder) ? { text: '', isPackage: true } : undefined;
}

/** A module that puts the one which `runtime.yml` names in its own place. */
function redirected({ collections }: Library, collection: string, name: string): Source | undefined {
  const { redirect } = collections.route(collection, 'module_utils', name);
  if (redirect === undefined) return undefined;
  const target = redirect.replace(
    /^(?!ansible_collections\.)(\w+\.\w+)\./,
    'ansible_collections.$1.plugins.module_utils.',
  );
  return { text: `import sys\nimport ${target}\nsys.modules[__name__] = sys.modules["${target}"]\n`, isPackage: true };
}
