import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { dnsFix } from '../../../src/cluster/components/dns/health.js';
import { PodProgress } from '../../../src/cluster/kube-api/pod-progress.js';
import { hasHadItsChance } from '../../../src/cluster/kube-api/pod-watch.js';
import { isRollingOut } from '../../../src/cluster/kube-api/system-pods.js';
import { Pending, waitFor } from '../../../src/cluster/hosts/wait.js';
import { hostSpec, plannedCluster } from '../specs.js';

const pod = (name: string, nodeName: string, status: object, revision = '1') => ({
  metadata: {
    name,
    labels: { 'k8s-app': 'calico-node', 'controller-revision-hash': revision, 'pod-template-generation': revision },
    ownerReferences: [{ kind: 'DaemonSet', name: 'calico-node', controller: true }],
  },
  spec: { nodeName },
  status: { phase: 'Running', ...status },
});
const READY = { conditions: [{ type: 'Ready', status: 'True' }] };
const PULLING = { initContainerStatuses: [{ state: { waiting: { reason: 'PodInitializing' } } }] };

describe('progress in a wait on pods', () => {
  const idleTime = Object.getOwnPropertyDescriptor(performance.nodeTiming, 'idleTime')!;
  beforeEach(() => {
    mock.timers.enable({ apis: ['Date'] });
    Object.defineProperty(performance.nodeTiming, 'idleTime', { get: () => Date.now() });
  });
  afterEach(() => {
    mock.timers.reset();
    Object.defineProperty(performance.nodeTiming, 'idleTime', idleTime);
  });

  /** Each look comes 100 s after the last. Gives how many it takes to end, or to give up. */
  async function looks(states: readonly (readonly [pods: object[], bytes?: number])[]) {
    let index = 0;
    const remote = { read: async () => ({ stdout: `${states[index]![1] ?? 0}\t/store\n` }) };
    const progress = new PodProgress({ nodes: [{ ...hostSpec('a'), remote }] } as never);
    async function probe() {
      mock.timers.tick(100_000);
      await progress.note(states[index]![0] as never);
      return ++index === states.length ? 'ended' : new Pending('the pods');
    }
    const outcome = waitFor({ emit() {}, signal: new AbortController().signal }, 150, probe, progress.mark);
    return `${await outcome.catch(() => 'gave up')} at ${index}`;
  }
  const steps = [1, 2, 3, 4, 5];

  it('is a rollout that reaches one more node', async () =>
    assert.equal(await looks(steps.map((step) => [[pod('p', `node${step}`, READY, '2')]])), 'ended at 5'));
  it('is a pull that brings more bytes', async () =>
    assert.equal(await looks(steps.map((step) => [[pod('p', 'a', PULLING)], step])), 'ended at 5'));
  it('is no pull that stands still', async () =>
    assert.equal(await looks(steps.map(() => [[pod('p', 'a', PULLING)], 7])), 'gave up at 3'));
  it('is no pod that is replaced again and again', async () =>
    assert.equal(await looks(steps.map((step) => [[pod(`p${step}`, 'a', READY)]])), 'gave up at 3'));
});

describe('a rollout', () => {
  const metadata = {
    name: 'calico-node',
    generation: 2,
    annotations: { 'deprecated.daemonset.template.generation': '2' },
  };
  const daemons = { observedGeneration: 2, desiredNumberScheduled: 2, currentNumberScheduled: 2 };
  const replicas = { observedGeneration: 2, replicas: 1, updatedReplicas: 1 };
  for (const [name, spec, status, revision, expected] of [
    ['a DaemonSet with its new pods', {}, daemons, '2', false],
    ['one with an old pod', {}, daemons, '1', true],
    ['one whose change was undone', {}, { ...daemons, updatedNumberScheduled: 2 }, '1', false],
    ['one between two pods', {}, { ...daemons, currentNumberScheduled: 1 }, '2', true],
    ['one that its controller has not seen', {}, { ...daemons, observedGeneration: 1 }, '2', true],
    ['a Deployment with its new pod', { replicas: 1 }, replicas, '2', false],
    ['one that has none just now', { replicas: 1 }, { observedGeneration: 2 }, '2', true],
    ['one with an old pod too', { replicas: 1 }, { ...replicas, replicas: 2 }, '2', true],
    ['one that is paused', { replicas: 1, paused: true }, { observedGeneration: 2 }, '2', false],
  ] as const)
    it(`${expected ? 'goes on' : 'is over'} for ${name}`, () =>
      assert.equal(isRollingOut({ metadata, spec, status }, [pod('p', 'a', READY, revision)]), expected));
});

describe('the advice when cluster DNS does not answer', () => {
  for (const [settings, isBetweenNodes, expected] of [
    [{}, true, /ChecksumOffloadBroken/],
    [{}, false, /run apply\.$/],
    [{ calico_vxlan_mode: 'Never' }, true, /run apply\.$/],
    [{ kube_network_plugin: 'flannel' }, true, /ethtool -K flannel\.1/],
  ] as const)
    it(`${JSON.stringify(settings)}, ${isBetweenNodes ? 'between nodes' : 'within a node'}`, () =>
      assert.match(dnsFix(plannedCluster([], settings), isBetweenNodes), expected));
});

describe("the scheduler's refusal of a pod", () => {
  const lease = (holderIdentity: string, second: number) => ({
    holderIdentity,
    renewTime: new Date(second * 1000).toISOString(),
  });
  for (const [name, now, isFinal] of [
    ['it has led for 20 s since', lease('a', 20), true],
    ['it has led for less', lease('a', 18), false],
    ['it has ended, and renews nothing', lease('a', 0), false],
    ['another has taken over', lease('b', 40), false],
  ] as const)
    it(`${isFinal ? 'stands' : 'may pass'} if ${name}`, () =>
      assert.equal(hasHadItsChance(lease('a', 0), now), isFinal));
});
