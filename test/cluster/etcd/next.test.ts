import assert from 'node:assert/strict';
import { nextStep, type Step } from '../../../src/cluster/components/etcd/next.js';
import { foreseeSteps } from '../../../src/cluster/components/etcd/simulate.js';
import type { EtcdView } from '../../../src/cluster/components/etcd/view.js';
import { bare, healthy, member, peerUrl, roster, starting, stopped, view } from './views.js';

function summary(step: Step): string {
  if (step.kind === 'refuse') return `refuse ${step.finding.code} ${step.finding.hosts.join()}`.trim();
  if (step.kind === 'wait') return `wait ${step.hosts.join()}`;
  if (step.kind === 'done') return 'done';
  if ('host' in step) return `${step.kind} ${step.host}`;
  const outage = step.kind === 'restart' && step.isOutage ? ' with an outage' : '';
  return `${step.kind} ${step.launches.map(({ host }) => host).join()} as ${step.launches[0]!.initial.state}${outage}`;
}

const changed = { changedSettings: ['ETCD_QUOTA_BACKEND_BYTES'] };
const founding = { initial: { members: roster(1, 2, 3), state: 'new' } } as const;
const solePod = { keepsFirstSettings: true, initial: { members: roster(1), state: 'new' } } as const;
const learner = member(4, { isLearner: true, name: '', hasStarted: false });
const three = [healthy(1), healthy(2), healthy(3)];

describe("etcd's next step", () => {
  const cases: [string, EtcdView, string][] = [
    ['bare hosts', view([bare(1), bare(2), bare(3)]), 'bootstrap n1,n2,n3 as new'],
    ['a healthy cluster', view(three, [1, 2, 3]), 'done'],
    [
      'a new version',
      view(
        [1, 2, 3].map((n) => healthy(n, { upgrade: '3.6.0' })),
        [1, 2, 3],
      ),
      'restart n2 as existing',
    ],
    [
      'a change outside the limit',
      view([healthy(1), healthy(2, { ...changed, isHeld: true }), healthy(3)], [1, 2, 3]),
      'done',
    ],
    [
      'a join while a member outside the limit is down',
      view([healthy(1), healthy(2), stopped(3, { isHeld: true }), bare(4)], [1, 2, 3]),
      'refuse limit-too-narrow n3',
    ],
    [
      'a host that was rebuilt at another address',
      view([healthy(1), healthy(2), bare(3, { peerUrl: peerUrl(9) })], [1, 2, 3]),
      'remove-lost n3',
    ],
    ['a first start that was cut short', view([starting(1, founding), bare(2), bare(3)]), 'start n2,n3 as new'],
    [
      'a first start that is not recorded',
      view([healthy(1, founding), healthy(2), healthy(3)], [1, 2, 3]),
      'record n1 as existing',
    ],
    ['the first start of a sole pod', view([healthy(1, solePod)], [1]), 'restart n1 as existing with an outage'],
    ['the same under an API server', view([healthy(1, solePod)], [1], true), 'done'],
    ['the same outside the limit', view([healthy(1, { ...solePod, isHeld: true })], [1]), 'done'],
    [
      'the first start of three pods',
      view(
        [1, 2, 3].map((n) => healthy(n, { ...founding, keepsFirstSettings: true })),
        [1, 2, 3],
      ),
      'done',
    ],
    ['all members stopped', view([stopped(1), stopped(2), stopped(3)]), 'start n1,n2,n3 as existing'],
    ['members that are electing', view([starting(1), starting(2), starting(3)]), 'wait n1,n2,n3'],
    ['one member stopped', view([healthy(1), healthy(2), stopped(3)], [1, 2, 3]), 'start n3 as existing'],
    [
      'a changed setting',
      view(
        [1, 2, 3].map((n) => healthy(n, changed)),
        [1, 2, 3],
      ),
      'restart n2 as existing',
    ],
    [
      'a roll with the leader left',
      view([healthy(1, changed), healthy(2), healthy(3)], [1, 2, 3]),
      'restart n1 as existing',
    ],
    [
      'a roll with a member not back',
      view([healthy(1, changed), starting(2), healthy(3, changed)], [1, 2, 3]),
      'wait n2',
    ],
    ['a roll of one member', view([healthy(1, changed)], [1]), 'restart n1 as existing with an outage'],
    [
      'a roll beside an unlisted member',
      view([healthy(1), healthy(2, changed)], [1, 2, 3]),
      'refuse unsafe-member-change',
    ],
    [
      'members that run but cannot be asked',
      view([1, 2, 3].map((n) => healthy(n, { ...changed, answer: undefined }))),
      'wait n1,n2,n3',
    ],
    ['a new host', view([...three, bare(4)], [1, 2, 3]), 'add-learner n4'],
    ['a learner that has not started', view([...three, bare(4), bare(5)], [1, 2, 3, learner]), 'start n4 as existing'],
    ['a learner that runs', view([...three, healthy(4, {}, false), bare(5)], [1, 2, 3, learner]), 'promote n4'],
    [
      'a new host beside an unlisted member',
      view([healthy(1), healthy(2), bare(4)], [1, 2, 3]),
      'refuse unsafe-member-change',
    ],
    ['a rebuilt host', view([healthy(1), healthy(2), bare(3)], [1, 2, 3]), 'remove-lost n3'],
    ['a readdressed host', view([healthy(1), healthy(2), stopped(3, { peerUrl: peerUrl(9) })], [1, 2, 3]), 'move n3'],
    ['two of three rebuilt', view([starting(1), bare(2), bare(3)]), 'refuse quorum-lost n2,n3'],
    ['all data gone under an API server', view([bare(1)], undefined, true), 'refuse etcd-data-missing n1'],
    ['all data gone after a first start', view([stopped(1, { data: undefined })]), 'refuse etcd-data-missing n1'],
    [
      'another data folder',
      view([healthy(1, { data: undefined, otherDataDir: '/old' })], [1]),
      'refuse etcd-data-missing n1',
    ],
    [
      'data deleted under a member',
      view([healthy(1, { data: undefined }), healthy(2), healthy(3)], [1, 2, 3]),
      'refuse etcd-data-damaged n1',
    ],
    [
      'foreign data',
      view([stopped(1), stopped(2), stopped(3, { data: { memberId: '3', clusterId: '5' } })]),
      'refuse cluster-id-mismatch n3',
    ],
    [
      "a copy of a later host's data",
      view([stopped(1, { data: { memberId: '2', clusterId: '77' } }), healthy(2), healthy(3)], [1, 2, 3]),
      'refuse member-duplicated n1',
    ],
    [
      'a copy, and no quorum to tell the original',
      view([stopped(1), stopped(2), stopped(3, { data: { memberId: '2', clusterId: '77' } })]),
      'refuse member-duplicated n2,n3',
    ],
    [
      'a frozen member',
      view([healthy(1), healthy(2), starting(3, { hindrance: { isFrozen: true, queuedBehind: [] } })], [1, 2, 3]),
      'refuse member-frozen n3',
    ],
    ["etcd's own authentication", view([starting(1, { isDenied: true })]), 'refuse etcd-auth-enabled n1'],
    ['the data of a removed member', view([healthy(1), healthy(2), stopped(3)], [1, 2]), 'refuse member-removed n3'],
  ];
  for (const [name, observed, expected] of cases) {
    it(`${name}: ${expected}`, () => assert.equal(summary(nextStep(observed)), expected));
  }

  it('does not depend on the order of the members in the list', () => {
    assert.equal(summary(nextStep(view(three, [3, 1, 2]))), 'done');
  });
});

describe("etcd's foreseen steps", () => {
  const foreseen = (observed: EtcdView) => foreseeSteps(observed).map(summary);

  it('grow one learner at a time', () => {
    assert.deepEqual(foreseen(view([healthy(1), bare(2), bare(3)], [1])), [
      ...['add-learner n2', 'start n2 as existing', 'promote n2'],
      ...['add-learner n3', 'start n3 as existing', 'promote n3'],
      ...['record n2 as existing', 'done'],
    ]);
  });

  it('roll the leader last', () => {
    const observed = view(
      [1, 2, 3].map((n) => healthy(n, changed)),
      [1, 2, 3],
    );
    assert.deepEqual(foreseen(observed), [...['n2', 'n3', 'n1'].map((host) => `restart ${host} as existing`), 'done']);
  });

  it('start a sole pod twice', () => {
    assert.deepEqual(foreseen(view([bare(1, { keepsFirstSettings: true })])), [
      'bootstrap n1 as new',
      'restart n1 as existing with an outage',
      'done',
    ]);
  });

  it('start a new cluster and record it', () => {
    assert.deepEqual(foreseen(view([bare(1), bare(2)])), [
      'bootstrap n1,n2 as new',
      'record n1,n2 as existing',
      'done',
    ]);
  });
});
