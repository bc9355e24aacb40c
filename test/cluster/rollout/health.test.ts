import assert from 'node:assert/strict';
import { whyApiServerStays, withGainedWords } from '../../../src/cluster/components/control-plane/put-back.js';
import { replacementProblem } from '../../../src/cluster/components/kubelet/service.js';
import { parseStaticPod } from '../../../src/cluster/components/kubelet/static-pod.js';
import { criErrorIn } from '../../../src/cluster/components/runtime/service.js';
import { reportedProblems } from '../../../src/cluster/rollout/health.js';
import { parseMarks } from '../../../src/cluster/rollout/marks.js';

const at = (second: number) => new Date(second * 1000).toISOString();
const ready = (status: string, message?: string, second = 0) => ({
  metadata: { name: 'a', namespace: 'default' },
  spec: {},
  status: { phase: 'Running', conditions: [{ type: 'Ready', status, message, lastTransitionTime: at(second) }] },
});

describe('what the API says against a node that was restarted at second 100', () => {
  const ofNode = {
    name: 'a',
    labels: { tier: 'control-plane' },
    ownerReferences: [{ kind: 'Node', controller: true }],
  };
  const staticPod = { ...ready('False', '', 101), metadata: ofNode };
  const cordoned = { ...ready('True'), metadata: { annotations: { 'tsprov/cordoned': 'true' } } };
  const cases: [title: string, report: object, now: number, checks: string][] = [
    ['nothing', {}, 105, ''],
    ['a lease that the old kubelet renewed', { renewed: at(99.5) }, 105, 'lease'],
    ['no lease', { renewed: undefined }, 105, 'lease'],
    ['a lease that has not been renewed since', {}, 120, 'lease'],
    ['a first lease, ahead of the pods', {}, 102, 'workloads'],
    ['a dead runtime', { node: ready('False', 'container runtime is down') }, 105, 'ready'],
    ['no pod network', { node: ready('False', 'NetworkReady=false') }, 105, 'pods'],
    ['a system pod', { systemPods: [ready('False')] }, 105, 'pods'],
    ['a pod that has turned unready', { pods: [ready('False', '', 101)] }, 105, 'workloads'],
    ['not one that was unready before', { pods: [ready('False', '', 50)] }, 105, ''],
    ["nor one of the control plane's", { pods: [staticPod] }, 105, ''],
    ['unless the node is being upgraded', { pods: [staticPod], node: cordoned }, 105, 'workloads'],
    ['nor one that stays so', { pods: [ready('False', '', 101)], renewed: at(145) }, 150, ''],
  ];
  for (const [title, changes, now, checks] of cases)
    it(`is ${title}`, () => {
      const report = { node: ready('True'), renewed: at(101), systemPods: [], pods: [], ...changes };
      assert.equal(
        Object.keys(reportedProblems(report, { now: now * 1000, since: 100_000, isKubeletNew: true })).join(),
        checks,
      );
    });
});

describe("a node's marks", () => {
  it('excuse nothing when they are empty, as the first release left them', () =>
    assert.deepEqual(parseMarks('kubelet\n'), { marked: ['kubelet'], excused: [] }));

  it('excuse what all of them do', () =>
    assert.deepEqual(parseMarks('containerd pods routes\nkubelet pods\n'), {
      marked: ['containerd', 'kubelet'],
      excused: ['pods'],
    }));
});

describe('a new kubelet', () => {
  const pods = ['b', 'c'].map((uid) => ({ metadata: { name: uid, uid } }));
  it('has replaced the static pods once none of the old ones runs', () => {
    assert.equal(replacementProblem(pods, ['b', 'c']), undefined);
    assert.match(replacementProblem(pods, ['a', 'b', 'c'])!, /old kubelet/);
  });
});

describe("containerd's list of plugins", () => {
  const entry = (type: string, id: string, error?: string) =>
    `Type:     io.containerd.${type}\nID:       ${id}\n${error ? `Error:   \n          Code:     Unknown\n          Message:  ${error}\n` : ''}\n`;
  it('shows an error of CRI, in either major release, and no other', () => {
    const others = entry('snapshotter.v1', 'zfs', 'skip plugin');
    assert.equal(criErrorIn(others + entry('grpc.v1', 'cri')), undefined);
    assert.equal(criErrorIn(others + entry('grpc.v1', 'cri', 'invalid plugin config')), 'invalid plugin config');
    assert.equal(criErrorIn(entry('cri.v1', 'images', 'invalid image config') + others), 'invalid image config');
  });
});

describe('the way back of an API server', () => {
  const manifest = (version: string, ...flags: string[]) =>
    JSON.stringify({
      spec: { containers: [{ image: `kube-apiserver:v${version}`, command: ['kube-apiserver', ...flags] }] },
    });
  const KEY = '--encryption-provider-config=/key';

  it('keeps the key that Secrets may be encrypted with by now, and loses the wrong flag', () => {
    const restored = withGainedWords(manifest('1.34.3', '--v=1'), manifest('1.34.3', '--wrong', KEY), [KEY]);
    assert.deepEqual([...parseStaticPod(restored)!.flags.keys()], ['v', 'encryption-provider-config']);
  });

  it('is otherwise the very file', () =>
    assert.equal(withGainedWords(manifest('1.34.3'), manifest('1.34.3', '--wrong'), [KEY]), manifest('1.34.3')));

  it('is closed once it has served as another minor release, or with another key', () => {
    const stays = (...present: Parameters<typeof manifest>) =>
      whyApiServerStays(manifest('1.33.4'), manifest(...present));
    assert.deepEqual(
      [stays('1.34.3'), stays('1.33.4', KEY), stays('1.33.5', '--v=1')],
      ['as 1.34', 'with its new encryption', undefined],
    );
  });
});
