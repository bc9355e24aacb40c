import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';

export async function streamSha256(chunks: AsyncIterable<Buffer> | Iterable<Buffer>): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}

export function fileSha256(path: string): Promise<string> {
  return streamSha256(createReadStream(path, { highWaterMark: 1 << 20 }));
}

/** The sum for `fileName` in a checksum file: a bare sum, or lines as `sha256sum` prints them, perhaps signed. */
export function sumInChecksumFile(text: string, fileName: string): string | undefined {
  const lines = text.trim().split(/\r?\n/);
  for (const line of lines) {
    const [, sum, name] = /^([0-9a-f]{64})(?:\s+\*?(.+))?$/i.exec(line.trim()) ?? [];
    const isWanted = name === undefined ? lines.length === 1 : name.split('/').at(-1) === fileName;
    if (sum && isWanted) return sum.toLowerCase();
  }
  return undefined;
}
