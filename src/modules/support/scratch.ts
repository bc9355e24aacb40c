import type { Readable } from 'node:stream';
import { EXIT_ON_SIGNALS, script, sh, type Command } from '../../transport/command.js';
import type { StreamedContent } from './write-file.js';

export interface ScratchNeeds {
  /** Tries the home folder first, which is on a disk where the temporary folder may be in memory. */
  readonly preferHome?: boolean;
  /** The name of a file to make in the folder, empty and known to be executable there. */
  readonly program?: string | undefined;
  /** The start of the folder's name. */
  readonly prefix?: string;
  /** A folder to try before all others. */
  readonly within?: string | undefined;
}

/** Removes `$scratch` when the script ends. */
export const DISCARD_SCRATCH = sh`trap 'chmod -R u+rwx "$scratch"; rm -rf "$scratch"' EXIT; ${EXIT_ON_SIGNALS}`;

/** Sets `$scratch` to a private folder, in the first place that serves. */
export function makeScratch({ preferHome, program, prefix = '.tsprov', within }: ScratchNeeds = {}): Command {
  const places = sh`${within ?? []} ${preferHome ? sh`"$home"` : []} "\${TMPDIR-}" /tmp /var/tmp ${preferHome ? [] : sh`"$home"`}`;
  const file = sh`"$scratch"/${program ?? ''}`;
  // Only running a file tells on every shell whether a noexec mount or a policy forbids it.
  const serves = program === undefined ? sh`true` : sh`true >${file} && chmod 700 ${file} && ${file}`;
  const problem = `No folder can be written${program === undefined ? '' : ' that lets programs run'}`;
  const complaint = `${problem}: tried the home folder, TMPDIR, /tmp and /var/tmp. Name one as TMPDIR in the task's environment.`;
  return sh`scratch= home=; [ ! -O "\${HOME-}" ] || home=$HOME
for parent in ${places}; do
  [ -n "$parent" ] && scratch=$(mktemp -d "$parent"/${prefix}-XXXXXX) || continue
  { ${serves}; } </dev/null && break
  rm -rf "$scratch"; scratch=
done 2>/dev/null
[ -n "$scratch" ] || { echo ${complaint} >&2; exit 1; }`;
}

/** Sets `$scratch` to a private folder that goes when the script ends. */
export function scratchFolder(needs?: ScratchNeeds): Command {
  return script([makeScratch(needs), DISCARD_SCRATCH]);
}

export function sizeOf(content: Buffer | StreamedContent): number {
  return Buffer.isBuffer(content) ? content.length : content.size;
}

export function stdinOf(content: Buffer | StreamedContent): Buffer | Readable {
  return Buffer.isBuffer(content) ? content : content.open();
}

/** Saves the script's input, and exits unless all of it came: a lost connection looks like its end. */
export function receiveFile(file: Command, content: Buffer | StreamedContent): Command {
  return sh`cat >${file} && [ $(wc -c <${file}) -eq ${sizeOf(content)} ] ||
{ echo 'the content arrived incomplete' >&2; exit 1; }`;
}
