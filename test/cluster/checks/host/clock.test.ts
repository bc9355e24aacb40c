import assert from 'node:assert/strict';
import { clockFindings } from '../../../../src/cluster/checks/host/clock.js';

const HOUR = 3600;

/** Offsets from the controller's clock in seconds, each read over a round trip of 40 ms unless it is a pair of bounds. */
const CASES: readonly [string, (number | [number, number])[], string[]][] = [
  ['clocks that agree', [0, 0.3, -0.4], []],
  ['one that etcd complains of', [0, 3, 0], ['warning node2']],
  ['one that is minutes off', [0, 0, -300], ['error node3']],
  ['two that are off in different ways', [120, 0, -120], ['error node1', 'error node3']],
  ['two hosts, of which the controller knows the right one', [60, 0], ['error node1']],
  ['two that are wrong alike, against one and the controller', [60, 60, 0], ['error node1', 'error node2']],
  ['a slow connection', [0, [-20, 20], 0], []],
  ['a controller that is a minute off', [60, 60, 60], []],
  ['a wrong controller and a wrong host', [60, 0, 60, 60], ['error node2']],
  ['a controller whose certificates would not be valid yet', [-2 * HOUR, -2 * HOUR], ['error ']],
  ['a controller that is far behind', [2 * HOUR, 2 * HOUR], ['warning ']],
  ['a lone host that is far behind', [-48 * HOUR], ['error node1']],
];

describe('the clock check', () => {
  for (const [title, offsets, expected] of CASES) {
    it(`judges ${title}`, () => {
      const clocks = offsets.map((offset, index) => {
        const [least, most] = typeof offset === 'number' ? [offset - 0.02, offset + 0.02] : offset;
        return { name: `node${index + 1}`, least: least * 1000, most: most * 1000 };
      });
      assert.deepEqual(
        clockFindings(clocks, 'preflight').map(({ code, severity, hosts }) => `${code} ${severity} ${hosts.join()}`),
        expected.map((verdict) => `clock-skew ${verdict}`),
      );
    });
  }
});
