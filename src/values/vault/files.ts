import { randomUUID } from 'node:crypto';
import { accessSync, chmodSync, chownSync, closeSync, constants, existsSync, fstatSync, openSync } from 'node:fs';
import { realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../../core/errors.js';

const OWNER_ONLY = 0o600;

/**
 * Writes beside the file and renames, so that an interruption leaves the old content or the new. A link is followed.
 * Only its owner can read the result, unless `keepMode` is set.
 */
export function replaceFile(path: string, content: string | Buffer, { keepMode = false } = {}): void {
  let temporary: string | undefined;
  try {
    const old = statSync(path, { throwIfNoEntry: false });
    // A device or a pipe, such as /dev/stdout, is written to rather than replaced.
    if (old && !old.isFile()) return writeFileSync(path, content);

    const target = old ? realpathSync(path) : path;
    temporary = join(dirname(target), `.tsprov-vault-${randomUUID()}`);
    writeFileSync(temporary, content, { mode: OWNER_ONLY, flag: 'wx', flush: true });
    if (old && process.getuid?.() === 0) chownSync(temporary, old.uid, old.gid);
    if (old && keepMode) chmodSync(temporary, old.mode);
    renameSync(temporary, target);
  } catch (error) {
    if (temporary !== undefined && existsSync(temporary)) rmSync(temporary);
    const fix = 'Check that its folder exists, is writable and has space.';
    throw new InputError(`Cannot write ${path}: ${messageOf(error)}`, { position: { file: path }, fix });
  }
}

/** Runs `discard`, which takes the file's name away, and then overwrites the blocks that held its plain text. */
export function shredding(path: string, discard: () => void): void {
  const descriptor = isWritableFile(path) ? openSync(path, 'r+') : undefined;
  if (descriptor === undefined) return discard();
  try {
    discard();
    // Under another name, the content is still in use.
    const { nlink, size } = fstatSync(descriptor);
    if (nlink === 0) writeFileSync(descriptor, Buffer.alloc(size), { flush: true });
  } finally {
    closeSync(descriptor);
  }
}

function isWritableFile(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
