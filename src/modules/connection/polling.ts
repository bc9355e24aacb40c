import { setTimeout as sleep } from 'node:timers/promises';
import { FindingsError } from '../../core/errors.js';
import type { ModuleContext } from '../../engine/module.js';
import { ignore, withDeadline } from '../../transport/abort.js';
import type { Command } from '../../transport/command.js';
import type { CommandResult } from '../../transport/host.js';

/** Timers overflow beyond this. */
const LONGEST_PAUSE_MS = 2 ** 31 - 1;
const SHORTEST_POLL_SECONDS = 0.05;

export class Stopwatch {
  private readonly start = performance.now();

  get seconds(): number {
    return (performance.now() - this.start) / 1000;
  }

  /** As modules report it. */
  get elapsed(): number {
    return Math.floor(this.seconds);
  }
}

export async function pause(seconds: number, signal: AbortSignal): Promise<void> {
  if (seconds > 0) await sleep(Math.min(seconds * 1000, LONGEST_PAUSE_MS), undefined, { signal }).catch(ignore);
  signal.throwIfAborted();
}

/** Asks until `pending` returns undefined. Returns what was still pending when the time ran out. */
export async function poll(
  { emit, signal }: ModuleContext,
  { timeout, interval }: { readonly timeout: number; readonly interval: number },
  pending: () => Promise<string | undefined>,
): Promise<string | undefined> {
  const watch = new Stopwatch();
  for (let shown: string | undefined; ;) {
    const condition = await pending();
    if (condition === undefined) return undefined;
    if (condition !== shown) emit({ type: 'waiting', pending: (shown = condition) });
    await pause(Math.min(Math.max(interval, SHORTEST_POLL_SECONDS), timeout - watch.seconds), signal);
    if (watch.seconds >= timeout) return condition;
  }
}

class NoAnswer extends Error {}

/** Reads from a host that may be down. Gives the reason instead of a result if it is. */
export async function readIfUp(
  { host, signal }: Pick<ModuleContext, 'host' | 'signal'>,
  command: Command,
  seconds: number,
): Promise<CommandResult | string> {
  const reason = (): Error => new NoAnswer(`no answer within ${seconds} s`);
  try {
    return await withDeadline({ milliseconds: seconds * 1000, reason, parent: signal }, (deadline) =>
      host.read(command, { signal: deadline }),
    );
  } catch (error) {
    if (error instanceof FindingsError || error instanceof NoAnswer) return error.message;
    throw error;
  }
}
