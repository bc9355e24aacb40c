// How a file gets into the cache: whole, or not at all.
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fileSha256 } from './sums.js';

export async function appearWhole(
  unfinished: string,
  path: string,
  write: (unfinished: string) => Promise<void>,
): Promise<void> {
  try {
    await write(unfinished);
    await mkdir(dirname(path), { recursive: true });
    await rename(unfinished, path);
  } finally {
    await rm(unfinished, { force: true });
  }
}

/** Has `transfer` complete the file, and gives the sum that it then has. */
export async function sumAfterTransfer(
  unfinished: string,
  wanted: string,
  transfer: () => Promise<void>,
): Promise<string> {
  const transferredSum = (): Promise<string> => transfer().then(() => fileSha256(unfinished));
  // A killed process left this behind. It is worth resuming, but proves nothing about the server.
  if (existsSync(unfinished) && (await transferredSum()) === wanted) return wanted;
  await rm(unfinished, { force: true });
  return transferredSum();
}
