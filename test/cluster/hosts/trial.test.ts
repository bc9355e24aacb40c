import assert from 'node:assert/strict';
import { planTrial } from '../../../src/cluster/hosts/trial.js';
import type { ServiceState } from '../../../src/cluster/hosts/units.js';

const DUE: ServiceState = { phase: 'running', enabled: true, restarts: 0, exitStatus: 0, stale: true };

describe('the host that tries new files first, when a volunteers', () => {
  const cases: [string, Partial<ServiceState>, string, string[]][] = [
    ['is as healthy', {}, 'a', []],
    ['has died of them', { phase: 'dead', stale: false }, 'b', []],
    ['is being started again by systemd', { phase: 'starting', restarts: 4, stale: false }, 'b', []],
    ['keeps dying of other files', { restarts: 4 }, 'b', []],
    ['runs with them for the moment', { restarts: 4, stale: false }, 'a', ['b']],
    ['has not been Ready since it got other files', { unproven: true }, 'b', []],
    ['has not been Ready since it got them', { unproven: true, stale: false }, 'a', ['b']],
    ['has never been enabled', { phase: 'dead', enabled: false }, 'a', []],
  ];
  for (const [what, state, canary, watched] of cases) {
    it(`is ${canary} if b ${what}`, () => {
      const states = new Map(Object.entries({ a: DUE, b: { ...DUE, ...state } }));
      assert.deepEqual(planTrial(states, 'a'), { canary, watched });
    });
  }
});
