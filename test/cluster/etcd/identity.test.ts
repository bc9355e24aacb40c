import assert from 'node:assert/strict';
import { hostsOfOtherClusters } from '../../../src/cluster/components/etcd/identity.js';

interface Holding {
  cluster?: string;
  etcd?: string;
  kubernetes?: string;
  rotation?: string[];
  isRestoring?: boolean;
}

function hostsWith(holdings: Holding[]) {
  const authority = (signer?: string) => (signer ? { path: '/ca', signer } : undefined);
  return holdings.map(({ cluster, etcd, kubernetes, rotation, isRestoring = false }, index) => ({
    name: `n${index + 1}`,
    isEtcd: true,
    affiliation: {
      member: cluster ? { clusterId: cluster, memberId: String(index) } : undefined,
      isRestoring,
      recordedMembers: [],
      authorities: { etcd: authority(etcd), kubernetes: authority(kubernetes) },
      rotations: rotation ? [rotation] : [],
      machineId: undefined,
    },
  }));
}

describe('whose cluster the hosts are', () => {
  const ours = { cluster: '1', etcd: 'a' };
  const theirs = { cluster: '2', etcd: 'b' };
  const rotating = { ...ours, rotation: ['a', 'new'] };
  const cases: [name: string, Holding[], expected: string, ifDiscarding?: string][] = [
    ['bare hosts', [{}, {}], ''],
    ['an emptied member', [ours, ours, {}], ''],
    ['a host of another cluster', [theirs, ours, ours], 'cluster-id-mismatch n1'],
    ['a tie', [ours, theirs], 'cluster-id-mismatch n1,n2'],
    ['another cluster on the same addresses', [ours, ours, { ...ours, etcd: 'b' }], 'ca-mismatch n3'],
    ["another cluster's worker", [{ kubernetes: 'k' }, { kubernetes: 'k' }, { kubernetes: 'l' }], 'ca-mismatch n3'],
    ['hosts a stage of a rotation apart', [rotating, { ...ours, etcd: 'new' }, ours], ''],
    ["another CA's host in a rotation", [rotating, { ...ours, etcd: 'new' }, { etcd: 'b' }], 'ca-mismatch n3'],
    ['a restore that replaced nothing', [{ ...ours, isRestoring: true }, ours], ''],
    [
      'half a restore',
      [
        { ...ours, cluster: '3' },
        { ...ours, isRestoring: true },
      ],
      'cluster-id-mismatch n2',
      '',
    ],
    ["half of another cluster's restore", [ours, ours, { ...theirs, isRestoring: true }], 'ca-mismatch n3'],
  ];
  for (const [name, holdings, expected, ifDiscarding = expected] of cases)
    it(`${name}: ${expected || 'one cluster'}`, () => {
      const found = [false, true].map((discardsData) => hostsOfOtherClusters(hostsWith(holdings), discardsData));
      assert.deepEqual(
        found.map((each) => (each ? `${each.code} ${each.hosts.join()}` : '')),
        [expected, ifDiscarding],
      );
    });
});
