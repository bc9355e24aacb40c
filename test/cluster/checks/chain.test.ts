import assert from 'node:assert/strict';
import fc from 'fast-check';
import { LINKS } from '../../../src/cluster/checks/causes.js';
import { chain, explain } from '../../../src/cluster/checks/chain.js';
import { finding, type Finding } from '../../../src/core/findings.js';

/** `code hosts subject`; a `?` before the code makes a warning. */
function found(text: string): Finding {
  const [code = '', hosts = '', ...words] = text.split(' ');
  return finding({
    code: code.replace('?', ''),
    severity: code.startsWith('?') ? 'warning' : 'error',
    hosts: hosts.split(',').filter((host) => host !== '-'),
    subject: words[0] ?? null,
    message: text,
    fix: '',
  });
}

/** `w` is a worker, `e` runs etcd alone, and the others do both. */
const named = (names: string) => names.split('').map((name) => ({ name }));
const ROLES = { etcdHosts: named('abce'), nodes: named('abcw') };

const shown = (findings: Finding[]) =>
  findings.map(({ code, hosts, causedBy }) => `${code} ${hosts.join() || '-'}${causedBy ? ` <- ${causedBy}` : ''}`);

describe('the causal chain', () => {
  const cases: Record<string, [given: string[], expected: string[]]> = {
    'runs from an unreachable host to the API server': [
      ['apiserver-down a', 'apiserver-etcd-unreachable a', 'quorum-lost b,c', 'ssh-unreachable b'],
      [
        'ssh-unreachable b',
        'quorum-lost b,c <- ssh-unreachable',
        'apiserver-etcd-unreachable a <- quorum-lost',
        'apiserver-down a <- apiserver-etcd-unreachable',
      ],
    ],
    'does not blame a lost quorum on a worker': [
      ['quorum-lost b,c', 'ssh-unreachable w'],
      ['quorum-lost b,c', 'ssh-unreachable w'],
    ],
    'puts a stalled API server under the etcd host that is away, and not under the worker': [
      ['ssh-unreachable w', 'ssh-unreachable e', 'apiserver-down a api-requests'],
      ['ssh-unreachable w', 'ssh-unreachable e', 'apiserver-down a <- ssh-unreachable'],
    ],
    'puts a stalled API server under a member that does not serve': [
      ['apiserver-down a api-requests', 'member-unhealthy e', 'ssh-unreachable w'],
      ['member-unhealthy e', 'apiserver-down a <- member-unhealthy', 'ssh-unreachable w'],
    ],
    'does not blame a stalled API server on a worker': [
      ['ssh-unreachable w', 'apiserver-down a api-requests'],
      ['ssh-unreachable w', 'apiserver-down a'],
    ],
    'does not blame an API server that has died on one member': [
      ['ssh-unreachable e', 'member-unhealthy b', 'apiserver-down a kube-apiserver'],
      ['ssh-unreachable e', 'member-unhealthy b', 'apiserver-down a'],
    ],
    'does not blame the way to etcd on a worker': [
      ['ssh-unreachable w', 'mtu-black-hole w', 'apiserver-etcd-unreachable a', 'member-unhealthy e'],
      [
        'ssh-unreachable w',
        'mtu-black-hole w',
        'member-unhealthy e',
        'apiserver-etcd-unreachable a <- member-unhealthy',
      ],
    ],
    "takes the API server's own host for the cause of its way to etcd": [
      ['apiserver-etcd-unreachable w', 'mtu-black-hole w'],
      ['mtu-black-hole w', 'apiserver-etcd-unreachable w <- mtu-black-hole'],
    ],
    'does not blame DNS on a host that runs no pods': [
      ['ssh-unreachable e', 'ssh-unreachable w', 'cluster-dns-failing -'],
      ['ssh-unreachable e', 'ssh-unreachable w', 'cluster-dns-failing - <- ssh-unreachable'],
    ],
    'gives a split etcd the hosts of its cause': [
      ['quorum-lost -', 'peer-port-blocked c', 'peer-port-blocked b'],
      ['peer-port-blocked c', 'quorum-lost b,c <- peer-port-blocked', 'peer-port-blocked b'],
    ],
    "does not explain a dead etcd by the kubelet's certificate": [
      ['unit-failed a etcd', 'pki-files-missing a kubernetes'],
      ['unit-failed a', 'pki-files-missing a'],
    ],
    "does not explain a dead etcd by another host's certificate": [
      ['unit-failed a etcd', 'pki-files-missing b etcd'],
      ['unit-failed a', 'pki-files-missing b'],
    ],
    'explains a node by an unfinished installation, not by the scheduler or a name in a certificate': [
      [
        'component-down a kube-scheduler',
        'cert-san-missing a kubernetes',
        'node-not-ready a',
        'partial-bootstrap - dns',
      ],
      ['component-down a', 'cert-san-missing a', 'partial-bootstrap -', 'node-not-ready a <- partial-bootstrap'],
    ],
    'explains a node by its pod network, whichever that is': [
      ['node-not-ready a', 'component-down a pod-network'],
      ['component-down a', 'node-not-ready a <- component-down'],
    ],
    'takes no warning for a cause, and puts it last': [
      ['?swap-enabled a', 'unit-failed a kubelet'],
      ['unit-failed a', 'swap-enabled a'],
    ],
  };
  for (const [name, [given, expected]] of Object.entries(cases))
    it(name, () => assert.deepEqual(shown(chain(given.map(found), ROLES)), expected));

  it('loses no finding, and puts each after its cause', () => {
    const codes = [...new Set(LINKS.flatMap((link) => [link, ...link.causes]).flatMap((each) => each.codes))];
    const text = fc.tuple(
      fc.constantFrom(...codes),
      fc.constantFrom('-', 'a', 'b', 'a,b'),
      fc.constantFrom('etcd', 'kubelet', 'kubernetes', 'pod-network', 'api-requests'),
    );
    const property = fc.property(
      fc.uniqueArray(
        text.map((words) => words.join(' ')),
        { maxLength: 30, size: 'max' },
      ),
      (given) => {
        const ordered = chain(given.map(found), ROLES);
        assert.equal(ordered.length, given.length);
        for (const [index, { causedBy }] of ordered.entries())
          assert.ok(causedBy === null || ordered.slice(0, index).some(({ code }) => code === causedBy));
      },
    );
    fc.assert(property, { seed: 4, numRuns: 300 });
  });
});

describe('the explanation of a failed run', () => {
  const cases: Record<string, [failures: string[], diagnosis: string[], expected: string[]]> = {
    'adds causes and consequences, and nothing else': [
      ['apiserver-etcd-unreachable a'],
      [
        'quorum-lost b,c',
        'apiserver-etcd-unreachable a again',
        'apiserver-down a',
        'partial-bootstrap w',
        'cert-expired w',
      ],
      [
        'quorum-lost b,c',
        'apiserver-etcd-unreachable a <- quorum-lost',
        'apiserver-down a <- apiserver-etcd-unreachable',
      ],
    ],
    'puts a timeout under what was found on its host': [
      ['wait-timed-out b'],
      ['cert-expired w', 'member-unhealthy b', 'peer-port-blocked b'],
      ['peer-port-blocked b', 'member-unhealthy b <- peer-port-blocked', 'wait-timed-out b <- peer-port-blocked'],
    ],
    'keeps a failure that nothing explains': [['command-failed a'], ['cert-expired w'], ['command-failed a']],
  };
  for (const [name, [failures, diagnosis, expected]] of Object.entries(cases))
    it(name, () => assert.deepEqual(shown(explain(failures.map(found), diagnosis.map(found), ROLES)), expected));
});
