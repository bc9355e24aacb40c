import type { Readable } from 'node:stream';
import { sh, type Command } from '../../transport/command.js';
import type { StreamedContent } from './write-file.js';

/** Sets `$scratch` to a private folder that goes when the script ends: in `preferred` if that is writable. */
export function scratchFolder(preferred: Command = sh`''`): Command {
  return sh`parent=${preferred}; [ -O "$parent" ] && [ -w "$parent" ] || parent=\${TMPDIR:-/tmp}
scratch=$(mktemp -d "$parent/.tsprov-XXXXXX") || exit
trap 'chmod -R u+rwx "$scratch"; rm -rf "$scratch"' EXIT; trap 'exit 1' HUP INT TERM`;
}

export function sizeOf(content: Buffer | StreamedContent): number {
  return Buffer.isBuffer(content) ? content.length : content.size;
}

export function stdinOf(content: Buffer | StreamedContent): Buffer | Readable {
  return Buffer.isBuffer(content) ? content : content.open();
}

/** Saves the script's input, and exits unless all of it came: a lost connection looks like its end. */
export function receiveFile(file: Command, content: Buffer | StreamedContent): Command {
  return sh`cat >${file} && [ "$(stat -c %s ${file})" = ${sizeOf(content)} ] ||
{ echo 'the content arrived incomplete' >&2; exit 1; }`;
}
