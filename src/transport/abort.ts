import { setMaxListeners } from 'node:events';

/** Rejects with the signal's reason as soon as it aborts. `discard` gets a result that comes too late. */
export function untilAborted<T>(work: Promise<T>, signal?: AbortSignal, discard?: (late: T) => void): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      reject(signal.reason);
      work.then(discard, ignore);
    };
    if (signal.aborted) return abort();
    listen(signal, abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Gives `work` a signal that aborts with `reason()` after that time, or earlier with `parent`. */
export async function withDeadline<T>(
  { milliseconds, reason, parent }: { milliseconds: number; reason: () => Error; parent?: AbortSignal | undefined },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  parent?.throwIfAborted();
  // Not AbortSignal.any: on Node 20 it lets a timeout signal be collected before it fires.
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(reason()), milliseconds);
  const follow = (): void => controller.abort(parent?.reason);
  if (parent) listen(parent, follow);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    parent?.removeEventListener('abort', follow);
  }
}

/** One signal serves every host of a run, which Node would take for a leak. */
function listen(signal: AbortSignal, listener: () => void): void {
  setMaxListeners(Infinity, signal);
  signal.addEventListener('abort', listener, { once: true });
}

/** For errors that are reported by another route, such as the end of a stream. */
export function ignore(): undefined {
  return undefined;
}
