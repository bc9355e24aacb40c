import assert from 'node:assert/strict';
import { backOffMs } from '../../src/cluster/hosts/wait.js';

describe('how long a host is left alone between probes', () => {
  const rows: [string, number[], number][] = [
    ['before it has shown a pace', [5000, 5000], 0],
    ['when it answers quickly', [100, 120, 110], 100],
    ['after a starting server held one probe', [100, 100, 5000], 100],
    ['when it is always slow', [100, 2000, 3000, 2500], 8000],
    ['when it barely answers', [60_000, 60_000, 60_000], 20_000],
    ['once it has recovered', [2000, 3000, 50], 50],
  ];
  for (const [when, probesMs, expected] of rows) it(when, () => assert.equal(backOffMs(probesMs), expected));
});
