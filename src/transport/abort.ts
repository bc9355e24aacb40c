import { waitedMs, whenDue } from '../core/wait-clock.js';

/** Rejects with the signal's reason as soon as it aborts. `discard` gets a result that comes too late. */
export function untilAborted<T>(work: Promise<T>, signal?: AbortSignal, discard?: (late: T) => void): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      reject(signal.reason);
      work.then(discard, ignore);
    };
    if (signal.aborted) return abort();
    const leave = listen(signal, abort);
    work.then(resolve, reject);
    work.then(leave, leave);
  });
}

/** Gives `work` a signal that aborts with `reason()` after that time, or earlier with `parent`. */
export function withDeadline<T>(
  { milliseconds, reason, parent }: { milliseconds: number; reason: () => Error; parent?: AbortSignal | undefined },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const dueAt = waitedMs() + milliseconds;
  return withAlarm(
    (fail) =>
      whenDue(
        () => dueAt,
        () => fail(reason()),
      ),
    parent,
    work,
  );
}

/** Gives `work` a signal that the alarm or `parent` aborts. `setAlarm` returns the function that clears it. */
export async function withAlarm<T>(
  setAlarm: (fail: (reason: Error) => void) => () => void,
  parent: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  parent?.throwIfAborted();
  // Not AbortSignal.any: on Node 20 it lets a timeout signal be collected before it fires.
  const controller = new AbortController();
  const clear = setAlarm((reason) => controller.abort(reason));
  const follow = (): void => controller.abort(parent?.reason);
  const leave = parent && listen(parent, follow);
  try {
    return await work(controller.signal);
  } finally {
    clear();
    leave?.();
  }
}

const listenersOf = new WeakMap<AbortSignal, Set<() => void>>();

function tellListeners(this: AbortSignal): void {
  for (const listener of listenersOf.get(this)!) listener();
}

/**
 * One signal serves every host of a run, and Node walks all of a signal's listeners to add or remove one. So Node
 * gets a single listener. Returns the function that stops listening.
 */
function listen(signal: AbortSignal, listener: () => void): () => void {
  const listeners = listenersOf.get(signal) ?? new Set();
  if (listeners.size === 0) {
    listenersOf.set(signal, listeners);
    signal.addEventListener('abort', tellListeners);
  }
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    // Node never collects a combined signal that has a listener.
    if (listeners.size === 0) signal.removeEventListener('abort', tellListeners);
  };
}

/** For errors that are reported by another route, such as the end of a stream. */
export function ignore(): undefined {
  return undefined;
}
