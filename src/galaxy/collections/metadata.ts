import { basename, dirname, join } from 'node:path';
import { InputError } from '../../core/errors.js';
import { folderEntries, isFile } from '../../core/local-paths.js';
import type { Fields } from '../../playbook/fields.js';
import { readFields, versionText } from '../data-files.js';
import { ANY_VERSION, isVersion } from './ranges.js';
import { isCollectionName } from './request.js';

export const MANIFEST = 'MANIFEST.json';
const SOURCE_METADATA = 'galaxy.yml';

/** A collection in a folder, built or as its source. */
export interface CollectionFolder {
  readonly name: string;
  readonly version: string;
  readonly folder: string;
  /** `collection_info` of its manifest, or its galaxy.yml. */
  readonly info: Fields;
}

export function isCollectionFolder(folder: string): boolean {
  return [MANIFEST, SOURCE_METADATA].some((name) => isFile(join(folder, name)));
}

function infoIn(folder: string): Fields {
  const what = "a collection's metadata";
  if (!isFile(join(folder, MANIFEST))) return readFields(join(folder, SOURCE_METADATA), what);
  return readFields(join(folder, MANIFEST), what).mapping('collection_info', what);
}

/** A collection that is to be installed. Its name becomes a path, so it is checked here. */
export function readCollection(folder: string): CollectionFolder {
  const info = infoIn(folder);
  const name = `${info.text('namespace') ?? ''}.${info.text('name') ?? ''}`;
  if (!isCollectionName(name)) {
    const fix = 'Give it a namespace and a name of letters, digits and underscores.';
    throw info.error('name', `'${name}' is not the name of a collection`, fix);
  }
  const version = versionText(info) ?? ANY_VERSION;
  if (version === ANY_VERSION || isVersion(version)) return { name, version, folder, info };
  throw info.error('version', `'${version}' is no semantic version`, 'Write three numbers, as in 1.0.0.');
}

/** The collections in one `ansible_collections` folder. One whose metadata cannot be read is passed to `warn`. */
export function installedCollections(root: string, warn: (error: InputError) => void): CollectionFolder[] {
  return folderEntries(root)
    .flatMap(folderEntries)
    .flatMap((folder) => {
      const name = `${basename(dirname(folder))}.${basename(folder)}`;
      if (!isCollectionName(name) || !isCollectionFolder(folder)) return [];
      try {
        const info = infoIn(folder);
        return [{ name, version: versionText(info) ?? ANY_VERSION, folder, info }];
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        warn(error);
        return [];
      }
    });
}
