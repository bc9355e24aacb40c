// Which files go into an archive, and under what names.
import { posix } from 'node:path';
import { ModuleFailure } from '../../../engine/module.js';
import { Command, sh } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { fnmatch } from '../../../values/fnmatch.js';
import { hostPath, isExpanded } from '../../support/host-path.js';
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

/**
 * Each list with `~`, variables and wildcards expanded; a pattern that matches nothing is left out. One more list holds
 * `dest`, in which a wildcard is an ordinary character.
 */
export async function expandPaths(
  host: HostReader,
  lists: readonly (readonly string[])[],
  dest = '',
): Promise<string[][]> {
  const given = [...lists, [dest]].map((paths) => paths.filter(Boolean));
  if (given.flat().every(isExpanded) && !lists.flat().some(isPattern)) return given;
  const print = (path: string, mayMatch: boolean): Command =>
    mayMatch && isPattern(path)
      ? sh`for each in ${patternWord(path)}; do if [ -e "$each" ] || [ -L "$each" ]; then printf '%s\\0' "$each"; fi; done;`
      : sh`printf '%s\\0' ${hostPath(path)};`;
  const commands = given.map(
    (paths, index) => sh`${paths.map((path) => print(path, index < lists.length))} printf '\\0';`,
  );
  const fields = mustSucceed(await host.read(sh`${commands}`), 'expand the paths').stdout.split('\0');
  return given.map(() => fields.splice(0, fields.indexOf('') + 1).slice(0, -1));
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
