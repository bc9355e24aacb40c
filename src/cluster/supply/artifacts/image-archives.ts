import { readdir, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { InputError, messageOf } from '../../../core/errors.js';
import { listArchive, readArchiveMember } from './tar.js';

export interface ArchivedImage {
  /** In full, as containerd knows it. */
  readonly name: string;
  /** Of its manifest in an OCI archive, and of its configuration in an older `docker save`. */
  readonly digest: string;
}

export interface ImageArchive {
  readonly name: string;
  readonly path: string;
  /** Where it begins, if it lies inside the file at `path`. */
  readonly start?: number;
  readonly size: number;
  readonly images: readonly ArchivedImage[];
}

interface OciIndex {
  readonly manifests: readonly { digest: string; annotations?: Record<string, string> }[];
}

type DockerManifest = readonly { Config: string; RepoTags: string[] | null }[];

/** The archives that `tsprov_image_archives` names: tarballs on the controller, or folders of them. */
export async function imageArchives(locations: string | readonly string[] | undefined): Promise<ImageArchive[]> {
  const paths = await Promise.all([locations ?? []].flat().filter(Boolean).map(archivesAt));
  return Promise.all([...new Set(paths.flat())].map(readImageArchive));
}

function unusable(file: string, problem: string, fix: string): InputError {
  return new InputError(`tsprov_image_archives: ${problem}`, { position: { file }, fix, code: 'artifact-unavailable' });
}

async function archivesAt(location: string): Promise<string[]> {
  const path = resolve(location);
  try {
    if (!(await stat(path)).isDirectory()) return [path];
    const names = (await readdir(path)).filter((name) => /^[^.].*\.(tar|tar\.gz|tgz)$/.test(name));
    if (names.length === 0) throw new Error('the folder has no .tar, .tar.gz or .tgz file');
    return names.sort().map((name) => join(path, name));
  } catch (error) {
    throw unusable(path, messageOf(error), 'name image tarballs on this machine, or a folder of them');
  }
}

async function readImageArchive(path: string): Promise<ImageArchive> {
  try {
    const images = await imagesIn(path);
    if (images.length === 0) throw new Error('it names no image');
    return { name: basename(path), path, size: (await stat(path)).size, images };
  } catch (error) {
    const fix = 'make it with `docker save NAME:TAG` or `ctr images export`';
    throw unusable(path, `this is not an image archive: ${messageOf(error)}`, fix);
  }
}

/** containerd goes by index.json where there is one, and so does this. */
async function imagesIn(path: string): Promise<ArchivedImage[]> {
  const members = await listArchive(path);
  const read = async <T>(name: string): Promise<T | undefined> => {
    const member = members.find((candidate) => candidate.replace(/^\.\//, '') === name);
    return member === undefined ? undefined : (JSON.parse(await readArchiveMember(path, member)) as T);
  };
  const index = await read<OciIndex>('index.json');
  return index ? ociImages(index) : dockerImages((await read<DockerManifest>('manifest.json')) ?? []);
}

function ociImages({ manifests }: OciIndex): ArchivedImage[] {
  return manifests.flatMap(({ digest, annotations = {} }) => {
    const name = annotations['io.containerd.image.name'] ?? annotations['org.opencontainers.image.ref.name'];
    // The standard annotation often holds a bare tag, which names nothing.
    return name && /[/:]/.test(name) ? [{ name, digest }] : [];
  });
}

function dockerImages(manifest: DockerManifest): ArchivedImage[] {
  return manifest.flatMap(({ Config, RepoTags }) =>
    (RepoTags ?? []).map((tag) => ({ name: fullImageName(tag), digest: `sha256:${/[0-9a-f]{64}/.exec(Config)?.[0]}` })),
  );
}

export function fullImageName(name: string): string {
  if (!name.includes('/')) return `docker.io/library/${name}`;
  return /^(localhost\/|[^/]*[.:])/.test(name) ? name : `docker.io/${name}`;
}
