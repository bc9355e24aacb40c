import { waitedMs } from '../../core/wait-clock.js';
import { untilAborted } from '../abort.js';
import { Fault } from '../errors.js';
import type { CommandOptions, CommandResult } from '../host.js';
import type { Wait, Waits } from '../waits.js';
import type { Request } from './protocol.js';
import type { Shell } from './shell.js';

/** Enough to tell how far a read has come, without decoding all of a large file. */
const DESCRIBED_BYTES = 1 << 20;

/** Runs a request that is given up once it has printed nothing for too long. */
export async function limitedRead(
  waits: Waits,
  shell: Shell,
  request: Request,
  { stdin, signal, pending: describe }: CommandOptions,
): Promise<CommandResult> {
  const { stdout, stderr } = shell.io.session;
  let movedAt = 0;
  const move = (): void => void (movedAt = waitedMs());
  // Only the program's name: its arguments may hold a user's values.
  const program = /^\s*([\w./-]+) /.exec(request.command.text)?.[1];
  const pending = (): string =>
    describe?.(shell.io.stdout.pending.toString('utf8', 0, DESCRIBED_BYTES)) ??
    `a command${program ? ` (${program} ...)` : ''}`;
  const wait: Wait = {
    pending,
    seconds: waits.patientSeconds,
    movedAt: () => movedAt,
    overdue: (seconds) =>
      new Fault(
        'host-unresponsive',
        `${pending()} gave no answer for ${seconds} s`,
        'See with "ps axf" there what it waits for, such as a dead mount or disk. On a very slow host, raise --timeout.',
      ),
  };
  for (const stream of [stdout, stderr]) stream.on('data', move);
  try {
    return await waits.during(wait, signal, (limit) => untilAborted(shell.execute(request, stdin), limit));
  } finally {
    for (const stream of [stdout, stderr]) stream.off('data', move);
  }
}
