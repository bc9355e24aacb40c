// Templates are synchronous, and the engine evaluates some early or more than once. This keeps that from showing.
// The state is global because it is only in force during one synchronous call.

/** Slow work whose result the next pass will find ready. */
export type SlowWork = (signal: AbortSignal) => Promise<void>;

/** Ends a pass. No template catches it. */
class Suspension extends Error {
  constructor(readonly work: SlowWork | undefined) {
    super('the evaluation cannot go on now');
  }
}

interface Pass {
  /** What the passes so far have got, in order, by the call's key. */
  readonly results: Map<string, unknown[]>;
  readonly used: Map<string, number>;
  /** The slow result that the pass before has waited for, until this one has used it. */
  awaited: string | undefined;
  hasVaried: boolean;
  isRepeatable: boolean;
}

let pass: Pass | undefined;
let isGuessing = false;
let effects = 0;

/** How often templates have run something that may have changed the world outside. */
export function sideEffectCount(): number {
  return effects;
}

/** Gives every pass of one evaluation the result of the first. */
export function remembered<Result>(key: string, call: () => Result): Result {
  if (!pass) return call();
  const { results, used } = pass;
  const [known, index] = [results.get(key) ?? [], used.get(key) ?? 0];
  if (index === known.length) results.set(key, known).get(key)!.push(call());
  used.set(key, index + 1);
  return known[index] as Result;
}

/** Something has given a value that the next pass may not get again. */
export function noteVariation(): void {
  if (pass) pass.hasVaried = true;
}

/** Runs what must not run early or twice. Without a `key` that tells the call from others, no pass can follow. */
export function sideEffect<Result>(call: () => Result, key?: string): Result {
  if (isGuessing) throw new Suspension(undefined);
  const counted = (): Result => {
    effects++;
    return call();
  };
  const current = pass;
  if (!current) return counted();
  const staysRepeatable = current.isRepeatable && key !== undefined && !current.hasVaried;
  // It stays so while the call runs, and if it throws.
  current.isRepeatable = false;
  const result = key === undefined ? counted() : remembered(key, counted);
  current.isRepeatable = staysRepeatable;
  return result;
}

/** Call before a slow result is used. If it needs `work` and the evaluation can wait for that, this does not return. */
export function awaitSlowResult(key: string, work: SlowWork | undefined): void {
  if (pass?.awaited === key) pass.awaited = undefined;
  if (!work) return;
  if (isGuessing) throw new Suspension(undefined);
  // A pass that asks for something else than the one before would never end.
  if (!pass?.isRepeatable || pass.awaited !== undefined) return;
  pass.awaited = key;
  throw new Suspension(work);
}

/** Evaluates, and lets other hosts go on during slow work, after which it starts over. */
export async function withoutStalling<Result>(evaluate: () => Result, signal: AbortSignal): Promise<Result> {
  const results = new Map<string, unknown[]>();
  for (let awaited: string | undefined; ;) {
    const current: Pass = { results, used: new Map(), awaited, hasVaried: false, isRepeatable: true };
    let work: SlowWork;
    try {
      pass = current;
      return evaluate();
    } catch (error) {
      if (!(error instanceof Suspension && error.work)) throw error;
      ({ work } = error);
    } finally {
      pass = undefined;
    }
    await work(signal);
    ({ awaited } = current);
  }
}

/** Evaluates ahead of time. Undefined if that fails, or would need a side effect or slow work. */
export function guess<Result>(evaluate: () => Result): Result | undefined {
  isGuessing = true;
  try {
    return evaluate();
  } catch {
    // The evaluation that counts reports it.
    return undefined;
  } finally {
    isGuessing = false;
  }
}
