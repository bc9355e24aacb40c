import type { Diff, Inspection, ModuleContext } from '../../engine/module.js';
import { script, sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import type { PlainRecord } from '../../values/plain.js';
import { attributeChanges, attributeDiff, changePath, tookEffect, type FileAttributes } from './file-attributes.js';
import type { FileStatus } from './file-status.js';
import { encodeText, decodeBytes } from '../../values/codecs.js';
import { makeFolders } from './folders.js';
import { operand } from './host-path.js';
import { mustSucceed } from './must-succeed.js';
import { CONTENT_LIMIT, contentOf, entryOf, readPath, type FileEntry, type PathState } from './read-path.js';
import { backupCommand, writeFile, type WriteOptions } from './write-file.js';

/** Ansible's `max_diff_size`. */
export const DIFF_LIMIT = 104_448;

export interface FileOutcome {
  readonly status: FileStatus;
  readonly backupFile?: string | undefined;
}

/** Turns the file as it is after a change into return values. */
export type OutcomeReport = (outcome: FileOutcome) => PlainRecord;

const reportBackup: OutcomeReport = ({ backupFile }) => ({ backup_file: backupFile });

/** Reads a file for `convergeText`. `text` is undefined if it does not exist. */
export async function readTextState(
  host: HostReader,
  path: string,
  attributes: FileAttributes = {},
): Promise<PathState & { readonly text: string | undefined }> {
  const state = await readPath(host, path, { contentUpTo: CONTENT_LIMIT, flags: Boolean(attributes.attributes) });
  const content = contentOf(state);
  return { ...state, text: content && decodeBytes(content) };
}

/** Either side is undefined when it is too large to have been read. */
export function contentDiff(path: string, before: Buffer | undefined, after: Buffer | undefined): Diff {
  const headers = { beforeHeader: path, afterHeader: path };
  if (!before || !after || Math.max(before.length, after.length) > DIFF_LIMIT) {
    return { ...headers, before: '', after: `diff skipped: file size is greater than ${DIFF_LIMIT}\n` };
  }
  if (before.includes(0) || after.includes(0)) {
    return { ...headers, before: '', after: 'diff skipped: file appears to be binary\n' };
  }
  return { ...headers, before: before.toString(), after: after.toString() };
}

/** Brings an existing entry's mode, owner, group, label and flags to what is wanted. */
export function convergeAttributes(entry: FileEntry, wanted: FileAttributes, report = reportBackup): Inspection {
  const changes = attributeChanges(entry, wanted);
  if (changes.length === 0) return {};
  return {
    diffs: attributeDiff(entry.path, changes),
    async apply(host) {
      const commands = changes.map(({ command }) => command);
      const status = await changePath(host, entry.path, commands);
      return { ...report({ status }), changed: tookEffect(changes, entry.status!, status) };
    },
  };
}

/** Brings a file that was read with `readTextState` to this text, through links, making missing folders. */
export function convergeText(state: PathState, text: string, options: WriteOptions, report = reportBackup): Inspection {
  const entry = entryOf(state, true);
  const content = encodeText(text);
  if (state.content?.equals(content)) return convergeAttributes(entry, options, report);
  const prepare = makeFolders(state.missingFolders, {}, state.umask);
  return {
    diffs: [contentDiff(state.path, state.content ?? Buffer.alloc(0), content)],
    apply: async (host) => report(await writeFile(host, entry, content, { prepare, ...options })),
  };
}

/**
 * Reads a file, and plans to give it the text that `edit` returns. Undefined stands for no file, in both
 * directions. Bytes that are not UTF-8 pass through unharmed. The result has `backup_file` if one was made.
 */
export async function editTextFile(
  { host }: Pick<ModuleContext, 'host'>,
  options: WriteOptions & { readonly path: string },
  edit: (text: string | undefined) => string | undefined,
): Promise<Inspection> {
  const state = await readTextState(host, options.path, options);
  const text = edit(state.text);
  return text === undefined ? removeFile(state, options) : convergeText(state, text, options);
}

function removeFile({ path, content }: PathState, { backup }: WriteOptions): Inspection {
  if (!content) return {};
  const file = sh`${operand(path)}`;
  return {
    diffs: [contentDiff(path, content, Buffer.alloc(0))],
    async apply(host) {
      const command = script([backup ? backupCommand(file) : undefined, sh`rm -f ${file}`]);
      const suffix = mustSucceed(await host.run(command), `remove ${path}`).stdout.trim();
      return { backup_file: backup ? path + suffix : undefined };
    },
  };
}
