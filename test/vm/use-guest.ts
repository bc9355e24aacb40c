import { inspect } from 'node:util';
import type { Variables } from '../../src/lab/group-variables.js';
import { firstBuildTimeoutMs } from '../support/lab.js';
import { Guest, type Machine } from './guest.js';

/** A guest for the suite that calls this. A test that fails leaves the guest's logs behind. */
export function useGuest(variables: Variables, machine?: Machine): () => Guest {
  let guest: Guest | undefined;
  before('start the guest', async function () {
    this.timeout(firstBuildTimeoutMs);
    guest = await Guest.start(variables, machine);
  });
  afterEach('keep the evidence of a failure', async function () {
    const test = this.currentTest;
    if (test?.isFailed()) await guest?.keepEvidence(`${test.fullTitle()}\n${inspect(test.err)}`);
  });
  after('end the guest', () => guest?.down());
  return () => guest!;
}
