import assert from 'node:assert/strict';
import { livenessOf, type Signs } from '../../../src/cluster/components/etcd/liveness.js';

const [OPEN, SILENT] = [{ kind: 'passed' }, { kind: 'dropped' }] as const;
const REFUSED = { kind: 'failed', error: 'Connection refused' } as const;
const CLOSED: Signs = { host: 'a', peer: REFUSED, client: REFUSED, ssh: OPEN, isReset: true };

describe('whether a member without a login runs', () => {
  const cases: [string, Partial<Signs>[], string][] = [
    ['its ports are closed', [{}], 'stopped'],
    ['they are closed, and SSH is kept from its peers', [{ ssh: SILENT }], 'stopped'],
    ['it takes connections', [{ peer: OPEN }], 'alive'],
    ['only clients get through', [{ client: OPEN }], 'alive'],
    ['it refuses, but calls', [{ isCalling: true }], 'alive'],
    ['it does not answer', [{ peer: SILENT, client: SILENT }], 'unreached'],
    ['ICMP refuses for it', [{ isReset: false }], 'unreached'],
    ['every port refuses', [{ ssh: REFUSED }], 'unreached'],
    ['the dialling host has a rule', [{ ownRule: '-A OUTPUT -j REJECT' }], 'unreached'],
    ['one host is kept from it, and another finds it closed', [{ isReset: false }, {}], 'stopped'],
    ['one host finds it closed, and another open', [{}, { peer: OPEN }], 'alive'],
    ['no host could try', [{ peer: undefined, client: undefined }], 'alive'],
  ];
  for (const [title, seen, expected] of cases)
    it(`${title}: ${expected}`, () =>
      assert.equal(livenessOf(seen.map((signs) => ({ ...CLOSED, ...signs }))).state, expected));
});
