import { createHash, randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import type { Readable } from 'node:stream';
import { ModuleFailure } from '../../engine/module.js';
import { Command, EXIT_ON_SIGNALS, script, sh } from '../../transport/command.js';
import type { Host } from '../../transport/host.js';
import { isStreamed } from '../../transport/shell/shell.js';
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
  /** Spares the search for leftovers, which for all the files of a folder takes time by the square. */
  readonly isInNewFolder?: boolean | undefined;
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
  const [backupSuffix, status = ''] = (await write(host, entry, content, options, false)).split('\n');
  return { status: parseStatus(status), backupFile: backupSuffix ? entry.path + backupSuffix : undefined };
}

/** For `applyTogether`, whose batches arrive whole or not at all: the host is spared a `stat` of each file. */
export async function writeFileInBatch(
  host: Host,
  entry: FileEntry,
  content: FileContent,
  options: WriteOptions,
): Promise<void> {
  await write(host, entry, content, options, true);
}

async function write(
  host: Host,
  entry: FileEntry,
  content: FileContent,
  options: WriteOptions,
  isInBatch: boolean,
): Promise<string> {
  const stdin = content instanceof Command ? '' : stdinOf(content);
  const command = writeCommand(entry, content, options, !isInBatch || isStreamed(stdin));
  const mayLeaveProcesses = Boolean(options.validate) || content instanceof Command;
  const result = await host.run(command, { stdin, mayLeaveProcesses });
  if (result.stdout.startsWith(VALIDATION_FAILED)) {
    const { exitCode, stderr } = result;
    const stdout = result.stdout.slice(VALIDATION_FAILED.length);
    throw new ModuleFailure('failed to validate', { exit_status: exitCode, stdout, stderr });
  }
  return mustSucceed(result, `write ${entry.path}`).stdout;
}

function writeCommand(entry: FileEntry, content: FileContent, options: WriteOptions, withStatus: boolean): Command {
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
    withStatus ? statusCommand(content) : undefined,
    options.validate ? validateCommand(options.validate) : undefined,
    options.backup && entry.status ? backupCommand(TARGET) : sh`echo`,
    options.unsafe_writes ? RENAME_OR_OVERWRITE : sh`mv -f "$staged" "$target" || exit; trap - EXIT`,
    relabel,
    withStatus ? PRINT_STATUS : sh`:`,
  ]);
}

const PRINT_STATUS = sh`if ${new Command(HAS_SELINUX)}; then stat -c "$format" "$target"; else echo "$status"; fi`;

const DEFAULT_LABEL = sh`if ${new Command(HAS_SELINUX)}; then restorecon -F "$target" >/dev/null 2>&1; fi`;

const RENAME_OR_OVERWRITE = sh`if ! mv -f "$staged" "$target" 2>/dev/null; then
cat "$staged" >"$target" && status=$(stat -c "$format" "$target") || exit; fi`;

/** Tells this controller's files from others': several of its hosts may write one file on a shared disk. */
const WRITER = randomUUID().slice(0, 8);

/**
 * Removes what an earlier write of the same file has left: its shell is gone, or has had no byte for a minute, as
 * when the host has not noticed that the connection is cut.
 */
const REMOVE_LEFTOVERS = sh`for left in "$stem"-*-*-*; do
  case $left in "$stem"-${WRITER}-*) continue ;; esac
  [ -f "$left" ] || continue
  pid=\${left#"$stem"-*-}; pid=\${pid%%-*}
  if [ -d "/proc/$pid" ] || kill -0 "$pid"; then find "$left" -mmin +1 -exec rm -f {} +; else rm -f "$left"; fi
done 2>/dev/null`;

function stageCommand({ path, umask }: FileEntry, content: FileContent, mode: number, options: WriteOptions): Command {
  // Validators may go by the extension; without one, programs that watch the folder leave the file alone.
  const extension = options.validate ? posix.extname(path) : '';
  // A folder's default ACL overrides the umask, but not the mode that mktemp asks for.
  const isPublic = (mode & 0o004) !== 0;
  return script([
    sh`folder=${posix.dirname(operand(path))}; umask 077`,
    options.unsafe_writes ? sh`[ -w "$folder" ] || folder=\${TMPDIR:-/tmp}` : undefined,
    sh`stem=$folder/.tsprov-${createHash('sha256').update(posix.basename(path)).digest('hex').slice(0, 8)}`,
    options.isInNewFolder ? undefined : REMOVE_LEFTOVERS,
    isPublic
      ? sh`staged=$stem-${WRITER}-$$-${randomUUID().slice(0, 13) + extension}; set -C`
      : sh`staged=$(mktemp "$stem-${WRITER}-$$-XXXXXX") || exit`,
    !isPublic && extension ? sh`mv "$staged" "$staged"${extension} || exit; staged="$staged"${extension}` : undefined,
    sh`trap 'rm -f "$staged"' EXIT; ${EXIT_ON_SIGNALS}`,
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

/** The size is checked, as a lost connection looks like the end of the input. */
function statusCommand(content: FileContent): Command {
  const read = sh`status=$(stat -c "$format" "$staged") || exit`;
  if (content instanceof Command) return read;
  return sh`${read}
[ "\${status%%|*}" = ${sizeOf(content)} ] || { echo 'the content arrived incomplete' >&2; exit 1; }`;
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
