// Paths on the controller. One that cannot be reached counts as absent.
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync, type Stats } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { InputError, messageOf } from './errors.js';

export function statIfReachable(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function isFolder(path: string): boolean {
  return statIfReachable(path)?.isDirectory() ?? false;
}

/** Anything but a folder, so a pipe too. */
export function isFile(path: string): boolean {
  return statIfReachable(path)?.isDirectory() === false;
}

export function expandHome(path: string): string {
  // Only a shell can ask for another account's home. It leaves a name that it does not know as it is.
  return path.replace(/^~([a-z_][\w.-]*)?(?=\/|$)/i, (prefix, user?: string) =>
    user === undefined ? homedir() : execFileSync('/bin/sh', ['-c', `printf %s ${prefix}`], { encoding: 'utf8' }),
  );
}

/** The paths in a folder, sorted; none if it is no folder. */
export function folderEntries(folder: string): string[] {
  const names = isFolder(folder) ? readdirSync(folder).sort() : [];
  return names.map((name) => join(folder, name));
}

/** The names in a folder, sorted. Throws InputError. */
export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    const fix = 'Make it readable by the user who runs tsprov.';
    throw new InputError(`Cannot list ${folder}: ${messageOf(error)}`, { position: { file: folder }, fix });
  }
}
