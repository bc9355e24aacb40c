import assert from 'node:assert/strict';
import fc from 'fast-check';
import { retryAfterMs } from '../../src/core/retry-after.js';

describe('a Retry-After header', () => {
  const now = Date.UTC(1994, 10, 6, 8, 49, 30);
  const cases: [string | undefined, number | undefined][] = [
    ['0', 0],
    ['120', 120_000],
    ['Sun, 06 Nov 1994 08:49:37 GMT', 7000],
    ['Sunday, 06-Nov-94 08:49:37 GMT', 7000],
    ['Sun Nov  6 08:49:37 1994', 7000],
    ['Sun, 06 Nov 1994 08:00:00 GMT', 0],
    ...[undefined, '', '-1', '1.5', 'soon'].map((header): [string | undefined, undefined] => [header, undefined]),
  ];
  for (const [header, expected] of cases)
    it(`${JSON.stringify(header)} is ${expected} ms`, () => assert.equal(retryAfterMs(header, now), expected));

  it('reads any date to come', () => {
    const readsBack = (seconds: number) =>
      retryAfterMs(new Date(now + seconds * 1000).toUTCString(), now) === seconds * 1000;
    fc.assert(fc.property(fc.nat(), readsBack), { seed: 1 });
  });
});
