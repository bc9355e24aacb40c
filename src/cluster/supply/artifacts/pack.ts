// Compressed copies of the cache's programs, which are made once and sent to every host.
import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { appearWhole } from './cache-files.js';
import type { ArtifactFile } from './unpack.js';

export interface PackedFile {
  readonly path: string;
  readonly size: number;
}

const CHUNK_BYTES = 1 << 20;

/** gzip ends with the size of its content, which a copy that was cut short does not. */
async function wholeCopy(file: ArtifactFile, path: string): Promise<PackedFile | undefined> {
  const { size } = await stat(path).catch(() => ({ size: 0 }));
  if (size < 4) return undefined;
  const end = await buffer(createReadStream(path, { start: size - 4 }));
  return end.readUInt32LE() === file.size ? { path, size } : undefined;
}

export async function pack(file: ArtifactFile, path: string, signal?: AbortSignal): Promise<PackedFile> {
  const earlier = await wholeCopy(file, path);
  if (earlier) return earlier;
  await appearWhole(`${path}.part`, path, (unfinished) =>
    pipeline(
      createReadStream(file.path, { highWaterMark: CHUNK_BYTES }),
      createGzip({ chunkSize: CHUNK_BYTES }),
      createWriteStream(unfinished),
      { signal },
    ),
  );
  return { path, size: (await stat(path)).size };
}
