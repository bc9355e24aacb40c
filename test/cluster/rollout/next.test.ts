import assert from 'node:assert/strict';
import { PART_NAMES } from '../../../src/cluster/components/part.js';
import { sentenceOf } from '../../../src/cluster/hosts/change.js';
import { describeStep } from '../../../src/cluster/rollout/describe.js';
import { next } from '../../../src/cluster/rollout/next.js';
import { foreseeSteps } from '../../../src/cluster/rollout/simulate.js';
import {
  API_CHECKS,
  batchSizesOf,
  type Goal,
  type NodeView,
  type RolloutStep,
  type RolloutView,
} from '../../../src/cluster/rollout/view.js';
import { ABSENT, AS_WANTED, DOWN, due, GOAL, node, upgraded, viewOf } from './views.js';

function short(step: RolloutStep): string {
  if (step.kind === 'wait') return `wait ${step.until} ${step.hosts.join()}`.trim();
  if ('hosts' in step) return [step.kind, 'when' in step && step.when, step.hosts.join()].filter(Boolean).join(' ');
  if (!('targets' in step)) return step.kind;
  const named = ({ host, parts }) => `${host}:${parts.join('+')}`;
  return [
    step.kind,
    ...step.targets.map(named),
    ...('idle' in step ? step.idle.map((each) => `(${named(each)})`) : []),
  ].join(' ');
}

const KUBELET = { kubelet: due('kubelet.service') };
const SERVERS = { 'control-plane': due('kube-apiserver') };
const NEW_KUBELET = { kubelet: upgraded('kubelet.service') };
const WAY_BACK = { ...AS_WANTED, hasEarlierFiles: true };
const stale = (name: string, changes: Partial<NodeView> = {}) =>
  node(name, { ...changes, parts: { ...KUBELET, ...changes.parts } });
const restarted = (name: string, changes: Partial<NodeView> = {}) =>
  node(name, { marked: ['kubelet'], changed: ['kubelet'], ...changes });
const lasting = (problems: NodeView['problems']) => ({ problems, isLasting: true });
const NO_API = { hasApi: false };
const EARLY: Goal = { ...GOAL, parts: ['containerd'], mayDefer: true };

type Row = [title: string, nodes: NodeView[], step: string, view?: Partial<RolloutView>, goal?: Goal];

const TABLES: Record<string, Row[]> = {
  'the first node to try new files': [
    ['is a worker', [stale('c1'), stale('w1'), stale('w2')], 'restart w1:kubelet'],
    ['is one that does not report anyway', [stale('w1'), stale('w2', lasting({ lease: 'no' }))], 'restart w2:kubelet'],
    ['is one whose kubelet has died', [stale('w1'), node('w2', { parts: { kubelet: DOWN } })], 'start w2:kubelet'],
    [
      'is the one that failed with other files',
      [stale('w1'), stale('w2', { marked: ['kubelet'], ...lasting({ lease: 'no' }) })],
      'restart w2:kubelet',
    ],
    [
      'gets time to renew a lease that is late, or that it has not had yet',
      [stale('w1', { problems: { lease: 'no' } })],
      'wait settled w1',
    ],
    ['is within the limit', [stale('w1', { isHeld: true }), stale('w2')], 'restart w2:kubelet'],
  ],
  'a second node': [
    [
      'waits for a lease from the new kubelet',
      [restarted('w1', { problems: { lease: 'no' } }), stale('w2')],
      'wait back w1',
    ],
    [
      'waits for the pods that the restart has upset',
      [restarted('w1', { problems: { workloads: 'no' } }), stale('w2')],
      'wait back w1',
    ],
    ['waits for Services to be routed', [restarted('w1', { problems: { routes: 'no' } }), stale('w2')], 'wait back w1'],
    [
      'does not wait for what was broken before',
      [restarted('w1', { problems: { pods: 'no' }, excused: ['pods'] }), stale('w2')],
      'unmark w1',
    ],
    [
      'waits for one that an earlier run gave these files',
      [node('w1', { marked: ['kubelet'], ...lasting({ lease: 'no' }) }), stale('w2')],
      'wait back w1',
    ],
    [
      'does not, if that is outside the limit',
      [node('w1', { marked: ['kubelet'], isHeld: true, problems: { lease: 'no' } }), stale('w2')],
      'restart w2:kubelet',
    ],
    [
      'waits for one that came back and has failed since',
      [restarted('w1', { marked: [], problems: { kubelet: 'no' } }), stale('w2')],
      'wait back w1',
    ],
    [
      'is not a control-plane host whose repair would give it those files',
      [
        node('w1', { marked: ['kubelet'], ...lasting({ lease: 'no' }) }),
        stale('c1', lasting({ 'control-plane': 'no' })),
      ],
      'wait back w1',
    ],
    [
      'is a control-plane host, alone',
      [stale('c1'), stale('c2'), stale('w2')],
      'restart c1:kubelet',
      { batches: { kubelet: 1 } },
    ],
    [
      'is one of a batch of workers',
      [stale('w2'), stale('w3'), stale('w4')],
      'restart w2:kubelet w3:kubelet',
      { batches: { kubelet: 1 } },
    ],
  ],
  'while no API server answers': [
    ['no kubelet is restarted', [node('c1', { isHeld: true }), stale('w1')], 'wait api', NO_API],
    ['no node counts as back', [node('c1'), restarted('w1'), stale('w2')], 'wait back w1', NO_API],
    ['containerd is left for later', [node('w1', { parts: { containerd: due('containerd') } })], 'done', NO_API, EARLY],
    [
      'but is started where it is down',
      [node('w1', { parts: { containerd: DOWN } })],
      'start w1:containerd',
      NO_API,
      EARLY,
    ],
    [
      'a hiccup restarts nothing',
      [node('c1', { parts: SERVERS, problems: { 'control-plane': 'no' } })],
      'wait settled c1',
      NO_API,
    ],
    [
      'an outage is mended one host at a time',
      ['c1', 'c2'].map((name) => node(name, lasting({ 'control-plane': 'no' }))),
      'restart c1:control-plane+kubelet',
      NO_API,
    ],
    [
      'ahead of a node that only the API can vouch for',
      [node('c1', lasting({ 'control-plane': 'no' })), node('w1', { marked: ['kubelet'] })],
      'restart c1:control-plane+kubelet',
      NO_API,
    ],
    [
      'stopped hosts start together',
      ['c1', 'c2'].map((name) => node(name, { parts: { 'control-plane': DOWN, kubelet: DOWN } })),
      'start c1:control-plane+kubelet c2:control-plane+kubelet',
      NO_API,
    ],
  ],
  'a change of the control plane': [
    ['leaves a sound kubelet for its own turn', [stale('c1', { parts: SERVERS })], 'restart c1:control-plane'],
    [
      'restarts one that is out of touch',
      [node('c1', { parts: SERVERS, ...lasting({ lease: 'no' }) })],
      'restart c1:control-plane+kubelet',
    ],
    [
      'restarts one that holds a crashed pod back',
      [node('c1', lasting({ 'control-plane': 'no' }))],
      'restart c1:control-plane+kubelet',
    ],
    [
      'first starts one that has been stopped',
      [node('c1', { parts: { ...SERVERS, kubelet: DOWN } })],
      'start c1:kubelet',
    ],
    [
      'begins with the host that is down',
      [node('c1', { parts: SERVERS }), node('c2', { parts: SERVERS, ...lasting({ 'control-plane': 'no' }) })],
      'restart c2:control-plane+kubelet',
    ],
    [
      'is tried before a worker gives up its proxy for it',
      [node('c1', { parts: SERVERS, followsApi: true }), node('c2', { parts: { 'control-plane': ABSENT } })],
      'restart c1:control-plane',
    ],
    [
      "is over only once the host's kube-proxy hears of changes",
      [node('c1', { marked: ['control-plane'], changed: ['control-plane'] }), node('c2')],
      'probe after c1',
    ],
  ],
  'a node': [
    [
      'that is not registered has its kubelet restarted',
      [node('w1', { isUnregistered: true, problems: { lease: 'no' } })],
      'restart w1:kubelet',
    ],
    [
      'that is new gets its proxy with its kubelet',
      [node('w1', { parts: { 'api-proxy': ABSENT, kubelet: DOWN } })],
      'start w1:api-proxy+kubelet',
    ],
    ['that a killed run has left cordoned takes pods again', [node('w1', { isCordoned: true })], 'uncordon w1'],
    [
      'whose kubelet is down is drained for its upgrade',
      [node('w1', { parts: { kubelet: { ...NEW_KUBELET.kubelet, phase: 'down' } }, problems: { lease: 'no' } })],
      'drain w1',
    ],
    [
      'whose system pods alone are broken holds up no run that may mend them',
      [node('w1', { marked: ['kubelet'], problems: { pods: 'no' } })],
      'unmark w1',
    ],
  ],
  'after a failure': [
    [
      'the marked node goes back, and so do the files that wait on the others',
      [restarted('w1', { parts: { kubelet: WAY_BACK } }), node('w2', { parts: { kubelet: WAY_BACK } })],
      'put-back w1:kubelet (w2:kubelet)',
      { hasFailed: true },
    ],
    [
      'a node that has come back keeps its files',
      [restarted('w1', { marked: [], parts: { kubelet: WAY_BACK } })],
      'stop',
      { hasFailed: true },
    ],
    [
      'one without earlier files keeps its mark',
      [restarted('w1', { problems: { kubelet: 'no' } }), stale('w2')],
      'stop',
      { hasFailed: true },
    ],
    [
      'the run waits to see the earlier files serve',
      [restarted('w1', { isPutBack: true, problems: { lease: 'no' } })],
      'wait back w1',
      { hasFailed: true },
    ],
  ],
};

for (const [heading, rows] of Object.entries(TABLES)) {
  describe(`in a rollout, ${heading}`, () => {
    for (const [title, nodes, step, view, goal = GOAL] of rows)
      it(title, () => assert.equal(short(next(goal, viewOf(nodes, view))), step));
  });
}

describe('what a restart excuses a node from', () => {
  const excused = (nodes: NodeView[], view?: Partial<RolloutView>) =>
    (next(GOAL, viewOf(nodes, view)) as { targets }).targets[0].excused;

  it('is what it failed before, other than the part itself', () =>
    assert.deepEqual(excused([stale('w1', lasting({ pods: 'no', kubelet: 'no' }))]), ['pods']));

  it('is not what the last restart may have broken', () =>
    assert.deepEqual(excused([stale('w1', { marked: ['kubelet'], ...lasting({ lease: 'no' }) })]), []));

  it("is never a restarted kubelet's lease, for want of an API server", () =>
    assert.deepEqual(excused([node('c1', lasting({ 'control-plane': 'no' }))], NO_API), API_CHECKS.slice(1)));
});

describe('an upgrade', () => {
  const names = ['c1', 'c2', 'w1', 'w2', 'w3', 'w4'];
  const steps = (goal: Goal, changes: Partial<NodeView> = {}) =>
    foreseeSteps(goal, viewOf(names.map((name) => node(name, { parts: NEW_KUBELET, ...changes })))).map(({ step }) =>
      short(step),
    );

  it('takes the control-plane hosts and one worker alone, and then batches', () => {
    const drains = (batchSizes: number[]) =>
      steps({ ...GOAL, batchSizes })
        .filter((step) => step.startsWith('drain'))
        .join(' ')
        .replaceAll('drain ', '');
    assert.equal(drains([2]), 'c1 c2 w1 w2,w3 w4');
    assert.equal(drains([1, 1, 5]), 'c1 c2 w1 w2 w3,w4');
  });

  it('drains a node only while all hear of changes, and pauses where the user says', () => {
    assert.deepEqual(steps(GOAL, { pauses: { before: true, after: true } }).slice(0, 12), [
      ...[
        'pause before c1',
        `probe before ${names.join()}`,
        'drain c1',
        'probe before c1',
        'restart c1:kubelet',
        'wait back c1',
      ],
      ...[
        'probe after c1',
        'unmark c1',
        'pause after c1',
        'uncordon c1',
        'pause before c2',
        'probe before c2,w1,w2,w3,w4',
      ],
    ]);
  });

  it('drains none in a restore', () =>
    assert.deepEqual(
      steps({ ...GOAL, isRestore: true }).filter((step) => /drain|probe/.test(step)),
      [],
    ));
});

describe("a new cluster's steps", () => {
  it('start the control plane, and then the workers together', () => {
    const bare = (name: string) => ({
      ...node(name),
      parts: Object.fromEntries(
        PART_NAMES.filter((part) => node(name).parts[part]).map((part) => [
          part,
          /^c.*d$|kubelet/.test(part) ? DOWN : ABSENT,
        ]),
      ),
    });
    const foreseen = foreseeSteps(GOAL, viewOf(['c1', 'w1'].map(bare), NO_API));
    assert.deepEqual(
      foreseen.flatMap(({ step, view }) => describeStep(GOAL, view, step).map(sentenceOf)),
      [
        ...['start containerd.service on c1', 'start containerd.service on w1', 'start the control plane on c1'],
        ...['start kubelet.service on c1', 'start the API proxy on w1', 'start kubelet.service on w1'],
      ],
    );
  });
});

describe('serial', () => {
  it("is read as Ansible's", () => assert.deepEqual(batchSizesOf(['3', '20%', '1%', '0'], 14), [3, 2, 1, 14]));
});
