import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import { ModuleFailure } from '../../engine/module.js';
import { Command, script, sh } from '../../transport/command.js';
import type { Host } from '../../transport/host.js';
import { splitShellWords } from '../../values/shell-words.js';
import {
  chmodCommand,
  chownCommand,
  flagsCommand,
  labelCommand,
  wantedMode,
  type FileAttributes,
} from './file-attributes.js';
import { HAS_SELINUX, parseStatus, SET_STATUS_FORMAT, type FileStatus } from './file-status.js';
import { hostPath, operand } from './host-path.js';
import { mustSucceed } from './must-succeed.js';
import type { FileEntry } from './read-path.js';
import { sizeOf, stdinOf } from './scratch.js';

export interface StreamedContent {
  readonly size: number;
  open(): Readable;
}

/** Bytes, a stream from the controller, or a command on the host that prints the content. */
export type FileContent = Buffer | StreamedContent | Command;

export interface WriteOptions extends FileAttributes {
  /** A command with `%s` for the new file, which must succeed before the file takes its place. */
  readonly validate?: string | undefined;
  readonly backup?: boolean | undefined;
  /** Writes in place when the file cannot be replaced, such as a bind mount. */
  readonly unsafe_writes?: boolean | undefined;
  /** Takes nothing over from the file that is replaced. */
  readonly startsAfresh?: boolean | undefined;
  /** Runs first in the same round trip, for example to make folders. */
  readonly prepare?: Command | undefined;
}

export interface WrittenFile {
  readonly status: FileStatus;
  readonly backupFile: string | undefined;
}

const VALIDATION_FAILED = 'validation-failed\n';
const STAGED = sh`"$staged"`;
const TARGET = sh`"$target"`;

/** Writes a private file beside the entry, checks it and renames it, in one round trip. */
export async function writeFile(
  host: Host,
  entry: FileEntry,
  content: FileContent,
  options: WriteOptions = {},
): Promise<WrittenFile> {
  const command = writeCommand(entry, content, options);
  const stdin = content instanceof Command ? '' : stdinOf(content);
  const mayLeaveProcesses = Boolean(options.validate) || content instanceof Command;
  const result = await host.run(command, { stdin, mayLeaveProcesses });
  if (result.stdout.startsWith(VALIDATION_FAILED)) {
    const { exitCode, stderr } = result;
    const stdout = result.stdout.slice(VALIDATION_FAILED.length);
    throw new ModuleFailure('failed to validate', { exit_status: exitCode, stdout, stderr });
  }
  const [backupSuffix, status = ''] = mustSucceed(result, `write ${entry.path}`).stdout.split('\n');
  return { status: parseStatus(status), backupFile: backupSuffix ? entry.path + backupSuffix : undefined };
}

function writeCommand(entry: FileEntry, content: FileContent, options: WriteOptions): Command {
  // A link is replaced, and has nothing to hand on to the file that takes its place.
  const replaced = entry.status?.type === 'link' || options.startsAfresh ? { ...entry, status: undefined } : entry;
  const { status } = replaced;
  const mode = wantedMode(replaced, options);
  const relabel = script([
    status ? undefined : DEFAULT_LABEL,
    labelCommand(options, TARGET),
    flagsCommand(options, TARGET),
  ]);
  return script([
    new Command(SET_STATUS_FORMAT),
    options.prepare,
    sh`target=${operand(entry.path)}`,
    stageCommand(entry, content, mode, options),
    status && inheritCommand(status, mode, options),
    chownCommand(options, STAGED),
    mode === 0o600 ? undefined : chmodCommand(mode, STAGED),
    sh`status=$(stat -c "$format" "$staged") || exit`,
    content instanceof Command ? undefined : completenessCheck(sizeOf(content)),
    options.validate ? validateCommand(options.validate) : undefined,
    options.backup && entry.status ? backupCommand(TARGET) : sh`echo`,
    options.unsafe_writes ? RENAME_OR_OVERWRITE : sh`mv -f "$staged" "$target" || exit; trap - EXIT`,
    relabel,
    sh`if ${new Command(HAS_SELINUX)}; then stat -c "$format" "$target"; else echo "$status"; fi`,
  ]);
}

const DEFAULT_LABEL = sh`if ${new Command(HAS_SELINUX)}; then restorecon -F "$target" >/dev/null 2>&1; fi`;

const RENAME_OR_OVERWRITE = sh`if ! mv -f "$staged" "$target" 2>/dev/null; then
cat "$staged" >"$target" && status=$(stat -c "$format" "$target") || exit; fi`;

function stageCommand({ path, umask }: FileEntry, content: FileContent, mode: number, options: WriteOptions): Command {
  // Validators may go by the extension; without one, programs that watch the folder leave the file alone.
  const extension = options.validate ? posix.extname(path) : '';
  // A folder's default ACL overrides the umask, but not the mode that mktemp asks for.
  const isPublic = (mode & 0o004) !== 0;
  return script([
    sh`folder=${posix.dirname(operand(path))}; umask 077`,
    options.unsafe_writes ? sh`[ -w "$folder" ] || folder=\${TMPDIR:-/tmp}` : undefined,
    isPublic
      ? sh`staged=$folder/.tsprov-${randomUUID().slice(0, 13) + extension}; set -C`
      : sh`staged=$(mktemp "$folder/.tsprov-XXXXXX") || exit`,
    !isPublic && extension ? sh`mv "$staged" "$staged"${extension} || exit; staged="$staged"${extension}` : undefined,
    sh`trap 'rm -f "$staged"' EXIT; trap 'exit 1' HUP INT TERM`,
    sh`{ ${content instanceof Command ? content : sh`cat`}\n} >"$staged" || exit`,
    sh`set +C; umask ${umask.toString(8).padStart(3, '0')}`,
  ]);
}

/** Owner and label as far as the user may set them; ACLs and extended attributes only while access stays the same. */
function inheritCommand(old: FileStatus, mode: number, { owner, group }: WriteOptions): Command {
  const sameAccess = mode === old.mode && !owner && !group;
  return script([
    sh`chown ${`${owner ? '' : old.uid}:${old.gid}`} "$staged" 2>/dev/null || chgrp ${old.gid} "$staged" 2>/dev/null`,
    sameAccess ? sh`cp --attributes-only --preserve=mode,xattr "$target" "$staged" 2>/dev/null` : undefined,
    old.label ? sh`chcon ${old.label} "$staged" 2>/dev/null` : undefined,
  ]);
}

/** A lost connection looks like the end of the input. */
function completenessCheck(size: number): Command {
  return sh`[ "\${status%%|*}" = ${size} ] || { echo 'the content arrived incomplete' >&2; exit 1; }`;
}

function validateCommand(validate: string): Command {
  if (!validate.includes('%s')) throw new ModuleFailure(`validate must contain %s: ${validate}`);
  const words = splitShellWords(validate).map((word) => {
    const pieces = word.split(/(%[%s])/).filter(Boolean);
    const texts = pieces.map((piece) => (piece === '%s' ? STAGED : hostPath(piece === '%%' ? '%' : piece)).text);
    return new Command(texts.join('') || "''");
  });
  return sh`output=$(exec ${words} </dev/null) || { code=$?; printf %s ${VALIDATION_FAILED} "$output"; exit $code; }`;
}

/** Copies a file aside as Ansible names it, and prints one line: what was added to the name. */
export function backupCommand(file: Command): Command {
  return sh`suffix=.$$.$(date +%Y-%m-%d@%H:%M:%S)~
while [ -e ${file}"$suffix" ]; do suffix=.1\${suffix#.}; done
cp -p ${file} ${file}"$suffix" || exit; echo "$suffix"`;
}
