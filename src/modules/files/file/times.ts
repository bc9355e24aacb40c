import { sh, type Command } from '../../../transport/command.js';
import { strptime } from '../../../values/time/strptime.js';
import { operand } from '../../support/host-path.js';
import type { FileEntry } from '../../support/read-path.js';
import type { FileRequest } from './request.js';

/** The `touch` commands that give an entry the times asked for. */
export function timeCommands({ path, status }: FileEntry, request: FileRequest): Command[] {
  const fallback = request.state === 'touch' ? 'now' : 'preserve';
  const times = [
    ['-m', request.modification_time ?? fallback, request.modification_time_format, status?.modifiedLocally],
    ['-a', request.access_time ?? fallback, request.access_time_format, status?.accessedLocally],
  ] as const;
  // Only setting both to the present is allowed to someone who may write the file but does not own it.
  if (times.every(([, wanted]) => wanted === 'now')) return [sh`touch -c ${operand(path)} || exit`];
  return times.flatMap(([option, wanted, format, current]) => {
    if (wanted === 'preserve') return [];
    const time = wanted === 'now' ? undefined : strptime(wanted, format).isoFormat(' ', 'seconds');
    if (time && time === current) return [];
    // Every touch reads `-t` in the host's time zone; uutils reads `-d` as UTC.
    const stamp = time ? ['-t', time.replace(/\D/g, '').replace(/\d\d$/, '.$&')] : [];
    return sh`touch -c ${option} ${stamp} ${operand(path)} || exit`;
  });
}
