import { createHash } from 'node:crypto';
import { ModuleFailure } from '../../engine/module.js';
import { separatorFor, splitBytes } from '../../transport/batch.js';
import { Command, script, sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { parseStatus, SET_STATUS_FORMAT, type FileStatus } from './file-status.js';
import { assignPath, hostPath } from './host-path.js';
import { mustSucceed } from './must-succeed.js';

/** The most that is read into the controller's memory to be edited or returned. */
export const CONTENT_LIMIT = 128 * 2 ** 20;

/** Up to this size the shell reads a file faster by itself than it can start a program to do so. */
export const SMALL_FILE = 2048;

export const CHECKSUM_ALGORITHMS = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'] as const;

export type ChecksumAlgorithm = (typeof CHECKSUM_ALGORITHMS)[number];

export interface ReadOptions {
  /** Reads the content of a regular file of at most this size, through a link too. */
  readonly contentUpTo?: number;
  readonly checksum?: ChecksumAlgorithm | undefined;
  /** Reads the letters that `lsattr` shows. */
  readonly flags?: boolean;
  /** If the path is a folder, the entry of this name in it is read instead. */
  readonly nameInFolder?: string | undefined;
  /** Finds the path in `$file`, and in `$own` nothing if it has no status. It must print no NUL. */
  readonly alsoRun?: Command | undefined;
  /** Takes `~` and `$` literally, for a path that is expanded already. */
  readonly literal?: boolean;
}

/** A path that exists or may be created. */
export interface FileEntry {
  /** With `~` and variables expanded. */
  readonly path: string;
  readonly status: FileStatus | undefined;
  readonly umask: number;
  readonly flags?: string | undefined;
}

/** `status` is of the path itself, which may be a link. */
export interface PathState extends FileEntry {
  readonly link: { readonly text: string; readonly realPath: string } | undefined;
  /** The status after following links. */
  readonly targetStatus: FileStatus | undefined;
  /** The folders above the path that do not exist, outermost first. */
  readonly missingFolders: readonly string[];
  /** A folder on the way cannot be entered, so nothing is known of the path. */
  readonly hidden: boolean;
  readonly readable: boolean;
  readonly writable: boolean;
  readonly executable: boolean;
  readonly content: Buffer | undefined;
  readonly checksum: string | undefined;
  readonly alsoOutput: string;
}

// Each part prints NUL-terminated fields. For an existing file that is no link, only `stat` is forked.
// A `stat` that fails ends the script, unless the file has just gone.
const PRINT_STATUS = `
exists() { [ -e "$file" ] || [ -L "$file" ]; }
${assignPath('file', sh`$path`).text}
access= own= above=$path
if exists; then own=$(stat -c "$format" "$file") || ! exists || exit 1; fi
if [ -z "$own" ]; then
  while case $above in */*) above=\${above%/*};; *) above=.; false;; esac && [ ! -e "\${above:-/}" ]; do :; done
  if [ -d "$above/" ] && [ ! -x "$above/" ]; then access=h; fi
fi
[ -r "$file" ] && access=\${access}r; [ -w "$file" ] && access=\${access}w; [ -x "$file" ] && access=\${access}x
target=$own
printf '%s\\0' "$path" "$above" "$access" "$own"
if [ -L "$file" ]; then
  target=; [ ! -e "$file" ] || target=$(stat -L -c "$format" "$file") || [ ! -e "$file" ] || exit 1
  readlink "$file"; printf '\\0'; readlink -f "$file"; printf '\\0%s\\0' "$target"
else printf '\\0\\0\\0'; fi
size=\${target%%|*}`;

// `read` drops NULs, and files in /proc have no size: the length shows whether the shortcut was exact.
const PRINT_CONTENT = `
text= line=
if [ "$size" -gt 0 ] && [ "$size" -le ${SMALL_FILE} ]; then
  while IFS= read -r line; do text="$text$line\n"; done <"$file"
fi
text=$text$line
if [ -n "$text" ] && [ "\${#text}" = "$size" ]; then printf %s "$text"; else cat "$file" || exit; fi`;

function describeCommand({ contentUpTo = -1, checksum, flags, nameInFolder, alsoRun }: ReadOptions): Command {
  const printChecksum = checksum ? sh`printf 'checksum\\0'; ${`${checksum}sum`} <"$file" || exit` : sh`:`;
  return script([
    nameInFolder === undefined ? undefined : sh`if [ -d "$path" ]; then path=\${path%/}/${nameInFolder}; fi`,
    new Command(PRINT_STATUS),
    flags ? sh`[ -z "$own" ] || lsattr -d "$file" 2>/dev/null` : undefined,
    sh`printf '\\0'`,
    alsoRun,
    sh`printf '\\0'`,
    contentUpTo < 0 && !checksum
      ? undefined
      : sh`if [ -f "$file" ] && [ -r "$file" ]; then
if [ "$size" -le ${contentUpTo} ]; then printf 'content\\0'; ${new Command(PRINT_CONTENT)}
else ${printChecksum}; fi; fi`,
  ]);
}

/** Everything about several paths, in one round trip. */
export async function readPaths(
  host: HostReader,
  paths: readonly string[],
  options: ReadOptions = {},
): Promise<PathState[]> {
  if (paths.length === 0) return [];
  const boundary = separatorFor(host, paths);
  const words = options.literal ? paths : paths.map(hostPath);
  const command = sh`set -- ${words}; LC_ALL=C; ${new Command(SET_STATUS_FORMAT)}; umask
for path; do printf %s ${boundary}\n${describeCommand(options)}\ndone`;
  const { stdoutBytes } = mustSucceed(await host.read(command), `read ${paths[0]}`);
  const [umask, ...records] = splitBytes(stdoutBytes, boundary, paths.length + 1);
  return records.map((record) => parseState(record, parseInt(String(umask), 8), options));
}

/** Everything about one path, in one round trip. */
export async function readPath(host: HostReader, path: string, options: ReadOptions = {}): Promise<PathState> {
  const [state] = await readPaths(host, [path], options);
  return state!;
}

/** The entry that a change lands on: the path itself, or with `follow` what it links to. */
export function entryOf(state: PathState, follow: boolean): FileEntry {
  if (!follow || !state.link) return state;
  return { ...state, path: state.link.realPath || state.path, status: state.targetStatus };
}

/** The content read with `contentUpTo: CONTENT_LIMIT`, or undefined if nothing is there. Fails on anything else. */
export function contentOf({ path, content, targetStatus, readable, hidden }: PathState): Buffer | undefined {
  if (content) return content;
  if (!targetStatus && !hidden) return undefined;
  if (targetStatus?.type === 'directory') throw new ModuleFailure(`Path ${path} is a directory !`, { rc: 256 });
  if (!readable) throw new ModuleFailure(`file is not readable: ${path}`);
  if (targetStatus?.type !== 'file') throw new ModuleFailure(`${path} is not a regular file`);
  throw new ModuleFailure(`${path} is larger than ${CONTENT_LIMIT / 2 ** 20} MiB, the most that is read whole`);
}

export function digest(algorithm: ChecksumAlgorithm, content: Buffer): string {
  return createHash(algorithm).update(content).digest('hex');
}

function parseState(record: Buffer, umask: number, options: ReadOptions): PathState {
  const fields = splitBytes(record, '\0', 11);
  const texts = fields.slice(0, 10).map(String);
  const [path = '', above = '', access = '', own, linkText, realPath = '', target, flags, alsoOutput = '', kind] =
    texts;
  const status = own ? parseStatus(own) : undefined;
  const content = kind === 'content' ? fields[10] : undefined;
  const hostChecksum = kind === 'checksum' ? String(fields[10]).split(' ')[0] : undefined;
  return {
    path,
    status,
    umask,
    flags: flags ? flags.split(' ')[0]!.replaceAll('-', '') : undefined,
    link: linkText ? { text: linkText.slice(0, -1), realPath: realPath.slice(0, -1) } : undefined,
    targetStatus: linkText ? (target ? parseStatus(target) : undefined) : status,
    missingFolders: status ? [] : foldersBetween(above, path),
    hidden: access.includes('h'),
    readable: access.includes('r'),
    writable: access.includes('w'),
    executable: access.includes('x'),
    content,
    checksum: content && options.checksum ? digest(options.checksum, content) : hostChecksum,
    alsoOutput,
  };
}

function foldersBetween(existing: string, path: string): string[] {
  const known = path.startsWith(`${existing}/`) ? existing.length : 0;
  return Array.from(path.matchAll(/(?<=[^/])\/+(?=[^/])/g))
    .filter(({ index }) => index > known)
    .map(({ index }) => path.slice(0, index));
}
