import assert from 'node:assert/strict';
import fc from 'fast-check';
import { nextInRoll } from '../../../src/cluster/rollout/roll/next.js';
import { standingIn, unfinishedSince } from '../../../src/cluster/rollout/roll/record.js';
import { afterStep, type RollGoal, type RollHost, type RollView } from '../../../src/cluster/rollout/roll/view.js';

const GOAL: RollGoal = { hasWork: true, reboot: 'always', batchSizes: [2] };
const DOWN = { problems: { etcd: 'down', 'control-plane': 'down' }, isLasting: true };

/** `c` is a control-plane host with a member, `e` a member alone, and `w` a worker. */
function viewOf(
  names: string,
  changes: Record<string, Partial<RollHost>> = {},
  more: Partial<RollView> = {},
): RollView {
  const hosts = names.split(' ').map((name) => ({
    ...{ name, isNode: name[0] !== 'e', isControlPlane: name[0] === 'c', isVoter: name[0] !== 'w' },
    ...{ stage: 'due' as const, problems: {}, isLasting: false, excused: [], followsApi: true },
    ...changes[name],
  }));
  return { hosts, hasApi: true, voters: hosts.filter(({ isVoter }) => isVoter).length, batches: 0, ...more };
}

describe("a roll's next step", () => {
  const done = { stage: 'done' } as const;
  const drained = { stage: 'drained', isDrained: true } as const;
  const cases: [string, RollView, string, Partial<RollGoal>?][] = [
    ['is one worker first', viewOf('c1 w1 w2 w3'), 'take-out w1'],
    ['then as many as serial says', viewOf('c1 w1 w2 w3 w4', { w1: done }, { batches: 1 }), 'take-out w2 w3'],
    [
      'is one member at a time, and not the leader',
      viewOf('c1 c2 c3', { c1: { isLeader: true } }, { batches: 1 }),
      'take-out c2',
    ],
    ['is a member that is down anyway', viewOf('c1 c2 c3', { c3: DOWN }), 'take-out c3'],
    ['refuses another beside that', viewOf('c1 c2 c3', { c3: { ...DOWN, ...done } }), 'refuse c1'],
    ['unless there are five', viewOf('c1 c2 c3 e4 e5', { c3: { ...DOWN, ...done } }), 'take-out c1'],
    ['counts a member that is not listed as down', viewOf('c1 c2', {}, { voters: 3 }), 'refuse c1'],
    ['waits out a hiccup', viewOf('c1 w1', { c1: { problems: { lease: 'old' } } }), 'wait c1'],
    ['waits for what an apply has left', viewOf('c1 w1', { c1: { ...DOWN, isUnverified: true } }), 'wait c1'],
    ['drains nothing blindly', viewOf('c1 w1', {}, { hasApi: false }), 'wait'],
    ['asks every node whether it hears of changes', viewOf('c1 w1', { c1: { followsApi: undefined } }), 'probe c1'],
    ['drains again after a kill', viewOf('c1 w1', { w1: { stage: 'worked' } }), 'drain w1'],
    ['hands over the leadership', viewOf('c1 c2 c3', { c1: { ...drained, isLeader: true } }), 'hand-over c1'],
    [
      'looks at the quorum again before a reboot',
      viewOf('c1 c2 c3', { c1: { ...drained, stage: 'worked' }, c2: DOWN }),
      'refuse c1',
    ],
    [
      'repeats a job that has stopped the only API server',
      viewOf('c1', { c1: { ...DOWN, stage: 'drained' } }, { hasApi: false }),
      'work c1',
    ],
    [
      'reboots only a host that wants it',
      viewOf('c1 w1', { w1: { stage: 'worked' } }),
      'release w1',
      { reboot: 'if-needed' },
    ],
    [
      'waits for a host that is not back',
      viewOf('c1 w1', { w1: { stage: 'rebooted', problems: { routes: 'no' } } }),
      'wait w1',
    ],
    [
      'but not for what it lacked before',
      viewOf('c1 w1', { w1: { stage: 'rebooted', problems: { pods: 'no' }, excused: ['pods'] } }),
      'release w1',
    ],
  ];
  for (const [title, view, expected, goal] of cases)
    it(title, () => {
      const { kind, hosts } = nextInRoll({ ...GOAL, ...goal }, view);
      assert.equal([kind, ...hosts].join(' '), expected);
    });
});

describe("a host's record of a roll", () => {
  const [since, now] = ['2030-01-10T00:00:00.000Z', Date.parse('2030-01-11')];
  const record = (stage, more = {}) => ({ job: 'a', since, stage, excused: [], ...more });

  it('lets only the same job go on, and for three days', () => {
    const records = [record('done'), undefined, record('due')];
    const found = [unfinishedSince(records, 'a', now), unfinishedSince(records, 'b', now)];
    assert.deepEqual(found, [since, undefined]);
    assert.equal(unfinishedSince(records, 'a', Date.parse('2030-01-14')), undefined);
    assert.equal(unfinishedSince([record('done')], 'a', now), undefined);
  });

  const cases = [
    [undefined, 'due'],
    [record('done'), 'done'],
    [record('done', { since: '2029-01-01T00:00:00.000Z' }), 'due'],
    [record('done', { job: 'b' }), 'due'],
    [record('rebooted', { job: 'b' }), 'drained'],
    [record('rebooting', { boot: 'this' }), 'rebooting'],
    [record('rebooting', { boot: 'earlier' }), 'rebooted'],
  ] as const;
  for (const [found, stage] of cases)
    it(`makes it ${stage} from ${JSON.stringify(found)}`, () =>
      assert.equal(standingIn({ job: 'a', since }, found, 'this').stage, stage));
});

describe('a roll with kills, and hosts that are slow or stay down', () => {
  const history = fc.record({
    names: fc.constantFrom('c1 c2 c3 w1 w2 w3 w4 w5', 'c1 c2 e3 e4 e5 w1', 'c1 c2 c3', 'e1 e2 e3'),
    serial: fc.integer({ min: 1, max: 3 }),
    /** For each step: whether the run is killed after it, and how many looks a reboot in it takes. */
    lots: fc.infiniteStream(
      fc.tuple(fc.integer({ min: 0, max: 7 }), fc.constantFrom(0, 1, 3, 3, 3, 3, 3, 3, Infinity)),
    ),
  });

  it('never has more out than it may, and reboots each host once, drained', () => {
    const property = fc.property(history, ({ names, serial, lots }) => {
      const goal = { ...GOAL, batchSizes: [serial] };
      const downFor = new Map<string, number>();
      const [rebooted, cordoned] = [new Set<string>(), new Set<string>()];
      let view = viewOf(names);
      for (let count = 0; count < 300; count++) {
        const hosts = view.hosts.map((host) =>
          downFor.get(host.name) ? { ...host, ...DOWN } : { ...host, problems: {}, isLasting: false },
        );
        view = { ...view, hosts };
        const step = nextInRoll(goal, view);
        const [kill, looks] = lots.next().value;
        if (step.kind === 'done') return assert.deepEqual([rebooted.size, cordoned.size], [hosts.length, 0]);
        assert.notEqual(step.kind, 'refuse');
        const taken = hosts.filter(({ name }) => step.hosts.includes(name));
        if (step.kind === 'take-out') {
          assert.deepEqual([[...downFor.values()].filter(Boolean), cordoned.size], [[], 0]);
          assert.ok(taken.length <= (taken.some(({ isVoter }) => isVoter) ? 1 : serial));
        }
        for (const { name, isNode } of taken) {
          if (step.kind === 'drain') cordoned.add(name);
          if (step.kind === 'wait') downFor.set(name, downFor.get(name)! - 1);
          if (step.kind === 'release') assert.ok(!downFor.get(name) && (cordoned.delete(name) || !isNode));
          if (step.kind !== 'reboot') continue;
          assert.ok(!rebooted.has(name) && cordoned.has(name) === isNode);
          rebooted.add(name);
          downFor.set(name, looks);
        }
        view = afterStep(view, step);
        if (kill === 0)
          view = {
            ...view,
            batches: 0,
            hosts: view.hosts.map((host) => ({ ...host, isDrained: false, followsApi: undefined })),
          };
      }
      assert.ok([...downFor.values()].includes(Infinity), 'it does not end');
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
