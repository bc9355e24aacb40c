import assert from 'node:assert/strict';
import fc from 'fast-check';
import { appliedTo, withAppliedNote } from '../../../src/modules/kubernetes/client-apply.js';
import { hasLabels } from '../../../src/modules/kubernetes/definitions.js';
import { withoutFields } from '../../../src/modules/kubernetes/fields.js';
import { readiness } from '../../../src/modules/kubernetes/waiting.js';
import { toDict, toJson } from '../../../src/values/plain.js';

describe('apply on the client', () => {
  const apply = (live, last, wanted) => {
    const noted = new Map([...toDict(live), ['metadata', withAppliedNote(toDict(last)).get('metadata')]]);
    return toJson(withoutFields(appliedTo(noted, toDict(wanted)), ['metadata']));
  };
  const named = (...names: string[]) => ({ containers: names.map((name) => ({ name })) });
  const ports = (...items: object[]) => ({ ports: items });
  for (const [title, live, last, wanted, merged] of [
    ["drops its own field, and keeps another's", { a: 1, b: 2 }, { a: 1 }, {}, { b: 2 }],
    [
      'keeps an injected container in its place',
      named('x', 'a', 'b'),
      named('a', 'b'),
      named('a', 'c'),
      named('x', 'a', 'c'),
    ],
    ['takes a new order', named('a', 'b'), named('a', 'b'), named('b', 'a'), named('b', 'a')],
    ['replaces a list without keys', { args: ['a', 'b'] }, {}, { args: ['c'] }, { args: ['c'] }],
    [
      'tells ports apart by protocol',
      ports({ port: 53, protocol: 'TCP', nodePort: 1 }, { port: 53, protocol: 'UDP', nodePort: 2 }),
      {},
      ports({ port: 53 }, { port: 53, protocol: 'UDP' }),
      ports({ port: 53, protocol: 'TCP', nodePort: 1 }, { port: 53, protocol: 'UDP', nodePort: 2 }),
    ],
  ] as const)
    it(title, () => assert.deepEqual(apply(live, last, wanted), merged));

  it('changes nothing the second time', () => {
    const objects = fc.uniqueArray(fc.constantFrom('a', 'b', 'c', 'd')).map((names) => toDict(named(...names)));
    const check = (live, wanted) => {
      const once = appliedTo(live, wanted);
      assert.deepEqual(toJson(appliedTo(once, wanted)), toJson(once));
    };
    fc.assert(fc.property(objects, objects, check), { seed: 1 });
  });
});

describe('label selectors, on a=1', () => {
  const selectors = {
    a: true,
    '!a': false,
    '!b': true,
    'a = 1': true,
    'a==2': false,
    'b!=1': true,
    'a in (2, 1)': true,
    'a notin (1)': false,
    'a=1,b': false,
  };
  for (const [selector, isMet] of Object.entries(selectors))
    it(`${selector}: ${isMet}`, () =>
      assert.equal(hasLabels(toDict({ metadata: { labels: { a: '1' } } }), [selector]), isMet));
  it('refuse anything else', () => assert.throws(() => hasLabels(new Map(), ['a > 1']), /no label selector/));
});

describe('whether an object is ready', () => {
  const app = (kind: string, status: object, spec = {}) => ({
    apiVersion: 'apps/v1',
    kind,
    metadata: { generation: 2 },
    spec: { replicas: 2, ...spec },
    status: { observedGeneration: 2, ...status },
  });
  const done = { replicas: 2, updatedReplicas: 2, availableReplicas: 2, readyReplicas: 2 };
  const pod = (...ready: boolean[]) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    status: { containerStatuses: ready.map((each) => ({ ready: each })) },
  });
  const failing = { status: { conditions: [{ type: 'Ready', status: 'False', reason: 'Why' }] } };
  for (const [title, object, condition, isReady] of [
    ['a rolled-out Deployment', app('Deployment', done), undefined, true],
    ['one that its controller has not seen', app('Deployment', { ...done, observedGeneration: 1 }), undefined, false],
    ['one with an old pod left', app('Deployment', { ...done, replicas: 3 }), undefined, false],
    ['one that is scaled to nothing', app('Deployment', {}, { replicas: 0 }), undefined, true],
    ['a StatefulSet in mid-update', app('StatefulSet', { ...done, updatedReplicas: 1 }), undefined, false],
    [
      'one that updates on deletion',
      app('StatefulSet', { ...done, updatedReplicas: 0 }, { updateStrategy: { type: 'OnDelete' } }),
      undefined,
      true,
    ],
    [
      'a DaemonSet that lacks a pod',
      app('DaemonSet', { desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 1 }),
      undefined,
      false,
    ],
    ['a pod with no container yet', pod(), undefined, false],
    ['a pod whose containers are ready', pod(true, true), undefined, true],
    ['a false condition', failing, { type: 'Ready' }, false],
    ['one that is wanted false', failing, { type: 'Ready', status: false, reason: 'Why' }, true],
  ] as const)
    it(`${title}: ${isReady}`, () => assert.equal(readiness(condition && toDict(condition))(toDict(object)), isReady));
});

describe('hidden fields', () => {
  it('may be in lists, and have dots in their names', () => {
    const object = toDict({ a: [{ b: 1, c: 2 }, 3], notes: { 'x.y/z': 1, kept: 2 } });
    assert.deepEqual(toJson(withoutFields(object, ['a[0].b', 'a[1]', 'notes[x.y/z]', 'none.at.all'])), {
      a: [{ c: 2 }],
      notes: { kept: 2 },
    });
  });
});
