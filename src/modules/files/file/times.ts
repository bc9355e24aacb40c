import { sh, type Command } from '../../../transport/command.js';
import { strptime } from '../../../values/time/strptime.js';
import { operand } from '../../support/host-path.js';
import type { FileEntry } from '../../support/read-path.js';
import type { FileRequest } from './request.js';

export interface TimeChange {
  readonly command: Command;
  /** For a time that was stated, as the host's clock shows it. */
  readonly shown?: Readonly<Record<'name' | 'before' | 'after', string>> | undefined;
}

/** The `touch` commands that give an entry the times asked for. */
export function timeChanges({ path, status }: FileEntry, request: FileRequest): TimeChange[] {
  const fallback = request.state === 'touch' ? 'now' : 'preserve';
  const times = [
    ['m', request.modification_time ?? fallback, request.modification_time_format, status?.modifiedLocally],
    ['a', request.access_time ?? fallback, request.access_time_format, status?.accessedLocally],
  ] as const;
  // Only setting both to the present is allowed to someone who may write the file but does not own it.
  if (times.every(([, wanted]) => wanted === 'now')) return [{ command: sh`touch -c ${operand(path)} || exit` }];
  return times.flatMap(([kind, wanted, format, before]) => {
    if (wanted === 'preserve') return [];
    const after = wanted === 'now' ? undefined : strptime(wanted, format).isoFormat(' ', 'seconds');
    if (after && after === before) return [];
    // Every touch reads `-t` in the host's time zone; uutils reads `-d` as UTC.
    const stamp = after ? ['-t', after.replace(/\D/g, '').replace(/\d\d$/, '.$&')] : [];
    const shown = before && after ? { name: `${kind}time`, before, after } : undefined;
    return { command: sh`touch -c ${`-${kind}`} ${stamp} ${operand(path)} || exit`, shown };
  });
}
