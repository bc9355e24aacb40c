import { Readable } from 'node:stream';
import { waitedMs, whenDue } from '../../core/wait-clock.js';
import { ignore, untilAborted } from '../abort.js';
import { Fault } from '../errors.js';
import type { CommandOptions, CommandResult } from '../host.js';
import type { Wait, Waits } from '../waits.js';
import type { Request } from './protocol.js';
import { isStreamed, type Shell } from './shell.js';

/** Enough to tell how far a read has come, without decoding all of a large file. */
const DESCRIBED_BYTES = 1 << 20;
/** In reads' limits. A write may wait for systemd or for a disk, and costs more to cut. */
const WRITE_PATIENCE = 2.5;
/** Some MiB may be on their way after the last were sent, and containerd unpacks an image after that. */
const UPLOAD_PATIENCE = 7.5;
const LOOKS_PER_LIMIT = 5;

export interface Limit {
  readonly waits: Waits;
  /** For a write: a text that changes while the command's processes do any work. */
  readonly readActivity?: (() => Promise<string | undefined>) | undefined;
}

export function standstill(message: string): Fault {
  const fix =
    'See with "ps axf" there what it waits for, such as a dead mount or disk. On a very slow host, raise --timeout.';
  return new Fault('host-unresponsive', message, fix);
}

/** Runs a request that is shown when it lasts, and given up when it has stood still for too long. */
export async function executeLimited(
  { waits, readActivity }: Limit,
  shell: Shell,
  request: Request,
  { stdin, signal, pending: describe }: CommandOptions,
): Promise<CommandResult> {
  const { stdout, stderr } = shell.io.session;
  const isUpload = isStreamed(stdin);
  const seconds = Math.round(waits.patientSeconds * (isUpload ? UPLOAD_PATIENCE : readActivity ? WRITE_PATIENCE : 1));
  let movedAt = waitedMs();
  const move = (): void => void (movedAt = waitedMs());
  // Only the program's name: its arguments may hold a user's values.
  const program = /^\s*([\w./-]+) /.exec(request.command.text)?.[1];
  const pending = (): string =>
    describe?.(shell.io.stdout.pending.toString('utf8', 0, DESCRIBED_BYTES)) ??
    `a command${program ? ` (${program} ...)` : ''}`;
  const wait: Wait = {
    pending,
    seconds,
    movedAt: () => movedAt,
    kind: isUpload ? 'upload' : readActivity && 'work',
    overdue: () => standstill(`${pending()} ${readActivity ? 'made no progress' : 'gave no answer'} for ${seconds} s`),
  };
  for (const stream of [stdout, stderr]) stream.on('data', move);
  // A source is held back and let go on as the host takes its bytes.
  if (stdin instanceof Readable) stdin.on('resume', move);
  const stopLooking = readActivity && onChange(readActivity, (1000 * seconds) / LOOKS_PER_LIMIT, move);
  try {
    return await waits.during(wait, signal, (limit) => untilAborted(shell.execute(request, stdin), limit));
  } finally {
    stopLooking?.();
    for (const stream of [stdout, stderr]) stream.off('data', move);
  }
}

/** Reads now and then, the first time after one pause, so that a quick command costs nothing. Returns what stops it. */
function onChange(read: () => Promise<string | undefined>, pauseMs: number, changed: () => void): () => void {
  let last: string | undefined;
  let cancel: (() => void) | undefined;
  const look = async (): Promise<void> => {
    const now = await read().catch(ignore);
    if (last !== undefined && now !== undefined && now !== last) changed();
    last = now ?? last;
    if (cancel) pause();
  };
  const pause = (): void => {
    const dueAt = waitedMs() + pauseMs;
    cancel = whenDue(
      () => dueAt,
      () => void look(),
    );
  };
  pause();
  return () => {
    cancel?.();
    cancel = undefined;
  };
}
