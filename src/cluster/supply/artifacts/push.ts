import { createReadStream } from 'node:fs';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import { FindingsError } from '../../../core/errors.js';
import type { ActivitySink } from '../../../core/events.js';
import { finding } from '../../../core/findings.js';
import { EXIT_ON_SIGNALS, script, sh, type Command } from '../../../transport/command.js';
import type { CommandResult, Host, HostReader } from '../../../transport/host.js';
import type { Artifact } from '../../spec/versions/catalog.js';
import type { ImageArchive } from './image-archives.js';
import { withProgress } from '../../../core/http/progress.js';
import type { PackedFile } from './pack.js';
import type { ArtifactFile, ArtifactStore } from './store.js';

const TRANSFERS_AT_ONCE = 2;

export interface WantedFile {
  readonly destination: string;
  readonly sha256: string;
  /** If given, a file with another mode counts as missing. */
  readonly mode?: number;
}

/** OpenSSL uses the processor's SHA instructions, and is four times as fast as Debian's sha256sum. */
export const SUM_FUNCTION = sh`sum_of() { openssl dgst -sha256 -r < "$1" 2>/dev/null || sha256sum < "$1"; }`;

/**
 * Beside each file that was pushed lies a record, `.NAME.tsprov`: its sum, its origin, and its size, times and inode.
 * No write can leave the change time as it was, so while those agree the file need not be hashed.
 */
const recordFunctions = sh`
${SUM_FUNCTION}
stamp() { TZ=UTC0 stat -L -c '%s %y %z %i' -- "$1"; }
record_of() { record="\${1%/*}/.\${1##*/}.tsprov"; }
read_record() {
  record_of "$1"
  [ -f "$1" ] && [ -r "$record" ] && read -r sum origin stamped < "$record" && [ "$stamped" = "$(stamp "$1")" ]
}`;

/** For a file that is put into a host's image. It counts only after `stampRecords` has run on the host. */
export function recordOf(file: ArtifactFile & { readonly destination: string }): { path: string; content: string } {
  const { dir, base } = posix.parse(file.destination);
  return { path: posix.join(dir, `.${base}.tsprov`), content: `${file.sha256} ${file.origin ?? '-'}` };
}

/** Vouches for the programs in these folders, as they are now. */
export function stampRecords(folders: readonly string[]): Command {
  return sh`${recordFunctions}
for record in ${folders.map((folder) => sh`${folder}/.*.tsprov`)}; do
  name=\${record##*/.}
  [ ! -f "$record" ] || echo " $(stamp "\${record%/*}/\${name%.tsprov}")" >> "$record"
done`;
}

/** Those of `wanted` that the host lacks or has with other content. One round trip. */
export async function missingFiles<T extends WantedFile>(host: HostReader, wanted: readonly T[]): Promise<T[]> {
  if (wanted.length === 0) return [];
  const describe = sh`
for file in ${wanted.map(({ destination }) => destination)}; do
  if [ ! -f "$file" ]; then echo absent; continue; fi
  read_record "$file" || sum=$(sum_of "$file") || exit
  echo "\${sum%% *} $(stat -L -c %a -- "$file")"
done`;
  const result = await host.read(script([recordFunctions, describe]));
  requireSuccess(result, 'cannot read the installed programs');
  const found = result.stdout.split('\n').map((line) => line.split(' '));
  return wanted.filter(({ sha256, mode }, index) => {
    const [foundSum, foundMode] = found[index] ?? [];
    return foundSum !== sha256 || (mode !== undefined && foundMode !== mode.toString(8));
  });
}

/** Whether the records in `dir` show all the programs of the download with that sum, unchanged. */
export async function hasPrograms(host: HostReader, sha256: string, dir: string): Promise<boolean> {
  const listOrigins = sh`
for record in $(cd ${dir} && grep -l ${` ${sha256}/`} .*.tsprov); do
  name=\${record#.}
  if read_record ${dir}/"\${name%.tsprov}"; then echo "$origin"; fi
done`;
  const origins = (await host.read(script([recordFunctions, listOrigins]))).stdout.split('\n').filter(Boolean);
  return origins[0] === `${sha256}/${origins.length}`;
}

/**
 * The programs of an artifact that are not in `dir` on the host. Where the host's records show that all of them are,
 * the artifact is not even downloaded, so an unchanged run is fast from an empty cache.
 */
export async function missingPrograms(
  host: HostReader,
  store: ArtifactStore,
  artifact: Artifact,
  dir: string,
): Promise<(ArtifactFile & WantedFile)[]> {
  if (await hasPrograms(host, await store.sha256(artifact), dir)) return [];
  const files = await store.files(artifact);
  return missingFiles(
    host,
    files.map((file) => ({ ...file, destination: posix.join(dir, file.name), mode: 0o755 })),
  );
}

/**
 * Streams a file to a temporary name beside `destination`, verifies it there, and renames it into place. With `packed`,
 * that copy travels in its stead.
 */
export async function pushFile(
  host: Host,
  file: ArtifactFile & { readonly packed?: PackedFile | undefined },
  destination: string,
  mode: number,
  emit?: ActivitySink,
  signal?: AbortSignal,
): Promise<void> {
  const stdin = progressStream({ ...file, ...file.packed }, emit);
  try {
    const pending = (): string => `the transfer of ${destination}`;
    const receive = file.packed ? sh`gzip -dc > "$unfinished"` : sh`cat > "$unfinished"`;
    const result = await host.run(installCommand(file, destination, mode, receive), { stdin, signal, pending });
    requireSuccess(result, `cannot write ${destination}`);
  } finally {
    stdin.destroy();
  }
}

/** `receive` has to make the file `$unfinished`. */
export function installCommand(file: ArtifactFile, destination: string, mode: number, receive: Command): Command {
  const dir = posix.dirname(destination);
  const unfinished = posix.join(dir, `.${posix.basename(destination)}.part`);
  const install = sh`
set -e
unfinished=${unfinished}
umask 022
[ ! -d ${destination} ] || { echo 'it is a folder' >&2; exit 1; }
mkdir -p ${dir}
discard() { rm -f "$unfinished"; }
trap discard EXIT
${EXIT_ON_SIGNALS}
discard
${receive}
sum=$(sum_of "$unfinished")
[ "\${sum%% *}" = ${file.sha256} ] || { echo ${`what arrived does not match the sum of ${file.path}`} >&2; exit 1; }
chmod ${mode.toString(8)} "$unfinished"
record_of ${destination}
# A reset puts back what was there before us.
[ -e "$record" ] || [ ! -e ${destination} ] || { rm -f "\${record%.tsprov}.original"; ln ${destination} "\${record%.tsprov}.original"; }
: >> "$record"
mv -f "$unfinished" ${destination}
if command -v restorecon > /dev/null; then restorecon ${destination}; fi
echo ${file.sha256} ${file.origin ?? '-'} "$(stamp ${destination})" > "$record"`;
  return script([recordFunctions, install]);
}

/** Sends a few at a time, so that one's login, hashing or unpacking hides behind another's transfer. */
export async function sendEach<T>(items: readonly T[], send: (item: T) => Promise<void>): Promise<void> {
  const waiting = [...items];
  const sendWhileAnyWait = async (): Promise<void> => {
    try {
      while (waiting.length > 0) await send(waiting.shift()!);
    } finally {
      waiting.length = 0;
    }
  };
  const outcomes = await Promise.allSettled(Array.from({ length: TRANSFERS_AT_ONCE }, sendWhileAnyWait));
  const failed = outcomes.find((outcome) => outcome.status === 'rejected');
  if (failed) throw failed.reason;
}

export function progressStream(file: Omit<ImageArchive, 'images'>, emit?: ActivitySink): Readable {
  const range = file.start ? { start: file.start, end: file.start + file.size - 1 } : {};
  async function* chunks(): AsyncGenerator<Buffer> {
    yield* withProgress(createReadStream(file.path, { ...range, highWaterMark: 1 << 18 }), {
      ...file,
      total: file.size,
      emit,
    });
  }
  return Readable.from(chunks(), { objectMode: false });
}

export function requireSuccess({ exitCode, stderr }: CommandResult, what: string): void {
  if (exitCode === 0) return;
  const evidence = stderr.trim().split('\n').filter(Boolean).slice(-5);
  const message = `${what}: ${evidence.at(-1) ?? `exit code ${exitCode}`}`;
  const fix = "check the host's free space and permissions, and run again";
  throw new FindingsError([finding({ code: 'transfer-failed', message, evidence, fix })]);
}
