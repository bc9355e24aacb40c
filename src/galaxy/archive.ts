import { mkdirSync, realpathSync } from 'node:fs';
import { isAbsolute, join, posix, sep } from 'node:path';
import { extract, type ReadEntry } from 'tar';
import { InputError, messageOf } from '../core/errors.js';

export const MAX_ARCHIVE_BYTES = 2 ** 30;
const MAX_MEMBERS = 200_000;
const KINDS = ['File', 'OldFile', 'ContiguousFile', 'Directory', 'SymbolicLink', 'Link'];

/** Whether the path is the folder or in it. Both are absolute, and free of `..`. */
export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

function leaves(path: string): boolean {
  return isAbsolute(path) || /^\.\.(\/|$)/.test(posix.normalize(path));
}

function faultOf({ path, type, linkpath = '' }: ReadEntry): string | undefined {
  if (isAbsolute(path) || path.split('/').includes('..')) return 'would be written outside its folder';
  if (!KINDS.includes(type)) return 'is neither a file, a folder nor a link';
  const target = type === 'SymbolicLink' && !isAbsolute(linkpath) ? join(posix.dirname(path), linkpath) : linkpath;
  return leaves(target) ? `is a link to ${linkpath}, outside its folder` : undefined;
}

/** A link may lead out by way of other links. The system's realpath follows them before it applies a `..`. */
export function requireLinksInside(links: readonly string[], folder: string, name: string): void {
  const root = realpathSync.native(folder);
  for (const link of links) {
    let target: string;
    try {
      target = realpathSync.native(link);
    } catch {
      // It leads nowhere.
      continue;
    }
    if (!isInside(target, root)) throw unsafe(name, `${link.slice(folder.length + 1)} is a link that leads outside`);
  }
}

function unsafe(name: string, reason: string): InputError {
  const fix = 'Use a whole .tar.gz file from a source that you trust.';
  return new InputError(`${name} cannot be unpacked: ${reason}`, { fix });
}

/** Unpacks a tar file into a new folder, with no owners or special modes, and gives the paths of its symbolic links. */
export function unpack(file: string, folder: string, name: string): string[] {
  const links: string[] = [];
  let [bytes, members] = [0, 0];
  const admit = (entry: ReadEntry): boolean => {
    const fault = faultOf(entry);
    if (fault) throw new Error(`${entry.path} ${fault}`);
    if ((bytes += entry.size) > MAX_ARCHIVE_BYTES) throw new Error('it holds more than the limit of 1 GiB');
    if (++members > MAX_MEMBERS) throw new Error('it holds more than the limit of 200,000 files');
    entry.mode = entry.type === 'Directory' || (entry.mode ?? 0) & 0o100 ? 0o755 : 0o644;
    if (entry.type === 'SymbolicLink') links.push(join(folder, entry.path));
    return true;
  };
  mkdirSync(folder);
  try {
    const filter = (_path: string, entry: unknown): boolean => admit(entry as ReadEntry);
    extract({ file, cwd: folder, sync: true, strict: true, preserveOwner: false, noMtime: true, filter });
  } catch (error) {
    throw unsafe(name, messageOf(error).replace(/^TAR_\w+: /, ''));
  }
  requireLinksInside(links, folder, name);
  return links;
}
