import { posix } from 'node:path';
import type { ArgumentSpecs } from '../../../engine/argument-spec.js';
import { ModuleFailure, type Inspection, type ModuleContext, type ReadContext } from '../../../engine/module.js';
import type { Command } from '../../../transport/command.js';
import { contentDiff, convergeAttributes, DIFF_LIMIT } from '../../support/converge-file.js';
import { fileAttributeArguments } from '../../support/file-attributes.js';
import { describeFile } from '../../support/file-status.js';
import { makeFolders } from '../../support/folders.js';
import { joinPath } from '../../support/list-tree.js';
import { entryOf, readPath, SMALL_FILE, type PathState, type ReadOptions } from '../../support/read-path.js';
import { writeFile, writeFileInBatch, type FileContent, type WriteOptions } from '../../support/write-file.js';
import type { Value } from '../../../values/value.js';

/** The options that `copy` and `template` share. */
export const placementArguments = {
  dest: { type: 'path', required: true },
  force: { type: 'bool', default: true },
  follow: { type: 'bool', default: false },
  backup: { type: 'bool', default: false },
  validate: { type: 'str' },
  directory_mode: { type: 'raw' },
  ...fileAttributeArguments,
} as const satisfies ArgumentSpecs;

export interface Placement extends WriteOptions {
  readonly dest: string;
  readonly force: boolean;
  readonly follow: boolean;
  readonly directory_mode?: Value | undefined;
  /** The files of a tree are written together, and the task returns nothing about any one of them. */
  readonly isInTree?: boolean;
}

export interface FileSource {
  /** Undefined for inline content. */
  readonly path: string | undefined;
  readonly content: FileContent;
  readonly sha1: string;
  readonly md5?: string;
  /** What `mode: preserve` gives. */
  readonly mode?: number;
  /** Such a source hands its mode to a file that it replaces. */
  readonly isOnHost?: boolean;
}

export function comparisonOptions(placement: Placement, { diffMode }: ReadContext): ReadOptions {
  const flags = Boolean(placement.attributes);
  return placement.force ? { flags, checksum: 'sha1', contentUpTo: diffMode ? DIFF_LIMIT : SMALL_FILE } : { flags };
}

/** Reads `dest`, or if that is a folder the file in it that is named like the source. */
export function readDestination(
  source: string | undefined,
  placement: Placement,
  context: ReadContext,
): Promise<PathState> {
  const name = source && posix.basename(source);
  const dest = name && placement.dest.endsWith('/') ? joinPath(placement.dest, name) : placement.dest;
  return readPath(context.host, dest, { ...comparisonOptions(placement, context), nameInFolder: name });
}

/** Plans to put one file at `dest`, or into it if it is a folder. */
export async function placeFile(source: FileSource, placement: Placement, context: ModuleContext): Promise<Inspection> {
  const name = source.path && posix.basename(source.path);
  const intoFolder = placement.dest.endsWith('/');
  if (intoFolder && !name) throw new ModuleFailure('can not use content with a dir as dest');
  const state = await readDestination(source.path, placement, context);
  if (!name && state.targetStatus?.type === 'directory')
    throw new ModuleFailure('can not use content with a dir as dest');
  if (state.missingFolders.length === 0) return planFile(source, state, placement);

  if (!intoFolder && !context.checkMode) {
    const problem = state.hidden ? 'is not accessible' : 'does not exist';
    throw new ModuleFailure(`Destination directory ${posix.dirname(state.path)} ${problem}`, { checksum: source.sha1 });
  }
  return planFile(
    source,
    state,
    placement,
    makeFolders(state.missingFolders, folderAttributes(placement), state.umask),
  );
}

export function folderAttributes(placement: Placement): WriteOptions {
  return { ...placement, mode: placement.directory_mode, attributes: undefined };
}

/** Plans one file whose destination was read with `comparisonOptions`. */
export function planFile(source: FileSource, state: PathState, placement: Placement, prepare?: Command): Inspection {
  const entry = entryOf(state, placement.follow);
  if (entry.status && !placement.force) return { result: { dest: placement.dest, src: source.path } };
  if (entry.status?.type === 'directory')
    throw new ModuleFailure(`cannot write the file ${entry.path}: it is a directory`);

  const mode = placement.mode === 'preserve' && source.mode !== undefined ? BigInt(source.mode) : placement.mode;
  const options = { ...placement, mode, prepare, isInNewFolder: state.missingFolders.length > 0 };
  const result = { dest: entry.path, checksum: source.sha1 };
  if (entry.status?.type === 'file' && state.checksum === source.sha1) {
    return {
      ...convergeAttributes(entry, options, ({ status }) => describeFile(status)),
      result: { ...result, path: entry.path, ...describeFile(entry.status) },
    };
  }
  const handedOver = source.isOnHost && entry.status && { startsAfresh: true, mode: mode ?? BigInt(source.mode!) };
  const before = state.targetStatus ? state.content : Buffer.alloc(0);
  const diff = contentDiff(entry.path, before, Buffer.isBuffer(source.content) ? source.content : undefined);
  return {
    result,
    diffs: [{ ...diff, afterHeader: source.path ?? entry.path }],
    async apply(host) {
      const written = { ...options, ...handedOver };
      if (placement.isInTree) return writeFileInBatch(host, entry, source.content, written);
      const { status, backupFile } = await writeFile(host, entry, source.content, written);
      return { src: source.path ?? entry.path, md5sum: source.md5, backup_file: backupFile, ...describeFile(status) };
    },
  };
}
