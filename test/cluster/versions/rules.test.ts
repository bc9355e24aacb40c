import assert from 'node:assert/strict';
import {
  ciliumVersionProblem,
  snapshotVersionProblem,
  etcdVersionProblem,
  kubernetesVersionProblem,
  type KubernetesVersions,
} from '../../../src/cluster/spec/versions/rules.js';

describe("etcd's version rules", () => {
  const cases: [running: string[], wanted: string, instead: string | undefined][] = [
    [[], '3.6.1', undefined],
    [['3.5.16'], '3.5.9', undefined],
    [['3.4.23'], '3.5.16', undefined],
    [['3.4.23', '3.5.16'], '3.4.23', undefined],
    [['3.5.16'], '3.4.23', 'a 3.5 release'],
    [['3.4.23', '3.5.26'], '3.6.1', 'a 3.5 release first'],
    [['3.5.31', '3.5.33'], '3.6.1', '3.5.33 first'],
    [['3.5.32', '3.6.1'], '3.6.1', undefined],
    [['3.6.10'], '3.7.1', '3.6.14 first'],
    [['3.6.11'], '3.7.1', undefined],
  ];
  for (const [running, wanted, instead] of cases)
    it(`${running.join()} to ${wanted}`, () => assert.equal(etcdVersionProblem(running, wanted)?.instead, instead));
});

describe("Kubernetes' version rules", () => {
  const at33 = { apiServers: ['1.33.4'], kubelets: ['1.33.4'], heldApiServers: [], changesKubelets: true };
  const cases: [name: string, found: Partial<KubernetesVersions>, wanted: string, problem: RegExp | undefined][] = [
    ['the next minor', {}, '1.34.3', undefined],
    ['an older patch', {}, '1.33.1', undefined],
    ['a skipped minor', {}, '1.35.0', /cannot skip/],
    ['an older minor', {}, '1.32.3', /back to/],
    ['going back halfway', { apiServers: ['1.34.3', '1.33.4'] }, '1.33.4', undefined],
    ['a worker before its control plane', { heldApiServers: ['1.33.4'] }, '1.34.3', /must not be newer/],
    ['a worker after its control plane', { apiServers: ['1.34.3'], heldApiServers: ['1.34.3'] }, '1.34.3', undefined],
    ['a kubelet three minors behind', { kubelets: ['1.31.4'] }, '1.34.3', undefined],
    ['a kubelet four minors behind', { kubelets: ['1.30.4'] }, '1.34.3', /does not support/],
  ];
  for (const [name, found, wanted, problem] of cases)
    it(name, () =>
      assert.match(kubernetesVersionProblem({ ...at33, ...found }, wanted)?.message ?? '', problem ?? /^$/),
    );
});

describe("Cilium's version rules", () => {
  for (const [running, wanted, instead] of [
    [undefined, '1.20.1', undefined],
    ['1.19.6', '1.20.1', undefined],
    ['1.19.6', '1.18.6', undefined],
    ['1.18.6', '1.20.1', 'a 1.19 release first'],
    ['1.20.1', '1.18.6', 'a 1.19 release first'],
  ] as const)
    it(`${running} to ${wanted}`, () => assert.equal(ciliumVersionProblem(running, wanted)?.instead, instead));
});

describe("a snapshot's versions", () => {
  for (const [name, saved, wanted, isRefused] of [
    ['Kubernetes', undefined, '1.36.4', false],
    ['Kubernetes', '1.34.3', '1.35.8', false],
    ['Kubernetes', '1.34.3', '1.36.4', true],
    ['Kubernetes', '1.36.4', '1.34.3', true],
    ['etcd', '3.5.33', '3.6.14', false],
    ['etcd', '3.5.33', '3.5.16', false],
    ['etcd', '3.6.14', '3.5.33', true],
  ] as const)
    it(`${name} ${saved} under ${wanted} is ${isRefused ? '' : 'not '}refused`, () =>
      assert.equal(snapshotVersionProblem(name, saved, wanted) !== undefined, isRefused));
});
