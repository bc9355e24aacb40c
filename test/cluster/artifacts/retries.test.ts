import assert from 'node:assert/strict';
import { DownloadError, pauseAfter } from '../../../src/core/http/download.js';

describe('the pauses between the tries at a download', () => {
  const cases: [status: number, retryAfter: string | undefined, seconds: number[]][] = [
    [429, undefined, [1, 2, 4, 8, 16, 32]],
    [429, 'soon', [1, 2, 4, 8, 16, 32]],
    [429, '60', [60, 60, 60, 60, 60, 60]],
    [429, '3600', []],
    [503, '5', [5, 5, 5, 5, 5, 5]],
    [503, undefined, [0.25, 0.5]],
    [403, '30', [30, 30, 30, 30, 30, 30]],
    [403, undefined, []],
    [404, '5', []],
  ];
  for (const [status, retryAfter, seconds] of cases)
    it(`after ${status} with Retry-After ${retryAfter}: ${seconds.join(', ') || 'none'}`, () => {
      const failure = DownloadError.ofAnswer({ status, header: () => retryAfter });
      const pauses = Array.from({ length: 20 }, (_, earlier) => pauseAfter(failure, earlier) ?? []).flat();
      assert.deepEqual(
        pauses.map((pause) => pause / 1000),
        seconds,
      );
    });
});
