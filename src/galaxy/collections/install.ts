import { realpathSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../../core/errors.js';
import { folderEntries, isFolder } from '../../core/local-paths.js';
import { isInside } from '../archive.js';
import { allFetched, blaming, type InstallOptions, type Session } from '../session.js';
import { Staging } from '../staging.js';
import { listVersions } from './catalogue.js';
import { installedCollections, isCollectionFolder } from './metadata.js';
import { isPrerelease, isVersion, newestFirst } from './ranges.js';
import type { CollectionRequest } from './request.js';
import { resolve, type Need } from './resolve.js';
import { Sources, type Collection } from './sources.js';

export interface CollectionOptions extends InstallOptions {
  /** The `ansible_collections` folder to install to. */
  readonly root: string;
  /** More such folders, whose collections count as installed. */
  readonly otherRoots: readonly string[];
  readonly upgrade?: boolean | undefined;
  readonly pre?: boolean | undefined;
  /** No Galaxy server is asked. */
  readonly offline?: boolean | undefined;
}

type Needs = readonly Need<Collection>[];

/** Installs collections with those that they depend on. Nothing goes into place until all are fetched and checked. */
export function installCollections(
  requests: readonly CollectionRequest[],
  session: Session,
  options: CollectionOptions,
): Promise<void> {
  return Staging.within(options.root, (staging) => new Installation(staging, session, options).run(requests));
}

class Installation {
  private readonly sources: Sources;
  private readonly installed = new Map<string, Collection>();
  private readonly catalogues = new Map<string, Promise<Collection[]>>();

  constructor(
    private readonly staging: Staging,
    private readonly session: Session,
    private readonly options: CollectionOptions,
  ) {
    this.sources = new Sources(options.root, staging, session, options);
    const warn = ({ message, position }: InputError): void => session.emit({ type: 'warning', message, position });
    for (const found of [options.root, ...options.otherRoots].flatMap((root) => installedCollections(root, warn))) {
      if (!this.installed.has(found.name)) this.installed.set(found.name, this.sources.installed(found));
    }
  }

  async run(requests: readonly CollectionRequest[]): Promise<void> {
    const { session, options } = this;
    const opening = requests.map((request) => this.sources.needsOf(request));
    const wanted = (await allFetched(opening, session, options)).flat();
    const unmet = wanted.filter((need) => options.upgrade || !this.isMet(need));
    // What is missing chooses first, so that what is installed does not hold it to an old version.
    const ordered = [...new Set([...unmet, ...wanted])];
    const chosen = unmet.length === 0 ? [] : await resolve(ordered, this.offer.bind(this), this.explain.bind(this));
    const missing = chosen.filter((collection) => collection.fetch && !this.isInstalled(collection, wanted));
    if (missing.length === 0) {
      const message =
        'Nothing to do. All requested collections are already installed. To install them again, use --force.';
      return session.emit({ type: 'notice', message });
    }
    const fetching = missing.map(async (collection) => {
      const destination = this.destinationOf(collection, requests);
      return { ...collection, destination, folder: await collection.fetch!() };
    });
    const staged = await allFetched(fetching, session, options);
    // A collection that is in place counts as done, so its dependencies go first.
    this.staging.place(staged.toReversed());
    for (const { name, version, destination } of staged) {
      this.forgetOrigin(name);
      session.emit({ type: 'changed', message: `${name}:${version} was installed successfully to ${destination}` });
    }
  }

  private isForced(isAskedFor: boolean): boolean {
    return Boolean(this.options.forceWithDeps || (this.options.force && isAskedFor));
  }

  private isMet({ name, range, given }: Need<Collection>): boolean {
    const present = this.installed.get(name);
    if (!present || this.isForced(true) || given?.isFromGit) return false;
    return range.admits(present.version) && (!given || given.version === present.version);
  }

  private isInstalled({ name, version, isFromGit }: Collection, wanted: Needs): boolean {
    const isForced = this.isForced(wanted.some((need) => need.name === name));
    return !isFromGit && !isForced && this.installed.get(name)?.version === version;
  }

  private async *offer(needs: Needs): AsyncGenerator<Collection> {
    const { upgrade, pre } = this.options;
    const present = this.isForced(needs.some(({ of }) => !of)) ? undefined : this.installed.get(needs[0]!.name);
    if (present && !upgrade) yield present;
    const listed = (await this.catalogue(needs)).filter(
      ({ version }) => pre || !isPrerelease(version) || needs.some(({ range }) => range.exact === version),
    );
    if (!present || !upgrade) return yield* listed;
    const isNewer = ({ version }: Collection): boolean =>
      !isVersion(present.version) || newestFirst(version, present.version) < 0;
    yield* [...listed.filter(isNewer), present, ...listed.filter((each) => !isNewer(each))];
  }

  private catalogue(needs: Needs): Promise<Collection[]> {
    const { session } = this;
    const { name, server, position } = needs.find((need) => need.server) ?? needs[0]!;
    const key = `${name} ${server}`;
    const list = async (): Promise<Collection[]> => {
      const servers = this.options.offline ? [] : server === undefined ? session.servers : [session.serverFor(server)];
      return (await listVersions(name, servers, session)).map((listed) => this.sources.listed(listed, position));
    };
    if (!this.catalogues.has(key)) this.catalogues.set(key, blaming(position, list));
    return this.catalogues.get(key)!;
  }

  private async explain(clash: Needs): Promise<InputError> {
    const { name, position } = clash[0]!;
    const given = clash.find((need) => need.given)?.given;
    const versions = (given ? [given] : await this.catalogue(clash)).map(({ version }) => version);
    const demands = clash.map(
      ({ range, of }) => `${range.text} (${of ? `for ${of.name}:${of.version}` : 'asked for'})`,
    );
    const message = `Failed to resolve the requested dependencies: no version of ${name} is ${demands.join(' and ')}`;
    const shown = versions.slice(0, 10).join(', ') + (versions.length > 10 ? ' and older ones' : '');
    const hint = versions.some(isPrerelease) && !given ? ' A pre-release needs --pre, or its exact version.' : '';
    const absent = this.options.offline
      ? 'Name its archive or folder too, or leave out --offline.'
      : 'No Galaxy server that was asked has it. Check its name.';
    return new InputError(message, {
      position,
      fix: shown ? `Choose versions that agree. It has ${shown}.${hint}` : absent,
    });
  }

  /** What is replaced is deleted, so it must be a collection, and not the source of one. */
  private destinationOf({ name }: Collection, requests: readonly CollectionRequest[]): string {
    const destination = join(this.options.root, ...name.split('.'));
    if (!isFolder(destination)) return destination;
    const real = realpathSync(destination);
    const sources = requests.flatMap((request) => (request.kind === 'path' ? [realpathSync(request.location)] : []));
    if (sources.some((source) => isInside(source, real) || source === join(real, '..'))) {
      throw new InputError(`${destination} is both the source and the destination`, { fix: 'Name another with -p.' });
    }
    if (isCollectionFolder(destination) || folderEntries(destination).length === 0 || this.isForced(true)) {
      return destination;
    }
    const fix = 'Move it away, or replace it with --force.';
    throw new InputError(`${destination} exists and has no MANIFEST.json or galaxy.yml`, { fix });
  }

  /** Beside a collection, ansible-galaxy notes the server and the signatures of the version that it installed. */
  private forgetOrigin(name: string): void {
    for (const path of folderEntries(this.options.root)) {
      if (basename(path).startsWith(`${name}-`) && path.endsWith('.info')) rmSync(path, { recursive: true });
    }
  }
}
