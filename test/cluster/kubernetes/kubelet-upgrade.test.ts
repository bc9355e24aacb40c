import assert from 'node:assert/strict';
import { replacementProblem, upgradeBatches } from '../../../src/cluster/rollout/kubelet-upgrade.js';

describe('the order of an upgrade', () => {
  it('takes control-plane hosts and one worker alone, and then a fifth of the nodes at a time', () => {
    const hosts = 'wwcwwwwcww'.split('').map((role) => ({ role, isControlPlane: role === 'c' }));
    const batches = upgradeBatches(hosts, 10).map((batch) => batch.map(({ role }) => role).join(''));
    assert.deepEqual(batches, ['c', 'c', 'w', 'ww', 'ww', 'ww', 'w']);
  });
});

describe('whether a new kubelet has replaced the static pods', () => {
  const [oldApi, api, scheduler, own] = ['a', 'b', 'c', 'd'].map((digit) => digit.repeat(32));
  const names = ['kube-apiserver-node1', 'kube-scheduler-node1'];
  const pods = [
    { metadata: { name: names[0]!, uid: api } },
    { metadata: { name: names[1]!, uid: scheduler } },
    { metadata: { name: 'own-etcd-node1', uid: own } },
  ];
  const ordinary = '0f8fad5b-d9cb-469f-a165-70867728950e';
  const drivers = {
    systemd: (uid = '') => `0::/kubepods.slice/kubepods-pod${uid.replaceAll('-', '_')}.slice/cri-containerd-1f.scope`,
    cgroupfs: (uid = '') => `0::/kubepods/burstable/pod${uid}/1f`,
  };
  const cases: [title: string, running: (string | undefined)[], expected: string | undefined][] = [
    ['only the new pods', [api, scheduler], undefined],
    ['an old pod beside its successor', [oldApi, api, scheduler], "the old kubelet's static pods still run"],
    ['an old pod alone', [oldApi, scheduler], "the old kubelet's static pods still run"],
    ['a pod that has not started', [api], 'kube-scheduler-node1: it is being replaced'],
    ["the user's own pods of these programs", [api, scheduler, own, ordinary], undefined],
  ];
  for (const [driver, cgroupOf] of Object.entries(drivers)) {
    for (const [title, running, expected] of cases) {
      it(`${title}, under ${driver}`, () => {
        const cgroups = ['0::/system.slice/etcd.service', ...running.map((uid) => cgroupOf(uid))].join('\n');
        assert.equal(replacementProblem(names, pods, cgroups), expected);
      });
    }
  }
});
