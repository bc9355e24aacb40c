import assert from 'node:assert/strict';
import { nextRemoval } from '../../../src/cluster/components/etcd/removal.js';
import type { EtcdView } from '../../../src/cluster/components/etcd/view.js';
import { healthy, member, stopped, view } from './views.js';

function summary(found: EtcdView, leaving: number[]): string {
  const step = nextRemoval(found, ({ id }) => leaving.includes(Number(id)));
  if (step.kind === 'refuse') return `refuse ${step.finding.code} ${step.finding.hosts.join()}`.trim();
  if (step.kind === 'done') return 'done';
  return `remove ${step.member.name} through ${step.through.host}${step.isLeader ? ', which takes over' : ''}`;
}

const three = view([healthy(1), healthy(2), healthy(3)], [1, 2, 3]);
const oneDown = view([healthy(1), healthy(2), stopped(3)], [1, 2, 3]);
const five = view([healthy(1), healthy(2), healthy(3), stopped(4), stopped(5)], [1, 2, 3, 4, 5]);

describe('the next step of a removal', () => {
  const cases: [string, EtcdView, number[], string][] = [
    ['a follower of three', three, [3], 'remove n3 through n1'],
    ['the leader of three', three, [1], 'remove n1 through n2, which takes over'],
    ['two of three, the leader last', three, [1, 2], 'remove n2 through n3'],
    ['all three', three, [1, 2, 3], 'refuse unsafe-member-change'],
    ['a host that is no member', three, [4], 'done'],
    ['the member that is down', oneDown, [3], 'remove n3 through n1'],
    ['a healthy one while another is down', oneDown, [2], 'refuse unsafe-member-change n3'],
    ['both, the one that is down first', oneDown, [2, 3], 'remove n3 through n1'],
    [
      'a healthy one while another is on no listed host',
      view([healthy(1), healthy(2)], [1, 2, 3]),
      [2],
      'refuse unsafe-member-change n3',
    ],
    ['a healthy one of five with two down', five, [3], 'refuse unsafe-member-change n4,n5'],
    ['a sequence whose last step is unsafe', five, [2, 3, 4], 'refuse unsafe-member-change n5'],
    ['a learner', view([healthy(1)], [1, member(2, { isLearner: true })]), [2], 'remove n2 through n1'],
    ['any without a quorum', view([healthy(1, {}, false), stopped(2)]), [2], 'refuse unsafe-member-change n1,n2'],
  ];
  for (const [name, found, leaving, expected] of cases) it(name, () => assert.equal(summary(found, leaving), expected));
});
