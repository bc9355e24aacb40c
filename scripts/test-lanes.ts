// Sorts suites into lanes. The lanes run side by side, and each runs one suite at a time.
import { isSlow } from './test-selection.js';

/** `waiting` is for what often sits out the product's time limits, which costs no processor time. */
export type Lane = 'kubernetes' | 'light' | 'waiting';

/** `requireKubernetesLane` fails a suite that starts `node` hosts and is missed here. */
const STARTS_NODES = /\bkind: 'node'|\brequireKubernetesLane\b/;

export function laneOf(files: readonly string[], read: (file: string) => string): Lane {
  const withHosts = files.filter((file) => file.startsWith('test/integration/'));
  if (withHosts.some((file) => STARTS_NODES.test(read(file)))) return 'kubernetes';
  return withHosts.every(isSlow) ? 'waiting' : 'light';
}

/** Deals the suites out to `count` machines, lane by lane, and gives those of one. Machines are numbered from 1. */
export function shardOf<Suite extends { readonly lane?: Lane }>(
  suites: readonly Suite[],
  number: number,
  count: number,
): Suite[] {
  const byLane = suites.toSorted((one, other) => String(one.lane).localeCompare(String(other.lane)));
  return suites.filter((suite) => byLane.indexOf(suite) % count === number - 1);
}

/** The suites of a lane start in the order given. */
export function runInLanes<Suite extends { readonly lane?: Lane }, Result>(
  suites: readonly Suite[],
  run: (suite: Suite) => Promise<Result>,
): Promise<Result[]> {
  const latest = new Map<Lane | undefined, Promise<unknown>>();
  return Promise.all(
    suites.map((suite) => {
      const result = Promise.resolve(latest.get(suite.lane)).then(() => run(suite));
      latest.set(suite.lane, result);
      return result;
    }),
  );
}
