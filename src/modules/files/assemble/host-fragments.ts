import { ModuleFailure } from '../../../engine/module.js';
import { sh, type Command } from '../../../transport/command.js';
import type { HostReader } from '../../../transport/host.js';
import { assignPath, hostPath } from '../../support/host-path.js';
import { joinPath, listTree } from '../../support/list-tree.js';
import { splitBytes } from '../../../transport/batch.js';
import { CONTENT_LIMIT, contentOf, readPath, readPaths } from '../../support/read-path.js';

export interface Selection {
  readonly withHidden: boolean;
  /** Undefined if every name matches. */
  readonly matches: ((name: string) => boolean) | undefined;
}

export function isSelected({ withHidden, matches }: Selection, name: string): boolean {
  return (withHidden || !name.startsWith('.')) && (matches?.(name) ?? true);
}

/** The contents of a folder's files, in the order of their names. */
export async function hostFragments(host: HostReader, src: string, selection: Selection): Promise<Buffer[]> {
  return (await readTogether(host, src, selection)) ?? readOneByOne(host, src, selection);
}

const namesIn = (listing: Buffer | string): string[] => String(listing).split('\0').slice(0, -1);

/** Starts the same few programs for any number of files. Undefined if anything is amiss, or a size is not the content's. */
async function readTogether(host: HostReader, src: string, selection: Selection): Promise<Buffer[] | undefined> {
  const inFolder = (command: Command): Command =>
    sh`${assignPath('folder', hostPath(src))}
cd -P "$folder" && [ -r . ] || exit\n${command}`;
  const printFiles = (words: Command): Command =>
    sh`for each in ${words}; do [ ! -f "$each" ] || printf '%s\\0' "$each"; done`;
  let printNames = printFiles(selection.withHidden ? sh`./* ./.*` : sh`./*`);
  if (selection.matches) {
    const { exitCode, stdout } = await host.read(inFolder(printNames));
    if (exitCode !== 0) return undefined;
    printNames = printFiles(sh`${namesIn(stdout).filter((path) => isSelected(selection, path.slice(2)))}`);
  }
  const { exitCode, stderr, stdoutBytes } = await host.read(
    inFolder(sh`names() { ${printNames}; }
names; printf //; names | xargs -0r stat -L -c %s; printf //; names | xargs -0r cat | head -c ${CONTENT_LIMIT}`),
  );
  const [listing, sizeLines, joined] = splitBytes(stdoutBytes, '//', 3);
  if (exitCode !== 0 || stderr !== '' || !joined) return undefined;
  const [names, sizes] = [namesIn(listing!), String(sizeLines).split('\n').slice(0, -1).map(Number)];
  let end = 0;
  const contents = new Map(sizes.map((size, index) => [names[index], joined.subarray(end, (end += size))]));
  const isExact = sizes.length === names.length && contents.size === names.length && end === joined.length;
  return isExact ? names.sort().map((name) => contents.get(name)!) : undefined;
}

/** Says which path is at fault, and reads files that have no size, as in /proc. */
async function readOneByOne(host: HostReader, src: string, selection: Selection): Promise<Buffer[]> {
  const { path, targetStatus } = await readPath(host, src);
  if (!targetStatus) throw new ModuleFailure(`Source (${path}) does not exist`);
  if (targetStatus.type !== 'directory') throw new ModuleFailure(`Source (${path}) is not a directory`);
  const { entries, problems } = await listTree(host, path, { depth: 1 });
  if (problems.length > 0) throw new ModuleFailure(`Source (${path}) is not readable: ${problems[0]}`);
  const paths = entries
    .map(({ name }) => name)
    .filter((name) => isSelected(selection, name))
    .sort()
    .map((name) => joinPath(path, name));
  const states = await readPaths(host, paths, { literal: true, contentUpTo: CONTENT_LIMIT });
  return states.flatMap((state) => (state.targetStatus?.type === 'file' ? [contentOf(state)!] : []));
}
