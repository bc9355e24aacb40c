import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { artifactFor, type Architecture, type ArtifactName } from '../../cluster/spec/versions/catalog.js';
import { RELEASES } from '../../cluster/spec/versions/releases.js';
import { fileSha256 } from '../../cluster/supply/artifacts/sums.js';
import type { LabContext } from '../options.js';

/** A folder that is being filled: `files/` in the publishers' layout, and `images/`. */
export interface Assembly extends LabContext {
  readonly dir: string;
  readonly scratch: string;
  readonly architecture: Architecture;
}

export const hostGlibc = '2.36';

/** Where an artifact and its checksum file lie in an assembled folder. */
export function publishedPaths(
  { dir, architecture }: Pick<Assembly, 'dir' | 'architecture'>,
  name: ArtifactName,
  version: string,
): { file: string; checksumFile: string; fileName: string } {
  const variables = { [RELEASES[name].variables.version]: version, tsprov_artifacts_dir: join(dir, 'files') };
  const { url, checksumUrl, fileName } = artifactFor(name, { architecture, glibc: hostGlibc }, (key) => variables[key]);
  return { file: fileURLToPath(url), checksumFile: fileURLToPath(checksumUrl!), fileName };
}

/** Has `write` make an artifact where its publisher would put it, and adds the checksum file. */
export async function publish(
  assembly: Assembly,
  name: ArtifactName,
  version: string,
  write: (file: string) => Promise<void>,
): Promise<void> {
  const { file, checksumFile, fileName } = publishedPaths(assembly, name, version);
  await write(file);
  await writeFile(checksumFile, `${await fileSha256(file)}  ${fileName}\n`);
}
