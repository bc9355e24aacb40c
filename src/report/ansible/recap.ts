import type { HostCounts } from '../../engine/events.js';
import type { Colour, Screen } from './screen.js';

const COLUMNS: readonly (readonly [keyof HostCounts, Colour])[] = [
  ['ok', 'ok'],
  ['changed', 'changed'],
  ['unreachable', 'unreachable'],
  ['failed', 'failed'],
  ['skipped', 'skipped'],
  ['rescued', 'ok'],
  ['ignored', 'warning'],
];

function hostColour({ failed, unreachable, changed }: HostCounts): Colour {
  if (failed > 0 || unreachable > 0) return 'failed';
  return changed > 0 ? 'changed' : 'ok';
}

export function showRecap(screen: Screen, countsByHost: ReadonlyMap<string, HostCounts>): void {
  screen.banner('PLAY RECAP');
  for (const host of [...countsByHost.keys()].sort()) {
    const counts = countsByHost.get(host)!;
    const cells = COLUMNS.map(([name, colour]) =>
      screen.paint(`${name}=${String(counts[name]).padEnd(4)}`, counts[name] > 0 ? colour : undefined),
    );
    screen.line(`${screen.paint(host.padEnd(26), hostColour(counts))} : ${cells.join(' ')}`);
  }
  screen.line('');
}
