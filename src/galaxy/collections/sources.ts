import { join, resolve } from 'node:path';
import { InputError } from '../../core/errors.js';
import { folderEntries, isFolder } from '../../core/local-paths.js';
import type { SourcePosition } from '../../core/source.js';
import { pyStr } from '../../values/text.js';
import type { Dict } from '../../values/value.js';
import { isInside, unpack } from '../archive.js';
import { fetchArchive } from '../fetch.js';
import { checkOut } from '../git.js';
import { allFetched, blaming, type InstallOptions, type Session } from '../session.js';
import type { Staging } from '../staging.js';
import { buildCollection } from './build.js';
import { readRelease, type Listed } from './catalogue.js';
import { damaged, sha256Of, verifyFiles } from './file-list.js';
import { isCollectionFolder, readCollection, type CollectionFolder } from './metadata.js';
import { parseRange } from './ranges.js';
import { collectionRequestFrom, type CollectionRequest } from './request.js';
import type { Candidate, Need } from './resolve.js';

export interface Collection extends Candidate<Collection> {
  /** A repository's content may change while its version stays. */
  readonly isFromGit?: boolean;
  /** Gives a folder in the staging area that is ready to go into place. An installed collection has none to give. */
  readonly fetch?: () => Promise<string>;
}

function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => (result ??= work());
}

/** Makes candidates of what servers list, of what is installed, and of repositories, archives and folders. */
export class Sources {
  private readonly opened = new Map<string, Promise<Collection[]>>();

  constructor(
    private readonly root: string,
    private readonly staging: Staging,
    private readonly session: Session,
    private readonly options: InstallOptions,
  ) {}

  /** Several, for a folder or a repository that holds several collections. */
  needsOf(request: CollectionRequest, of?: Collection): Promise<Need<Collection>[]> {
    const { position } = request;
    return blaming(position, async () => {
      if (request.kind === 'galaxy') return [{ ...request, of }];
      const key = JSON.stringify({ ...request, position: undefined });
      if (!this.opened.has(key)) this.opened.set(key, this.open(request));
      const range = request.kind === 'git' ? parseRange('*')! : request.range;
      return (await this.opened.get(key)!).map((given) => ({ name: given.name, range, given, of, position }));
    });
  }

  installed({ name, version, info }: CollectionFolder, position?: SourcePosition): Collection {
    const dependencies = async (): Promise<Dict> => info.mapping('dependencies', 'a mapping of collections').dict;
    return this.candidate({ name, version }, dependencies, position);
  }

  listed(listed: Listed, position: SourcePosition | undefined): Collection {
    const { name, version, server } = listed;
    const release = once(() => readRelease(listed));
    const fetch = async (): Promise<string> => {
      const [{ downloadUrl, sha256 }, archive] = [await release(), this.staging.newPath()];
      const label = `${name} ${version} from ${server.label}`;
      await fetchArchive(downloadUrl, archive, this.session, server.get);
      if (sha256 && sha256Of(archive) !== sha256) throw damaged(label, 'its SHA-256 is not the one that is listed');
      const found = this.unpacked(archive, label);
      if (found.name === name && found.version === version) return found.folder;
      throw damaged(label, `it holds ${found.name} ${found.version}`);
    };
    const parts = { name, version, fetch: () => blaming(position, fetch) };
    return this.candidate(parts, async () => (await release()).dependencies, position);
  }

  private candidate(
    parts: Omit<Collection, 'needs'>,
    dependencies: () => Promise<Dict>,
    position: SourcePosition | undefined,
  ): Collection {
    const needs = async (): Promise<Need<Collection>[]> => {
      if (this.options.withoutDeps) return [];
      const work = Array.from(await dependencies(), async ([name, version]) =>
        this.needsOf(collectionRequestFrom({ name: pyStr(name), version: pyStr(version ?? '*') }, position), self),
      );
      return (await allFetched(work, this.session, {})).flat();
    };
    const self: Collection = { ...parts, needs: once(() => blaming(position, needs)) };
    return self;
  }

  private async open(request: Exclude<CollectionRequest, { kind: 'galaxy' }>): Promise<Collection[]> {
    const { location, position } = request;
    const { staging, session } = this;
    const from = (source: CollectionFolder, fetch: () => Promise<string>): Collection => {
      const dependencies = async (): Promise<Dict> => source.info.mapping('dependencies', 'a mapping').dict;
      const { name, version } = source;
      return this.candidate({ name, version, fetch, isFromGit: request.kind === 'git' }, dependencies, position);
    };
    let path = request.kind === 'path' ? resolve(location) : staging.newPath();
    if (request.kind === 'url') await fetchArchive(location, path, session);
    if (request.kind === 'git') {
      await checkOut(location, request.version, path, session);
      const inside = join(path, request.subfolder);
      if (!isInside(inside, path) || !isFolder(inside)) throw noCollection(`${location}#${request.subfolder}`);
      path = inside;
    }
    if (!isFolder(path)) {
      const source = this.unpacked(path, location);
      return [from(source, async () => source.folder)];
    }
    const folders = isCollectionFolder(path) ? [path] : folderEntries(path).filter(isCollectionFolder);
    if (folders.length === 0) throw noCollection(location);
    return folders.map(readCollection).map((source) => from(source, async () => this.built(source)));
  }

  private unpacked(archive: string, label: string): CollectionFolder {
    const folder = this.staging.newPath();
    unpack(archive, folder, label);
    verifyFiles(folder, label);
    return readCollection(folder);
  }

  private built(source: CollectionFolder): string {
    const folder = this.staging.newPath();
    buildCollection(source, folder, this.root, this.session);
    return folder;
  }
}

function noCollection(location: string): InputError {
  const fix = 'Name a folder that has a galaxy.yml or a MANIFEST.json, or whose subfolders do.';
  return new InputError(`${location} holds no collection`, { fix });
}
