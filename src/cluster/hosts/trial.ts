import type { ServiceState } from './units.js';

export interface Trial {
  /** These may be dying of the files they have. They need no restart, but must serve before another host is risked. */
  readonly watched: readonly string[];
  readonly canary: string;
}

/** Which host tries a service's new files first. One that has died, perhaps of them in an earlier run, has least to lose. */
export function planTrial(states: ReadonlyMap<string, ServiceState>, volunteer: string): Trial {
  // A service that keeps dying is running for a moment each time.
  const shaky = [...states].filter(
    ([, { enabled, phase, restarts, unproven }]) => enabled && (phase === 'dead' || restarts > 0 || unproven),
  );
  const [dead] = shaky.find(([, { phase }]) => phase !== 'running') ?? [];
  const [due] = shaky.find(([, { stale }]) => stale) ?? [];
  return {
    watched: shaky.filter(([, { phase, stale }]) => phase === 'running' && !stale).map(([name]) => name),
    canary: dead ?? due ?? volunteer,
  };
}
