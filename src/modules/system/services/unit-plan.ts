import { ModuleFailure } from '../../../engine/module.js';

export type ServiceState = 'started' | 'stopped' | 'restarted' | 'reloaded';

export interface Unit {
  readonly name: string;
  readonly exists: boolean;
  /** What `systemctl show` printed. */
  readonly status: Readonly<Record<string, string>>;
  /** What `systemctl is-enabled` printed. */
  readonly fileState: string;
  readonly startsAtBoot: boolean;
}

export interface WantedUnit {
  readonly state?: ServiceState | undefined;
  readonly enabled?: boolean | undefined;
  readonly masked?: boolean | undefined;
}

export interface UnitPlan {
  /** systemctl's verbs, in the order in which they are to run. */
  readonly verbs: readonly string[];
}

/** `is-enabled` succeeds for these, although `enable` still has links to make. */
const NOT_YET_ENABLED = new Set(['enabled-runtime', 'indirect', 'alias']);

/** Reads `systemctl show`, in which only a command line in braces can span lines. */
export function parseProperties(text: string): Record<string, string> {
  const entries = text.matchAll(/^(Exec\w*)=(\{.*?\})[ \t]*$|^(\w+)=([^\n]*)/gms);
  return Object.fromEntries(Array.from(entries, (match) => [match[1] ?? match[3]!, (match[2] ?? match[4]!).trim()]));
}

function runningVerb(state: ServiceState, activeState: string): string | undefined {
  const isRunning = activeState === 'active' || activeState === 'activating';
  if (state === 'stopped') return isRunning || activeState === 'deactivating' ? 'stop' : undefined;
  if (!isRunning) return 'start';
  return { started: undefined, restarted: 'restart', reloaded: 'reload' }[state];
}

export function decideUnit({ state, enabled, masked }: WantedUnit, unit: Unit): UnitPlan {
  if (!unit.exists && (state ?? enabled) !== undefined) {
    throw new ModuleFailure(`Could not find the requested service ${unit.name}: host`);
  }
  const isEnabled = unit.startsAtBoot && !NOT_YET_ENABLED.has(unit.fileState);
  const { ActiveState: activeState } = unit.status;
  const verbs = [
    masked !== undefined && masked !== (unit.fileState === 'masked') && (masked ? 'mask' : 'unmask'),
    enabled !== undefined && enabled !== isEnabled && (enabled ? 'enable' : 'disable'),
    state !== undefined && activeState !== undefined && runningVerb(state, activeState),
  ];
  return { verbs: verbs.filter((verb) => typeof verb === 'string') };
}
