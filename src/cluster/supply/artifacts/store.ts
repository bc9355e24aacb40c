import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ActivitySink } from '../../../core/events.js';
import type { Artifact, Download } from '../../spec/versions/catalog.js';
import { defaultCacheDir } from './cache-dir.js';
import { appearWhole, sumAfterTransfer } from './cache-files.js';
import { download, DownloadError, type DownloadOptions } from '../../../core/http/download.js';
import { elfArchitecture } from './elf.js';
import { withLock } from './lock.js';
import { pack, type PackedFile } from './pack.js';
import { checksumFix, displayUrl, unavailable } from './problems.js';
import { fileSha256, sumInChecksumFile } from './sums.js';
import { requireArchitecture, unpack, unpackedFiles, type ArtifactFile } from './unpack.js';

export type { ArtifactFile };

/** What stands in for the publishers. Both calls reject if it lacks the artifact. */
export interface ArtifactSource {
  sumOf(artifact: Download): Promise<string>;
  /** Writes the artifact, checked against that sum. */
  copy(artifact: Download, destination: string): Promise<void>;
}

export interface StoreOptions {
  /** With it, nothing is downloaded. */
  readonly source?: ArtifactSource | undefined;
  /** By default TSPROV_CACHE_DIR, else `tsprov` in the user's cache folder. */
  readonly cacheDir?: string | undefined;
  readonly emit?: ActivitySink | undefined;
  readonly signal?: AbortSignal | undefined;
}

const maxArtifactBytes = 1024 << 20;
const maxTextBytes = 16 << 20;

/** The controller's cache of verified downloads, filed by their sums. Several processes may share it. */
export class ArtifactStore {
  private readonly root: string;
  private readonly work = new Map<string, Promise<unknown>>();

  constructor(private readonly options: StoreOptions = {}) {
    this.root = resolve(options.cacheDir ?? defaultCacheDir(), 'artifacts');
  }

  get signal(): AbortSignal | undefined {
    return this.options.signal;
  }

  /** The path of the artifact as its publisher packed it. */
  fetch(artifact: Download): Promise<string> {
    return this.once('fetch', artifact, async () => {
      const sha256 = await this.sha256(artifact);
      const path = await this.locked(sha256, () => this.verifiedDownload(artifact, sha256));
      if (artifact.architecture) requireArchitecture(artifact, artifact.fileName, await elfArchitecture(path));
      return path;
    });
  }

  /** The programs in the artifact. Once they are unpacked, this costs a `stat` each. */
  files(artifact: Artifact): Promise<ArtifactFile[]> {
    return this.once('files', artifact, async () => {
      const sha256 = await this.sha256(artifact);
      const known = (): Promise<ArtifactFile[] | undefined> => unpackedFiles(artifact, join(this.root, sha256));
      const prepare = async (): Promise<ArtifactFile[]> =>
        (await known()) ?? unpack(artifact, await this.verifiedDownload(artifact, sha256), sha256);
      return (await known()) ?? this.locked(sha256, prepare);
    });
  }

  /** One of those programs, compressed. */
  packed(artifact: Artifact, file: ArtifactFile): Promise<PackedFile> {
    const name = `${file.sha256}.gz`;
    return this.once(name, artifact, () => this.locked(name, () => pack(file, join(this.root, name), this.signal)));
  }

  /** The sum that the artifact must have. At most its checksum file is fetched for this. */
  sha256(artifact: Download): Promise<string> {
    if (this.options.source) return this.options.source.sumOf(artifact);
    return this.once('sum', artifact, async () => artifact.sha256 ?? this.lookUpSum(artifact));
  }

  private once<T>(step: string, artifact: Download, start: () => Promise<T>): Promise<T> {
    const key = JSON.stringify([step, artifact.url, artifact.sha256, artifact.architecture]);
    if (!this.work.has(key))
      this.work.set(
        key,
        start().catch((error) => explainCacheFailure(artifact, error)),
      );
    return this.work.get(key) as Promise<T>;
  }

  private locked<T>(key: string, work: () => Promise<T>): Promise<T> {
    return withLock(join(this.root, `${key}.lock`), this.options, work);
  }

  private async lookUpSum(artifact: Download): Promise<string> {
    const { checksumUrl, fallbackSha256, fileName } = artifact;
    if (!checksumUrl) return this.trustFirstDownload(artifact);
    if (fallbackSha256 && !existsSync(new URL(checksumUrl))) return fallbackSha256;
    const path = await this.smallFile(artifact, checksumUrl);
    const sum = sumInChecksumFile(await readFile(path, 'utf8'), fileName);
    if (sum) return sum;
    await rm(path, { force: true });
    throw unavailable(artifact, `${displayUrl(checksumUrl)} has no sum for ${fileName}`, checksumFix(artifact));
  }

  private async trustFirstDownload(artifact: Download): Promise<string> {
    const sum = await fileSha256(await this.smallFile(artifact, artifact.url));
    const message = `${artifact.name} ${artifact.version} is not pinned and its publisher gives no checksum`;
    this.options.emit?.({ type: 'warning', message: `${message}; ${checksumFix(artifact)}, ${sum}` });
    return sum;
  }

  private smallFile(artifact: Download, url: string): Promise<string> {
    return this.keep(url, (unfinished) => this.transfer(artifact, url, unfinished, { maxBytes: maxTextBytes }));
  }

  /** A released version does not change, so what a server said of it is kept. A local file is read afresh. */
  async keep(url: string, write: (unfinished: string) => Promise<void>): Promise<string> {
    const path = this.smallFilePath(url);
    await this.locked(basename(path), async () => {
      if (existsSync(path) && !url.startsWith('file:')) return;
      await appearWhole(`${path}.part`, path, async (unfinished) => {
        // Without a sum nothing would show that two halves do not belong together.
        await rm(unfinished, { force: true });
        await write(unfinished);
      });
    });
    return path;
  }

  private async verifiedDownload(artifact: Download, sha256: string): Promise<string> {
    const path = join(this.root, sha256, 'download');
    if (existsSync(path) && (await fileSha256(path)) === sha256) return path;
    const { emit, source } = this.options;
    const part = join(this.root, `${sha256}.part`);
    if (source) return appearWhole(part, path, (unfinished) => source.copy(artifact, unfinished)).then(() => path);
    if (!artifact.sha256 && artifact.checksumUrl && sha256 !== artifact.fallbackSha256) {
      const message = `${artifact.name} ${artifact.version} is not a pinned build: checking it against`;
      emit?.({ type: 'notice', message: `${message} ${displayUrl(artifact.checksumUrl)}` });
    }
    const isOnlyTrusted = !artifact.sha256 && !artifact.checksumUrl;
    const url = isOnlyTrusted ? pathToFileURL(this.smallFilePath(artifact.url)).href : artifact.url;

    await appearWhole(part, path, async (unfinished) => {
      const found = await sumAfterTransfer(unfinished, sha256, () =>
        this.transfer(artifact, url, unfinished, { maxBytes: maxArtifactBytes, emit }),
      );
      if (found === sha256) return;
      throw unavailable(artifact, `${displayUrl(url)} has SHA-256 ${found}, not ${sha256}`, checksumFix(artifact));
    });
    return path;
  }

  private smallFilePath(url: string): string {
    return join(this.root, `url-${createHash('sha256').update(url).digest('hex')}`);
  }

  private async transfer(
    artifact: Download,
    url: string,
    path: string,
    options: Pick<DownloadOptions, 'maxBytes' | 'emit'>,
  ): Promise<void> {
    try {
      await download(url, path, { ...options, name: artifact.fileName, signal: this.options.signal });
    } catch (error) {
      if (!(error instanceof DownloadError)) throw error;
      throw unavailable(artifact, `cannot fetch ${displayUrl(url)}: ${error.message}`);
    }
  }
}

function explainCacheFailure(artifact: Download, error: unknown): never {
  if (!(error instanceof Error && 'syscall' in error)) throw error;
  const fix = 'set TSPROV_CACHE_DIR to a folder that you can write, with 1 GiB free';
  throw unavailable(artifact, `the cache cannot be used: ${error.message}`, fix);
}
