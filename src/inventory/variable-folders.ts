import { extname, join } from 'node:path';
import { InputError } from '../core/errors.js';
import { isFolder, listFolder } from '../core/local-paths.js';
import { isTruthy } from '../values/compare.js';
import { loadDataFile } from '../values/data-file.js';
import type { DocumentOptions } from '../values/document.js';
import { typeName } from '../values/text.js';
import { isDict, type Dict } from '../values/value.js';
import type { VaultSecrets } from '../values/vault-secrets.js';

/** Finds and reads group_vars and host_vars. Each folder is listed once and each file read once, when first needed. */
export class VariableFolders {
  private readonly listings = new Map<string, ReadonlySet<string>>();
  private readonly loaded = new Map<string, Dict[]>();

  constructor(
    private readonly vault: VaultSecrets,
    private readonly extensions: readonly string[],
    private readonly warn: DocumentOptions['warn'],
  ) {}

  /** One dict for each file, weakest first. */
  layers(directories: readonly string[], kind: 'group_vars' | 'host_vars', names: readonly string[]): Dict[] {
    return directories.flatMap((directory) => names.flatMap((name) => this.load(`${directory}/${kind}`, name)));
  }

  private load(folder: string, name: string): Dict[] {
    const listing = this.listing(folder);
    const [used, ...shadowed] = ['', ...this.extensions]
      .map((ending) => name + ending)
      .filter((entry) => listing.has(entry));
    if (used === undefined) return [];

    const path = join(folder, used);
    let layers = this.loaded.get(path);
    if (!layers) {
      for (const entry of shadowed) {
        this.warn?.(`${join(folder, entry)} is not read, because ${used} is beside it`, { file: join(folder, entry) });
      }
      layers = (isFolder(path) ? this.filesIn(path) : [path]).map((file) => this.read(file));
      this.loaded.set(path, layers);
    }
    return layers;
  }

  private listing(folder: string): ReadonlySet<string> {
    const listing = this.listings.get(folder) ?? new Set(isFolder(folder) ? listFolder(folder) : []);
    this.listings.set(folder, listing);
    return listing;
  }

  private filesIn(folder: string): string[] {
    return listFolder(folder).flatMap((entry) => {
      const [path, extension] = [join(folder, entry), extname(entry)];
      if (entry.startsWith('.') || entry.endsWith('~')) return [];
      if (isFolder(path)) return extension === '' ? this.filesIn(path) : [];
      return extension === '' || this.extensions.includes(extension) ? [path] : [];
    });
  }

  private read(file: string): Dict {
    const data = loadDataFile(file, this.vault, this.warn);
    if (isDict(data)) return data;
    if (!isTruthy(data)) return new Map();
    throw new InputError(`${file} must hold a mapping of variables, not a ${typeName(data)}`, {
      position: { file, line: 1 },
      fix: 'Write each variable as "name: value", with a colon and a space.',
    });
  }
}
