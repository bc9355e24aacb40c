// What a reviewer has to know of a plan, from its steps' data.
import { groupBy } from '../../core/group-by.js';
import type { Effect } from '../../core/public-results.js';
import type { StepRecord } from '../../cluster/hosts/change.js';
import type { PlanEntry } from './change-log.js';

/** The gravest first. */
const KINDS: readonly Effect['kind'][] = ['removal', 'version', 'drain', 'restart', 'interruption', 'certificate'];

function effectOf({ effect, interrupts, place, sentence }: StepRecord): Effect[] {
  if (effect) return [effect];
  if (!interrupts) return [];
  return [{ kind: 'interruption', what: place?.action ?? sentence, hosts: place ? [place.host] : [] }];
}

/** Each effect once, with all its hosts. */
export function summaryOf(entries: readonly PlanEntry[], versions: readonly Effect[]): Effect[] {
  if (entries.length === 0) return [];
  const effects = [...versions, ...entries.flatMap(({ steps }) => steps.flatMap(effectOf))];
  return Array.from(groupBy(effects, ({ kind, what }) => `${kind} ${what}`).values(), (alike) => ({
    ...alike[0]!,
    hosts: [...new Set(alike.flatMap(({ hosts }) => hosts))].sort((left, right) =>
      left.localeCompare(right, 'en', { numeric: true }),
    ),
  })).sort((left, right) => KINDS.indexOf(left.kind) - KINDS.indexOf(right.kind));
}
