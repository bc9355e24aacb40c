import assert from 'node:assert/strict';
import type { EtcdReading, MemberReading } from '../../../src/cluster/checks/etcd/observe.js';
import { etcdFindings } from '../../../src/cluster/checks/etcd/rules.js';
import { installedEtcd } from '../../../src/cluster/checks/installed.js';
import type { HostView, Member } from '../../../src/cluster/components/etcd/view.js';
import { finding } from '../../../src/core/findings.js';
import { bare, healthy, member, peerUrl, starting, stopped } from '../etcd/views.js';

function reading(view: HostView): MemberReading {
  const settings = `ETCD_NAME=${view.host}\nETCD_INITIAL_ADVERTISE_PEER_URLS=${view.peerUrl}\nETCD_QUOTA_BACKEND_BYTES=100`;
  const isStopped = view.initial && view.service.phase === 'stopped';
  return {
    ...view,
    installed: view.initial && installedEtcd(settings, ''),
    environment: view.initial && installedEtcd(settings, '')?.settings,
    isClaimed: view.initial !== undefined,
    addresses: [],
    lostAddresses: [],
    source: null,
    failure: isStopped ? finding({ code: 'unit-failed', hosts: [view.host], message: '', fix: '' }) : undefined,
  };
}

function etcd(hosts: HostView[], listed?: (number | Member)[], absent: string[] = []): EtcdReading {
  const roster = listed?.map((each) => (typeof each === 'number' ? member(each) : each));
  return {
    hosts: hosts.map(reading),
    roster,
    members: hosts.some(({ answer }) => answer?.hasQuorum) ? roster : undefined,
    absent: absent.map((host) => ({ host, memberName: host, address: undefined })),
    isInUse: false,
  };
}

const alone = (n: number) => healthy(n, {}, false);
const mute = (n: number) => healthy(n, { answer: undefined, problem: 'no handshake' });
const saying = (n: number, changes: object) => healthy(n, { answer: { ...healthy(n).answer!, ...changes } });
const corrupt = (n: number) => saying(n, { hasQuorum: false, errors: ['memberID:2 alarm:CORRUPT '] });
const ALL = [1, 2, 3];

describe('the diagnosis of etcd', () => {
  const cases: [name: string, state: EtcdReading, expected: string][] = [
    ['bare hosts', etcd([bare(1), bare(2), bare(3)]), ''],
    ['no host seen', etcd([], undefined, ['n1']), ''],
    [
      'healthy',
      etcd(
        ALL.map((n) => healthy(n)),
        ALL,
      ),
      '',
    ],
    [
      'a host that is new in the inventory',
      etcd([...ALL.map((n) => healthy(n)), bare(4)], ALL),
      '?partial-bootstrap n4',
    ],
    ['one of three stopped', etcd([healthy(1), healthy(2), stopped(3)], ALL), 'unit-failed n3'],
    ['two of three stopped', etcd([alone(1), stopped(2), stopped(3)], ALL), 'quorum-lost n2,n3'],
    ['and the third restarted', etcd([starting(1), stopped(2), stopped(3)]), 'quorum-lost n2,n3'],
    ['two of three frozen', etcd([alone(1), mute(2), mute(3)], ALL), 'quorum-lost n2,n3'],
    ['two of three unreachable', etcd([alone(1)], ALL, ['n2', 'n3']), 'quorum-lost n2,n3'],
    ['one stopped and two unseen', etcd([stopped(1)], undefined, ['n2', 'n3']), 'unit-failed n1'],
    ['one cut off', etcd([healthy(1), healthy(2), alone(3)], ALL), 'member-unhealthy n3'],
    ['all cut off', etcd(ALL.map(alone), ALL), 'quorum-lost'],
    ['the only one cannot be asked', etcd([mute(1)]), 'member-unhealthy n1'],
    ['a member without a host', etcd([healthy(1), healthy(2)], ALL), 'member-stale n3'],
    [
      'a member that may be an unseen host',
      etcd([healthy(1), healthy(2)], [1, 2, member(3, { name: 'etcd3' })], ['n3']),
      '',
    ],
    [
      'a voter that never started',
      etcd([alone(1)], [1, member(2, { name: '', hasStarted: false })]),
      'member-unstarted; quorum-lost',
    ],
    [
      'a new address for a healthy member',
      etcd([healthy(1)], [member(1, { peerUrl: peerUrl(9) })]),
      '?node-address-changed n1',
    ],
    ['a database at 79%', etcd([saying(1, { databaseBytes: 79 })], [1]), ''],
    ['a database at 80%', etcd([saying(1, { databaseBytes: 80 })], [1]), '?etcd-nearly-full n1'],
    ['an alarm that stops reads', etcd(ALL.map(corrupt), ALL), 'etcd-alarm n2'],
  ];
  for (const [name, state, expected] of cases) {
    it(`${name}: ${expected || 'nothing'}`, () => {
      const shown = etcdFindings(state).map(({ severity, code, hosts }) =>
        `${severity === 'warning' ? '?' : ''}${code} ${hosts.join()}`.trim(),
      );
      assert.equal(shown.join('; '), expected);
    });
  }
});
