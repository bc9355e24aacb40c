import { readFileSync, statSync } from 'node:fs';
import { InputError, messageOf } from './errors.js';

export const MAX_TEXT_FILE_BYTES = 32 * 1024 * 1024;

const READ_FAILURES: Readonly<Record<string, readonly [cause: string, fix: string]>> = {
  ENOENT: ['there is no such file', 'Check the path.'],
  ENOTDIR: ['there is no such file', 'Check the path.'],
  EISDIR: ['it is a folder', 'Name a file in it.'],
  EACCES: ['permission denied', 'Make it readable by the user who runs tsprov.'],
};

/** The bytes of one of the user's files. Throws InputError. */
export function readFileBytes(path: string, maxBytes = MAX_TEXT_FILE_BYTES): Buffer {
  const position = { file: path };
  try {
    if (statSync(path).size <= maxBytes) return readFileSync(path);
  } catch (error) {
    const [cause, fix] = READ_FAILURES[(error as NodeJS.ErrnoException).code ?? ''] ?? [messageOf(error)];
    throw new InputError(`Cannot read ${path}: ${cause}`, { position, fix });
  }
  throw new InputError(`${path} is larger than the limit of ${maxBytes / 2 ** 20} MiB`, {
    position,
    fix: 'Split it into smaller files.',
  });
}

/** UTF-8 as text, without its byte-order mark. */
export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${file} is not UTF-8 text`, { position: { file }, fix: 'Save it with the encoding UTF-8.' });
  }
}

export function readTextFile(path: string): string {
  return decodeText(readFileBytes(path), path);
}
