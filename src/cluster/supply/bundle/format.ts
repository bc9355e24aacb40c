// A bundle is a tar file: `bundle.json`, then each file as `files/SHA256`. Every later release reads format 1.
import type { Architecture, Download } from '../../spec/versions/catalog.js';
import { RELEASES } from '../../spec/versions/releases.js';
import type { ArchivedImage } from '../artifacts/image-archives.js';

export const FORMAT = 1;
export const INDEX_NAME = 'bundle.json';

export interface Entry {
  readonly name: string;
  /** Null for what serves every processor. */
  readonly architecture: Architecture | null;
  readonly sha256: string;
  readonly size: number;
}

export interface ArtifactEntry extends Entry {
  readonly version: string;
  /** The publisher's name, which tells the builds of one version apart. */
  readonly fileName: string;
}

export interface ArchiveEntry extends Entry {
  readonly images: readonly ArchivedImage[];
}

export interface BundleIndex {
  readonly format: number;
  readonly artifacts: readonly ArtifactEntry[];
  readonly archives: readonly ArchiveEntry[];
}

export type ArtifactIdentity = Omit<ArtifactEntry, 'sha256' | 'size'>;

export const memberName = ({ sha256 }: Entry): string => `files/${sha256}`;

/** Not its URL, which may hold a password, and may differ where the bundle is used. */
export function identityOf({ name, version, architecture, fileName }: Download): ArtifactIdentity {
  const isManifest = !architecture || RELEASES[name].packaging.type === 'manifest';
  return { name, version, architecture: isManifest ? null : architecture, fileName };
}

export function labelOf(entry: ArtifactIdentity | ArchiveEntry): string {
  const what = 'version' in entry ? `${entry.name} ${entry.version} (${entry.fileName})` : entry.name;
  return entry.architecture ? `${what} for ${entry.architecture}` : what;
}

const hasTexts = <T>(record: T, ...fields: (keyof T)[]): boolean =>
  fields.every((field) => typeof record?.[field] === 'string');

function isListOf<T>(list: readonly T[] | undefined, isItem: (item: T) => boolean): boolean {
  return Array.isArray(list) && list.every(isItem);
}

/** A sum becomes a path in the cache. */
const isEntry = (entry: Entry): boolean => hasTexts(entry, 'name', 'sha256') && /^[0-9a-f]{64}$/.test(entry.sha256);

export function isIndex(index: Partial<BundleIndex>): index is BundleIndex {
  const isArchive = (entry: ArchiveEntry): boolean =>
    isEntry(entry) && isListOf(entry.images, (image) => hasTexts(image, 'name', 'digest'));
  return (
    index.format === FORMAT &&
    isListOf(index.artifacts, (entry) => isEntry(entry) && hasTexts(entry, 'version', 'fileName')) &&
    isListOf(index.archives, isArchive)
  );
}
