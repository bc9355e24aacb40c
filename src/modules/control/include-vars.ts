import { basename, extname, resolve } from 'node:path';
import { folderEntries, isFolder } from '../../core/local-paths.js';
import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure, type ModuleContext } from '../../engine/module.js';
import { mergeDicts } from '../../values/merge.js';
import { compilePythonRegex } from '../../values/regex.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Dict } from '../../values/value.js';

const options = {
  file: { type: 'path' },
  dir: { type: 'path' },
  name: { type: 'str' },
  depth: { type: 'int', default: 0 },
  files_matching: { type: 'str' },
  ignore_files: { type: 'raw' },
  extensions: { type: 'str[]', default: ['yaml', 'yml', 'json'] },
  ignore_unknown_extensions: { type: 'bool', default: false },
  hash_behaviour: { type: 'str', choices: ['replace', 'merge'] },
} as const;

type Options = Arguments<typeof options>;

function failure(message: string): ModuleFailure {
  return new ModuleFailure(message, { message, ansible_facts: {}, ansible_included_var_files: [] });
}

function findFile(name: string, { templar: { files } }: ModuleContext): string {
  const path = files.find('vars', name.trim());
  if (path !== undefined) return path;
  const searched = files.searchPath.flatMap((folder) => [resolve(folder, 'vars', name), resolve(folder, name)]);
  throw failure(`Could not find or access '${name}'\nSearched in:\n\t${[...new Set(searched)].join('\n\t')}`);
}

/** A folder's own files come before those of its subfolders. */
function filesBelow(folder: string, levels: number): string[] {
  const entries = folderEntries(folder);
  const deeper = levels > 1 ? entries.filter(isFolder).flatMap((inner) => filesBelow(inner, levels - 1)) : [];
  return [...entries.filter((entry) => !isFolder(entry)), ...deeper];
}

function findInFolder(name: string, args: Options, { templar }: ModuleContext): string[] {
  const folder = templar.files.find(templar.variable('role_path') === undefined ? '' : 'vars', name);
  if (folder === undefined) throw failure(`${name} directory does not exist`);
  if (!isFolder(folder)) throw failure(`${folder} is not a directory`);
  const { ignore_files: ignore = [] } = args;
  const ignored = Array.isArray(ignore) ? ignore.map(pyStr) : (pyStr(ignore).match(/\S+/g) ?? []);
  const matches = (pattern: string, path: string): boolean => !!compilePythonRegex(pattern).search(basename(path));
  return filesBelow(folder, args.depth || Infinity)
    .filter((path) => matches(args.files_matching ?? '', path) && !ignored.some((end) => matches(`${end}$`, path)))
    .filter((path) => {
      if (args.extensions.includes(extname(path).slice(1))) return true;
      if (args.ignore_unknown_extensions) return false;
      throw failure(`${path} does not have a valid extension: ${args.extensions.join(', ')}`);
    });
}

function readVariables(path: string, { controller }: ModuleContext): Dict {
  const data = controller.readData(path) ?? new Map();
  if (isDict(data)) return data;
  throw failure(`${path} must be stored as a dictionary/hash`);
}

/** Each dict goes on top of the one that its variable holds now. */
function mergedWithCurrent(values: Dict, { templar }: ModuleContext): Dict {
  const merged = new Map(values);
  for (const [name, value] of values) {
    const current = isDict(value) ? templar.variable(pyStr(name)) : undefined;
    if (isDict(current) && isDict(value)) merged.set(name, mergeDicts(current, value, { recursive: true }));
  }
  return merged;
}

export const includeVarsModule = defineModule({
  name: 'ansible.builtin.include_vars',
  summary: 'Reads variables from a file, or from the files of a folder.',
  freeForm: 'file',
  arguments: options,
  mutuallyExclusive: ['dir', 'depth', 'files_matching', 'ignore_files', 'extensions'].map((name) => ['file', name]),

  async inspect(args, context) {
    if (args.dir === undefined && !args.file) throw failure('Could not find file: give one of file and dir');
    const paths = args.dir === undefined ? [findFile(args.file!, context)] : findInFolder(args.dir, args, context);
    const read: Dict = new Map(paths.flatMap((path) => [...readVariables(path, context)]));
    const named: Dict = args.name ? new Map([[args.name, read]]) : read;
    const values = args.hash_behaviour === 'merge' ? mergedWithCurrent(named, context) : named;
    return {
      result: { ansible_included_var_files: paths, ansible_facts: values },
      variables: { as: 'included', values },
    };
  },
});
