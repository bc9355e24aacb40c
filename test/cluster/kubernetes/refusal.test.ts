import assert from 'node:assert/strict';
import { pauseBeforeRepeat, refusalOf } from '../../../src/modules/kubernetes/api/refusal.js';

describe('the pause before a refused request is sent again', () => {
  const budget = JSON.stringify({ message: 'no', details: { causes: [{ reason: 'DisruptionBudget' }] } });
  type Case = [method: string, status: number, retryAfter: string | undefined, repeats: number, pause?: number];
  const cases: Case[] = [
    ['POST', 429, '2', 0, 2000],
    ['DELETE', 429, undefined, 9, 1000],
    ['GET', 429, '1', 10],
    ['GET', 429, '3600', 0],
    ['GET', 503, '5', 4, 5000],
    ['PATCH', 504, '1', 0, 1000],
    ['GET', 500, undefined, 0, 100],
    ['PATCH', 500, undefined, 1, 400],
    ['GET', 500, undefined, 2],
    ['POST', 504, '1', 0],
    ['DELETE', 500, undefined, 0],
    ['GET', 403, '1', 0],
  ];
  for (const [method, status, retryAfter, repeats, pause] of cases)
    it(`${method} ${status}, Retry-After ${retryAfter}, after ${repeats} repeats: ${pause ?? 'never'}`, () => {
      const refusal = refusalOf({ status, headers: { 'retry-after': retryAfter }, body: 'Busy.\n' });
      assert.deepEqual([refusal.message, pauseBeforeRepeat(method, refusal, repeats)], ['Busy.', pause]);
    });

  it('leaves a disruption budget to the drain', () => {
    const refusal = refusalOf({ status: 429, headers: { 'retry-after': '10' }, body: budget });
    assert.deepEqual([refusal.message, pauseBeforeRepeat('POST', refusal, 0)], ['no', undefined]);
  });
});
