import type { Play, Playbook } from '../playbook/tree.js';
import { pyStr } from '../values/text.js';
import { allEnded } from './all-ended.js';
import { runPlay } from './play/run-play.js';
import type { Execution } from './state.js';
import type { HostStore } from './variables/host-store.js';

interface Overlapping {
  readonly play: Play;
  readonly store: HostStore;
  /** The plays that it needs, directly or not. */
  readonly ancestors: ReadonlySet<Overlapping>;
  readonly ended: Promise<void>;
}

/** Runs the plays in order; those with `tsprov_needs` start as soon as they may. Tells whether all could be run. */
export async function runPlaybook(execution: Execution, store: HostStore, { plays }: Playbook): Promise<boolean> {
  let overlapping: Overlapping[] = [];
  const awaitOverlapping = async (): Promise<void> => {
    await allEnded(overlapping.map(({ ended }) => ended));
    for (const finished of overlapping) store.absorb(finished.store);
    overlapping = [];
  };
  for (const play of plays) {
    if (play.needs !== undefined) {
      overlapping.push(startWhenReady(execution, store, play, overlapping));
      continue;
    }
    await awaitOverlapping();
    if (execution.isHalted || !(await runPlay(execution, store, play))) return false;
  }
  await awaitOverlapping();
  return !execution.isHalted;
}

function startWhenReady(
  execution: Execution,
  trunk: HostStore,
  play: Play,
  earlier: readonly Overlapping[],
): Overlapping {
  const needed = earlier.filter((other) => play.needs!.includes(pyStr(other.play.name)));
  const ancestors = new Set(needed.flatMap((other) => [...other.ancestors, other]));
  const visible = earlier.filter((other) => ancestors.has(other));
  const store = trunk.branch();
  const start = async (): Promise<void> => {
    await Promise.allSettled(needed.map(({ ended }) => ended));
    if (execution.isHalted) return;
    for (const other of visible) store.absorb(other.store);
    let mayGoOn = false;
    try {
      mayGoOn = await runPlay(execution, store, play);
    } finally {
      if (!mayGoOn) execution.isHalted = true;
    }
  };
  return { play, store, ancestors, ended: start() };
}
