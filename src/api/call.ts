import { InputError } from '../core/errors.js';
import { nearestName } from '../core/nearest.js';
import { failureFindings } from '../operations/failure-findings.js';
import { EventStream } from '../operations/event-stream.js';
import type { RunOptions } from '../operations/open-run.js';
import type { Observation, Result } from './types.js';

/** Options without the spellings of "unset". */
export type Given<Options> = { readonly [Name in keyof Options]: Exclude<Options[Name], null | ''> };

export type OptionType = 'string' | 'boolean' | 'number' | 'function' | 'object' | 'array' | 'AbortSignal';
/** What each option may be, for callers whose types are not checked. */
export type OptionTypes<Options> = Readonly<Record<keyof Options, readonly OptionType[]>>;

export interface CallContext extends Pick<RunOptions, 'secrets'> {
  readonly emit: NonNullable<RunOptions['emit']>;
  readonly signal: AbortSignal;
}

function typeOf(value: unknown): string {
  if (value instanceof AbortSignal) return 'AbortSignal';
  return Array.isArray(value) ? 'array' : typeof value;
}

/** A mistyped `checkMode` must not make a real run, so what is unknown is refused. */
function givenOptions<Options extends object>(options: Options, types: OptionTypes<Options>): Given<Options> {
  const given = Object.entries(options).filter(([, value]) => value !== undefined && value !== null && value !== '');
  for (const [name, value] of given) {
    if (!Object.hasOwn(types, name)) {
      const known = Object.keys(types);
      const nearest = nearestName(name, known);
      const fix = nearest ? `Did you mean ${nearest}?` : `Use only ${known.join(', ')}.`;
      throw new InputError(`there is no option ${name}`, { fix });
    }
    const [type, wanted] = [typeOf(value), types[name as keyof Options]];
    if (wanted.includes(type as OptionType)) continue;
    throw new InputError(`the option ${name} has the type ${type}`, {
      fix: `Give it the type ${wanted.join(' or ')}.`,
    });
  }
  return Object.fromEntries(given) as Given<Options>;
}

/**
 * One call of the API: its options, its events and its signal. Whatever goes wrong becomes findings beside
 * `nothing`; only an error of `onEvent` rejects.
 */
export async function call<Options extends Observation, Details>(
  options: Options,
  types: OptionTypes<Options>,
  nothing: Details,
  work: (given: Given<Options>, context: CallContext) => Promise<Result & Details>,
): Promise<Result & Details> {
  // A signal of our own: the caller's keeps its listener limit, and may have any reason.
  const controller = new AbortController();
  const stop = (): void => controller.abort();
  const listenerErrors: unknown[] = [];
  let given: Given<Observation> = {};
  const stream = new EventStream((event) => {
    try {
      if (listenerErrors.length === 0) given.onEvent?.(event);
    } catch (error) {
      listenerErrors.push(error);
      stop();
    }
  });
  let result: Result & Details;
  try {
    given = givenOptions(options, types) as Given<Observation>;
    given.signal?.addEventListener('abort', stop);
    if (given.signal?.aborted) stop();
    const { signal } = controller;
    signal.throwIfAborted();
    const emit = given.onEvent ? stream.emit : () => {};
    result = await work(given as Given<Options>, { emit, signal, secrets: stream.secrets });
  } catch (error) {
    result = { ok: false, findings: failureFindings(error, controller.signal), ...nothing };
  }
  given.signal?.removeEventListener('abort', stop);
  const findings = stream.end(result);
  if (listenerErrors.length > 0) throw listenerErrors[0];
  return { ...result, findings };
}
