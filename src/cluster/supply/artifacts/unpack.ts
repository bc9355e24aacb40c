import { link, lstat, mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../../../core/errors.js';
import type { Artifact } from '../../spec/versions/catalog.js';
import { RELEASES } from '../../spec/versions/releases.js';
import { elfArchitecture } from './elf.js';
import { artifactProblem, displayUrl, unavailable } from './problems.js';
import { fileSha256 } from './sums.js';
import { extractArchive } from './tar.js';

/** One program of an artifact, in the cache. */
export interface ArtifactFile {
  readonly name: string;
  readonly path: string;
  readonly sha256: string;
  readonly size: number;
  /** The artifact's sum and its number of programs. Noted on hosts, so that they can vouch for the whole set. */
  readonly origin?: string;
}

interface ListedFile extends Omit<ArtifactFile, 'path'> {
  readonly modified: number;
  readonly architecture?: string | undefined;
}

const listingFile = (entry: string): string => join(entry, 'programs.json');
const programPath = (entry: string, name: string): string => join(entry, 'programs', name);

/** What `unpack` left in a cache entry, unless a file has been touched since. */
export async function unpackedFiles(artifact: Artifact, entry: string): Promise<ArtifactFile[] | undefined> {
  let listing: ListedFile[];
  try {
    listing = JSON.parse(await readFile(listingFile(entry), 'utf8')) as ListedFile[];
    for (const { name, size, modified } of listing) {
      const found = await lstat(programPath(entry, name));
      if (found.size !== size || found.mtimeMs !== modified) return undefined;
    }
  } catch {
    return undefined;
  }
  return checkedFiles(artifact, entry, listing);
}

/** Puts the programs of a verified download beside it, and remembers their sums. */
export async function unpack(artifact: Artifact, download: string, sha256: string): Promise<ArtifactFile[]> {
  const entry = dirname(download);
  await rm(join(entry, 'programs'), { recursive: true, force: true });
  await mkdir(join(entry, 'programs'));
  const { packaging } = RELEASES[artifact.name];
  const isArchive = packaging.type === 'archive';
  if (isArchive) await extractPrograms(artifact, download, packaging.programs);
  else await link(download, programPath(entry, artifact.name));

  const names = (await readdir(join(entry, 'programs'))).sort();
  const listing = await Promise.all(
    names.map(async (name): Promise<ListedFile> => {
      const path = programPath(entry, name);
      const { size, mtimeMs: modified } = await lstat(path);
      const [ownSum, architecture] = [isArchive ? await fileSha256(path) : sha256, await elfArchitecture(path)];
      return { name, size, modified, architecture, sha256: ownSum, origin: `${sha256}/${names.length}` };
    }),
  );
  await writeFile(listingFile(entry), JSON.stringify(listing));
  return checkedFiles(artifact, entry, listing);
}

async function extractPrograms(artifact: Artifact, archive: string, programs: RegExp): Promise<void> {
  const entry = dirname(archive);
  const scratch = join(entry, 'extracting');
  await mkdir(scratch, { recursive: true });
  try {
    await extractArchive(archive, scratch);
    let count = 0;
    for (const member of await readdir(scratch, { recursive: true })) {
      if (!programs.test(member) || !(await lstat(join(scratch, member))).isFile()) continue;
      await rename(join(scratch, member), programPath(entry, basename(member)));
      count++;
    }
    if (count === 0) throw new Error("it is not laid out like the publisher's");
  } catch (error) {
    throw unavailable(artifact, `${displayUrl(artifact.url)} gives no programs: ${messageOf(error)}`);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function checkedFiles(artifact: Artifact, entry: string, listing: readonly ListedFile[]): ArtifactFile[] {
  for (const { name, architecture } of listing) requireArchitecture(artifact, name, architecture);
  return listing.map(({ name, sha256, size, origin }) => ({
    name,
    path: programPath(entry, name),
    sha256,
    size,
    origin,
  }));
}

export function requireArchitecture(artifact: Artifact, program: string, builtFor: string | undefined): void {
  if (builtFor === undefined || builtFor === artifact.architecture) return;
  throw artifactProblem(
    'arch-mismatch',
    artifact,
    `${program} from ${displayUrl(artifact.url)} is built for ${builtFor}, but the host is ${artifact.architecture}`,
    `use the ${artifact.architecture} build; {{ image_arch }} in ${RELEASES[artifact.name].variables.url} picks it`,
  );
}
