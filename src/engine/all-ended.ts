import { InputError } from '../core/errors.js';

/** Like Promise.all, but nothing is still running when it throws. It throws one error, an InputError last. */
export async function allEnded<T>(steps: readonly Promise<T>[]): Promise<T[]> {
  const outcomes = await Promise.allSettled(steps);
  const errors = outcomes.flatMap((outcome): unknown[] => (outcome.status === 'rejected' ? [outcome.reason] : []));
  if (errors.length > 0) throw errors.find((error) => !(error instanceof InputError)) ?? errors[0];
  return Promise.all(steps);
}
