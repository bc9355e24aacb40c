import assert from 'node:assert/strict';
import { needsKubeletRestart, planTrial, type Symptoms } from '../../../src/cluster/rollout/trial.js';
import type { ServiceState } from '../../../src/cluster/hosts/units.js';

const DUE: ServiceState = { phase: 'running', enabled: true, restarts: 0, exitStatus: 0, stale: true };

describe('the host that tries new files first, when a volunteers', () => {
  const cases: [string, Partial<ServiceState>, string, string[]][] = [
    ['is as healthy', {}, 'a', []],
    ['has died of them', { phase: 'dead', stale: false }, 'b', []],
    ['is being started again by systemd', { phase: 'starting', restarts: 4, stale: false }, 'b', []],
    ['keeps dying of other files', { restarts: 4 }, 'b', []],
    ['runs with them for the moment', { restarts: 4, stale: false }, 'a', ['b']],
    ['has not been Ready since it got other files', { unverified: true }, 'b', []],
    ['has not been Ready since it got them', { unverified: true, stale: false }, 'a', ['b']],
    ['has never been enabled', { phase: 'dead', enabled: false }, 'a', []],
  ];
  for (const [what, state, canary, watched] of cases) {
    it(`is ${canary} if b ${what}`, () => {
      const states = new Map(Object.entries({ a: DUE, b: { ...DUE, ...state } }));
      assert.deepEqual(planTrial(states, 'a'), { canary, watched });
    });
  }

  it('is the one that has not been Ready since, before one that has once been restarted', () => {
    const states = new Map(Object.entries({ a: { ...DUE, restarts: 1 }, b: { ...DUE, unverified: true } }));
    assert.equal(planTrial(states, 'a').canary, 'b');
  });
});

describe("the control plane's step, on a host whose kubelet has new files", () => {
  const cases: [string, Partial<ServiceState>, Partial<Symptoms>, restarts: boolean][] = [
    ['is sound', {}, {}, false],
    ['has once been restarted by systemd', { restarts: 1 }, {}, false],
    ['runs with them, and has not been Ready since', { unverified: true, stale: false }, { isCutOff: true }, false],
    ['has not been Ready since it got other files', { unverified: true }, {}, true],
    ['has not reached the API since it started', {}, { isCutOff: true }, true],
    ['has died', { phase: 'dead' }, {}, true],
    ['has been stopped', { phase: 'stopped', stale: false }, {}, true],
    ['holds a crashed pod', { stale: false }, { hasUnhealthyPods: true }, true],
  ];
  const none = { hasUnhealthyPods: false, isCutOff: false };
  for (const [what, state, symptoms, restarts] of cases)
    it(`${restarts ? 'restarts' : 'leaves'} one that ${what}`, () =>
      assert.equal(needsKubeletRestart({ ...DUE, ...state }, { ...none, ...symptoms }), restarts));
});
