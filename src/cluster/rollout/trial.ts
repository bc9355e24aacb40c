import type { ServiceState } from '../hosts/units.js';

export interface Trial {
  /** These may be dying of the files they have. They need no restart, but must serve before another host is risked. */
  readonly watched: readonly string[];
  readonly canary: string;
}

/** Which host tries a service's new files first. One that has died, perhaps of them in an earlier run, has least to lose. */
export function planTrial(states: ReadonlyMap<string, ServiceState>, firstToAsk: string): Trial {
  // A service that keeps dying is running for a moment each time.
  const unstable = [...states].filter(
    ([, { enabled, phase, restarts, unverified }]) => enabled && (phase === 'dead' || restarts > 0 || unverified),
  );
  const [dead] = unstable.find(([, { phase }]) => phase !== 'running') ?? [];
  const outdated = unstable.filter(([, { stale }]) => stale);
  // The restarts that systemd counts may be long past.
  const [due] = outdated.find(([, { unverified }]) => unverified) ?? outdated[0] ?? [];
  return {
    watched: unstable.filter(([, { phase, stale }]) => phase === 'running' && !stale).map(([name]) => name),
    canary: dead ?? due ?? firstToAsk,
  };
}

export interface Symptoms {
  readonly hasUnhealthyPods: boolean;
  /** The kubelet has not reached the API since it started. */
  readonly isCutOff: boolean;
}

/**
 * Whether the control plane's step restarts a kubelet. A sound one starts the new pods as it is, and gets its own new
 * files with the other nodes, after their canary.
 */
export function needsKubeletRestart(
  { phase, stale, unverified }: ServiceState,
  { hasUnhealthyPods, isCutOff }: Symptoms,
): boolean {
  // A restart makes the kubelet forget its back-off, which would hold a crashed pod for up to five minutes.
  if (hasUnhealthyPods || phase !== 'running') return true;
  // A kubelet ends no pod, not even a static one, before it has heard from the API once.
  return stale && (unverified === true || isCutOff);
}
