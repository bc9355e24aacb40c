import { constants } from 'node:os';
import type { ActivityEvent } from '../../src/core/events.js';

const pending = new Set<() => Promise<unknown>>();

const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

function exitAfterCleanUp(signal: NodeJS.Signals): void {
  const cleanUps = [...pending].map((cleanUp) => cleanUp());
  void Promise.allSettled(cleanUps).then(() => process.exit(128 + constants.signals[signal]));
}

/** Returns `cleanUp`, made to run once: when it is called, or before a signal ends the process. */
export function cleanUpOnSignal(cleanUp: () => Promise<unknown>): () => Promise<unknown> {
  let running: Promise<unknown> | undefined;
  const once = () =>
    (running ??= cleanUp().finally(() => {
      pending.delete(once);
      if (pending.size === 0) for (const signal of signals) process.off(signal, exitAfterCleanUp);
    }));
  if (pending.size === 0) for (const signal of signals) process.on(signal, exitAfterCleanUp);
  pending.add(once);
  return once;
}

/** Explains the minutes that a first build takes. */
export function printActivity(event: ActivityEvent): void {
  if (event.type === 'notice' || event.type === 'warning') console.error(`    ${event.message}`);
}
