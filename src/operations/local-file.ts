import { mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError } from '../core/errors.js';
import type { PlainCode } from '../core/findings.js';

export interface SaveOptions {
  /** The code of the finding if the file cannot be written. */
  readonly code?: PlainCode;
  /** Gets the path of the finished file before it takes its place, and may refuse it. */
  readonly verify?: (path: string) => Promise<unknown>;
  readonly signal?: AbortSignal;
}

/** Saves a secret on this machine, whole or not at all. It is a new file, so never under an older one's wider mode. */
export function savePrivately(
  path: string,
  content: string | AsyncIterable<Buffer>,
  options?: SaveOptions,
): Promise<void> {
  return saveWhole(path, content, 0o600, options);
}

/** A reader sees the old file or the new one, and never a part. */
export async function saveWhole(
  path: string,
  content: string | AsyncIterable<Buffer>,
  mode: number,
  { code = 'file-unwritable', verify, signal }: SaveOptions = {},
): Promise<void> {
  const unfinished = `${path}.${process.pid}.part`;
  try {
    await mkdir(dirname(path), { recursive: true });
    const file = await open(unfinished, 'w', mode);
    await writeFile(file, content, { signal })
      .then(() => file.sync())
      .finally(() => file.close());
    await verify?.(unfinished);
    await rename(unfinished, path);
  } catch (error) {
    await rm(unfinished, { force: true }).catch(() => {});
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    const fix = 'Make the folder writable, or make room in it, and run the same command again.';
    throw new InputError(`the file cannot be saved: ${error.message}`, { position: { file: path }, code, fix });
  }
}
