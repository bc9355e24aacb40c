// Which files go into an archive, and under what names.
import { posix } from 'node:path';
import { ModuleFailure } from '../../../engine/module.js';
import { Command, sh } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { fnmatch } from '../../../values/fnmatch.js';
import { hostPath } from '../../support/host-path.js';
import { joinPath, listTree } from '../../support/list-tree.js';
import { mustSucceed } from '../../support/must-succeed.js';
import type { PathState } from '../../support/read-path.js';

export interface Member {
  readonly path: string;
  readonly isFolder: boolean;
}

export const isPattern = (path: string): boolean => /[*?]/.test(path);

/** A shell word in which only the wildcards are special. */
function patternWord(pattern: string): Command {
  const parts = pattern.split(/([*?]|\[!?[\w.-]+\])/);
  const literal = (part: string, index: number): string => (index === 0 ? hostPath(part) : sh`${part}`).text;
  return new Command(parts.map((part, index) => (index % 2 === 1 || !part ? part : literal(part, index))).join(''));
}

/** Each list with `~`, variables and wildcards expanded. A pattern that matches nothing is left out. */
export async function expandPaths(host: HostReader, lists: readonly (readonly string[])[]): Promise<string[][]> {
  const print = (path: string): Command =>
    isPattern(path)
      ? sh`for each in ${patternWord(path)}; do if [ -e "$each" ] || [ -L "$each" ]; then printf '%s\\0' "$each"; fi; done;`
      : sh`printf '%s\\0' ${hostPath(path)};`;
  const commands = lists.map((paths) => sh`${paths.filter(Boolean).map(print)} printf '\\0';`);
  const fields = mustSucceed(await host.read(sh`${commands}`), 'expand the paths').stdout.split('\0');
  return lists.map(() => fields.splice(0, fields.indexOf('') + 1).slice(0, -1));
}

/** The deepest folder that holds all paths, with a final slash, or nothing if they are relative and share none. */
export function commonRoot(paths: readonly string[]): string {
  const [first = [], ...others] = paths.map((path) => path.split('/').slice(0, -1));
  const differs = first.findIndex((part, index) => others.some((parts) => parts[index] !== part));
  return first.slice(0, differs < 0 ? undefined : differs).reduce((root, part) => `${root}${part}/`, '');
}

/** A folder stands for what is in it. */
export async function membersOf(
  host: HostReader,
  sources: readonly PathState[],
  isLeftOut: (path: string) => boolean,
): Promise<Member[]> {
  const lists = sources.map(async ({ path, targetStatus }): Promise<Member[]> => {
    if (targetStatus?.type !== 'directory') return [{ path, isFolder: false }];
    const { entries, problems } = await listTree(host, path);
    if (problems.length > 0) throw new ModuleFailure(`Errors when reading ${path}: ${problems.join('; ')}`);
    return entries
      .filter(({ status }) => status.type !== 'socket')
      .map(({ name, status }) => ({ path: joinPath(path, name), isFolder: status.type === 'directory' }));
  });
  const byPath = new Map((await Promise.all(lists)).flat().map((member) => [member.path, member]));
  return [...byPath.values()].filter(({ path }) => !isLeftOut(path)).sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Tells the archive itself, and what a pattern matches by its path or by its name in the archive. */
export function exclusion(dest: string, root: string, patterns: readonly string[]): (path: string) => boolean {
  return (path) =>
    posix.normalize(path) === posix.normalize(dest) ||
    patterns.some((pattern) => fnmatch(path, pattern) || fnmatch(path.slice(root.length), pattern));
}
