import { lstatSync, readdirSync, readFileSync, readlinkSync, statSync, type Stats } from 'node:fs';
import { homedir } from 'node:os';
import { posix } from 'node:path';
import { fnmatch, hasWildcards } from './fnmatch.js';

// Python's os.path, where it differs from node:path.

const MAX_LINKS = 40;

export function basename(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function dirname(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1).replace(/(?<=[^/])\/+$/, '');
}

/** An absolute part discards what is before it. Nothing is normalised. */
export function joinPath(...parts: readonly string[]): string {
  return parts.reduce((path, part) => {
    if (part.startsWith('/')) return part;
    return path === '' || path.endsWith('/') ? path + part : `${path}/${part}`;
  }, '');
}

export function normalizePath(path: string): string {
  return (/^\/\/(?!\/)/.test(path) ? '/' : '') + posix.normalize(path).replace(/(?<=[^])\/$/, '');
}

/** Follows links as far as the path exists. */
export function realPath(path: string): string {
  const pending = joinPath(process.cwd(), path).split('/');
  let resolved = '/';
  for (let part, links = 0; (part = pending.shift()) !== undefined;) {
    const next = posix.resolve(resolved, part);
    const isLink = links < MAX_LINKS && statusOf(next, lstatSync)?.isSymbolicLink();
    const target = isLink ? unlessUnreadable(() => readlinkSync(next)) : undefined;
    if (target === undefined) resolved = next;
    else {
      links++;
      if (target.startsWith('/')) resolved = '/';
      pending.unshift(...target.split('/'));
    }
  }
  return resolved;
}

export function expandUser(path: string): string {
  return path.replace(/^~([^/]*)/, (prefix, user: string) => (user ? homeOf(user) : homedir()) ?? prefix);
}

export function expandVariables(text: string): string {
  return text.replace(/\$(?:(\w+)|\{([^}]*)\})/g, (reference, bare?: string, braced?: string) => {
    return environmentVariable(bare ?? braced ?? '') ?? reference;
  });
}

export function environmentVariable(name: string): string | undefined {
  return Object.hasOwn(process.env, name) ? process.env[name] : undefined;
}

/** The status of a path on the controller; undefined if it is missing or out of reach. */
export function statusOf(path: string, stat = statSync): Stats | undefined {
  // An exception costs ten times the call.
  return unlessUnreadable(() => stat(path, { throwIfNoEntry: false }));
}

/** Python's `glob.glob`, sorted, and for regular files only. */
export function globFiles(pattern: string): string[] {
  let paths = [pattern.startsWith('/') ? '/' : ''];
  for (const part of pattern.split('/')) {
    paths = paths.flatMap((folder) => matchingNames(folder, part).map((name) => joinPath(folder, name)));
  }
  return paths.filter((path) => statusOf(path)?.isFile());
}

function matchingNames(folder: string, pattern: string): string[] {
  if (!hasWildcards(pattern)) return [pattern];
  const names = unlessUnreadable(() => readdirSync(folder || '.')) ?? [];
  return names.filter((name) => (pattern.startsWith('.') || !name.startsWith('.')) && fnmatch(name, pattern)).sort();
}

/** The fields of each line of `/etc/passwd` or `/etc/group`. */
export function accountEntries(database: 'passwd' | 'group'): string[][] {
  const text = unlessUnreadable(() => readFileSync(`/etc/${database}`, 'utf8')) ?? '';
  return text.split('\n').map((line) => line.split(':'));
}

function homeOf(user: string): string | undefined {
  return accountEntries('passwd').find(([name]) => name === user)?.[5];
}

function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
