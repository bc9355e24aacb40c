/**
 * Milliseconds that this process has had nothing to do. Deadlines run on this clock: while the controller is busy,
 * it neither asks nor listens, so that time says nothing of a host.
 */
export function waitedMs(): number {
  return performance.nodeTiming.idleTime;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Acts once `waitedMs` has reached `dueAt`, which may move later meanwhile. Returns the function that cancels. */
export function whenDue(dueAt: () => number, action: () => void, { holdsProcess = true } = {}): () => void {
  let timer: NodeJS.Timeout;
  const arm = (): void => {
    const check = (): void => (waitedMs() >= dueAt() ? action() : arm());
    timer = setTimeout(check, Math.min(Math.ceil(Math.max(0, dueAt() - waitedMs())), LONGEST_TIMER_MS));
    if (!holdsProcess) timer.unref();
  };
  arm();
  return () => clearTimeout(timer);
}

/** `AbortSignal.timeout` on this clock. Unlike that one, it is never collected before it fires. */
export function timeoutSignal(milliseconds: number): AbortSignal {
  const [controller, dueAt] = [new AbortController(), waitedMs() + milliseconds];
  const expire = (): void =>
    controller.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
  whenDue(() => dueAt, expire, { holdsProcess: false });
  return controller.signal;
}
