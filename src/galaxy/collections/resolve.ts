import { InputError } from '../../core/errors.js';
import type { SourcePosition } from '../../core/source.js';
import type { VersionRange } from './ranges.js';

const MAX_TRIES = 10_000;

/** One version of a collection. */
export interface Candidate<Self> {
  readonly name: string;
  readonly version: string;
  /** Asked for more than once. */
  needs(): Promise<readonly Need<Self>[]>;
}

export interface Need<C> {
  readonly name: string;
  readonly range: VersionRange;
  /** The candidate that has this need; none for the user's own. */
  readonly of?: C | undefined;
  /** The only candidate that will do, as it comes from a repository, a URL or a path. */
  readonly given?: C | undefined;
  readonly server?: string | undefined;
  readonly position: SourcePosition | undefined;
}

/** The candidates for all the needs of one name, best first. Later ones are fetched only if they are reached. */
export type Offer<C> = (needs: readonly Need<C>[]) => AsyncIterable<C>;

/** Chooses one version of each collection so that every need is met, going back on a choice that leads to a clash. */
export async function resolve<C extends Candidate<C>>(
  wanted: readonly Need<C>[],
  offer: Offer<C>,
  explain: (clash: readonly Need<C>[]) => Promise<InputError>,
): Promise<C[]> {
  let firstClash: readonly Need<C>[] | undefined;
  let tries = 0;
  const foreseen = new Set<string>();
  const meets = (candidate: C, { range }: Need<C>): boolean => range.admits(candidate.version);

  async function* fitting(needs: readonly Need<C>[]): AsyncGenerator<C> {
    const given = needs.find((need) => need.given)?.given;
    for await (const candidate of given ? [given] : offer(needs)) {
      if (needs.every((need) => meets(candidate, need))) yield candidate;
    }
  }

  /** Starts the requests that the likeliest answer takes, all at once. One that fails does so again in its turn. */
  function foresee(needs: readonly Need<C>[]): void {
    for (const { name } of needs) {
      if (foreseen.has(name)) continue;
      foreseen.add(name);
      void fitting(needs.filter((need) => need.name === name))
        .next()
        .then(async (best) => best.done || foresee(await best.value.needs()))
        .catch(() => {});
    }
  }

  /** Gives the choices, or the names of the collections for which another choice could help. */
  async function solve(needs: readonly Need<C>[], chosen: ReadonlyMap<string, C>): Promise<C[] | Set<string>> {
    const open = needs.filter((need) => !chosen.has(need.name));
    const name = (open.find((need) => need.given) ?? open[0])?.name;
    if (name === undefined) return [...chosen.values()];
    const own = open.filter((need) => need.name === name);
    const culprits = new Set(own.flatMap(({ of }) => of?.name ?? []));
    for await (const candidate of fitting(own)) {
      if (++tries > MAX_TRIES) {
        const message = `No set of versions was found within the limit of ${MAX_TRIES} tries`;
        throw new InputError(message, { fix: 'State narrower ranges of versions.' });
      }
      const added = await candidate.needs();
      const all = [...needs, ...added];
      const next: ReadonlyMap<string, C> = new Map(chosen).set(name, candidate);
      const unmet = added.find((need) => next.has(need.name) && !meets(next.get(need.name)!, need));
      if (unmet) firstClash ??= all.filter((need) => need.name === unmet.name);
      const outcome: C[] | Set<string> = unmet ? new Set([name, unmet.name]) : await solve(all, next);
      if (Array.isArray(outcome) || !outcome.has(name)) return outcome;
      for (const culprit of outcome) culprits.add(culprit);
    }
    firstClash ??= own;
    culprits.delete(name);
    return culprits;
  }

  foresee(wanted);
  const outcome = await solve(wanted, new Map());
  if (Array.isArray(outcome)) return outcome;
  throw await explain(firstClash!);
}
