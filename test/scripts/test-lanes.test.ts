import assert from 'node:assert/strict';
import { setImmediate as tick } from 'node:timers/promises';
import { laneOf, runInLanes, shardOf } from '../../scripts/test-lanes.js';
import { requireKubernetesLane } from '../support/lab.js';

describe('the lanes of a test run', () => {
  for (const [file, text, lane] of [
    ['integration/a.test.ts', "useLab({ kind: 'node' })", 'kubernetes'],
    ['integration/a.slow.test.ts', "useLab({ kind: 'node' })", 'kubernetes'],
    ['integration/a.test.ts', 'before(() => requireKubernetesLane())', 'kubernetes'],
    ['integration/a.test.ts', "useLab({ kind: 'systemd' })", 'light'],
    ['integration/a.slow.test.ts', "useLab({ kind: 'systemd' })", 'waiting'],
    ['lab/a.test.ts', "labShape({ kind: 'node' })", 'waiting'],
  ]) {
    it(`put ${file} with ${text} in the ${lane} lane`, () =>
      assert.equal(
        laneOf([`test/${file}`], () => text),
        lane,
      ));
  }

  it('refuse Kubernetes nodes in another lane', () => {
    requireKubernetesLane('kubernetes');
    for (const lane of ['light', 'waiting']) assert.throws(() => requireKubernetesLane(lane), /write kind: 'node'/);
  });

  it('run side by side, each with one suite at a time', async () => {
    const running = new Map<string, () => void>();
    const suites = [
      { name: 'a', lane: 'kubernetes' },
      { name: 'b', lane: 'kubernetes' },
      { name: 'c', lane: 'light' },
      { name: 'd', lane: 'light' },
    ] as const;
    const results = runInLanes(suites, ({ name }) => new Promise((resolve) => running.set(name, () => resolve(name))));
    const seen: string[] = [];
    for (const name of ['c', 'd', 'a', 'b']) {
      await tick();
      seen.push([...running.keys()].join(''));
      running.get(name)!();
      running.delete(name);
    }
    assert.deepEqual(seen, ['ac', 'ad', 'a', 'b']);
    assert.deepEqual(await results, ['a', 'b', 'c', 'd']);
  });

  it('are dealt out to several machines, each suite once and each lane evenly', () => {
    const suites = 'kLkLkLkL'
      .split('')
      .map((letter, at) => ({ at, lane: letter === 'k' ? 'kubernetes' : 'light' }) as const);
    const dealt = (count: number) =>
      Array.from({ length: count }, (_, index) =>
        shardOf(suites, index + 1, count)
          .map(({ at }) => at)
          .join(''),
      );
    assert.deepEqual(dealt(1), ['01234567']);
    assert.deepEqual(dealt(2), ['0145', '2367']);
    assert.deepEqual(dealt(3), ['056', '127', '34']);
  });
});
