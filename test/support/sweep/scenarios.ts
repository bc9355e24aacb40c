// Every command that logs in, with what its "ok" has to mean.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { verifySnapshot } from '../../../src/cluster/components/etcd/snapshot-file.js';
import { assertHealthyEtcd, etcdctl, eventually, kubectl, onEveryHost } from '../cluster.js';
import type { Operator } from '../day-two.js';
import { mustSucceed, type JsonOutcome } from '../tsprov.js';
import { OF_A_BUSY_MACHINE } from './strike.js';
import type { Scenario } from './sweep.js';

const SSL = '/etc/ssl/etcd/ssl';
const LEFTOVERS =
  'ls -d /var/lib/etcd /var/lib/tsprov /etc/kubernetes /etc/etcd.env 2>/dev/null; pidof etcd kubelet; true';

const newPath = ({ lab }: Operator) => join(lab.dir, randomUUID());
const last = ({ lab }: Operator) => lab.hosts.at(-1)!.name;
const onlyEtcd = ({ lab }: Operator) => (lab.kind === 'node' ? [] : ['--tags', 'etcd']);
const apply = (operator: Operator) => eventually(() => mustSucceed(operator.apply()), 60);
const reset = (operator: Operator) => operator.command('reset', '--yes');
const remove = (operator: Operator) => operator.command('remove-node', last(operator), '--yes');

async function assertSettled(operator: Operator): Promise<void> {
  const { changed, progress } = await apply(operator);
  assert.equal(changed, 0, `it left something to do:\n${progress}`);
}

/** A command that only looks, and has to see what it sees when undisturbed. */
function looking(name: string, args: (operator: Operator) => string[], gist: (outcome) => unknown): Scenario {
  return {
    name,
    prepare: (operator) => operator.command(...name.split(' '), ...args(operator)),
    verify: (_, outcome, usual) => assert.deepEqual(gist(outcome), gist(usual)),
  };
}

/** A command after which what `script` prints on each host is all new. */
function replacing(name: string, script: string): Scenario {
  const before = new Map<Operator, string[]>();
  const lines = async ({ lab }: Operator) => (await onEveryHost(lab, script)).join('\n').split('\n').filter(Boolean);
  return {
    name,
    async prepare(operator) {
      before.set(operator, await lines(operator));
      return operator.command(...name.split(' '), '--yes');
    },
    async verify(operator) {
      const now = await lines(operator);
      assert.equal(now.length, before.get(operator)!.length);
      assert.deepEqual(
        now.filter((line) => before.get(operator)!.includes(line)),
        [],
      );
      await assertSettled(operator);
    },
  };
}

const codesOf = ({ findings }: JsonOutcome) => findings.map(({ code }) => code);
const states = (items: { name: string; state: string }[]) => items.map(({ name, state }) => `${name} ${state}`).sort();
let snapshotCount = 20_000;

const ON_ANY_CLUSTER: Scenario[] = [
  {
    name: 'first apply',
    prepare: (operator) => mustSucceed(reset(operator)).then(() => operator.apply()),
    verify: assertSettled,
    replaces: ['data'],
  },
  {
    name: 'apply with a new host',
    prepare: (operator) => eventually(() => mustSucceed(remove(operator)), 60).then(() => operator.apply()),
    verify: assertSettled,
  },
  {
    name: 'apply with a new setting',
    prepare(operator) {
      const ofNodes = operator.lab.kind === 'node' && { kubelet_max_pods: 100 + (snapshotCount % 10) };
      operator.set('setting', ofNodes || { etcd_snapshot_count: snapshotCount });
      snapshotCount += 1;
      return operator.apply();
    },
    verify: assertSettled,
  },
  {
    name: 'apply with nothing to do',
    prepare: (operator) => operator.apply(),
    verify: (_, { changed }) => assert.equal(changed, 0),
  },
  looking('plan', onlyEtcd, ({ changes }) => changes),
  {
    name: 'doctor',
    prepare: (operator) => operator.command('doctor', ...onlyEtcd(operator)),
    verify: (_, outcome, usual) =>
      assert.deepEqual(
        codesOf(usual).filter((code) => ![...OF_A_BUSY_MACHINE, ...codesOf(outcome)].includes(code)),
        [],
      ),
  },
  looking(
    'status',
    () => [],
    ({ members, nodes, certificates }) => [states(members), states(nodes), certificates.length],
  ),
  looking(
    'certs list',
    () => [],
    ({ certificates }) => certificates.map(({ fingerprint }) => fingerprint).sort(),
  ),
  looking(
    'certs export',
    (operator) => [newPath(operator)],
    ({ files }) => files.map((path) => [basename(path), readFileSync(path, 'utf8')]),
  ),
  replacing(
    'certs renew',
    `sha256sum ${SSL}/member-$(hostname).pem /etc/kubernetes/ssl/apiserver.crt 2>/dev/null; true`,
  ),
  {
    name: 'remove-node',
    prepare: (operator) => apply(operator).then(() => remove(operator)),
    async verify(operator, outcome) {
      const { lab } = operator;
      if (lab.kind === 'node') assert.equal(await kubectl(lab, 'get', 'nodes', '-o', 'name'), 'node/node1');
      else await eventually(() => assertHealthyEtcd(lab, 2), 30);
      // A host may be dead when it is removed. It is then cleaned by a later run.
      if (codesOf(outcome).includes('removal-incomplete')) await eventually(() => mustSucceed(remove(operator)), 150);
      assert.equal(await lab.output(last(operator), LEFTOVERS), '');
    },
    finish: apply,
  },
  {
    name: 'reset',
    prepare: (operator) => apply(operator).then(() => reset(operator)),
    verify: async ({ lab }) => assert.equal((await onEveryHost(lab, LEFTOVERS)).join(''), ''),
    finish: apply,
    replaces: ['data', 'CA'],
  },
];

export const ETCD_SCENARIOS: Scenario[] = [
  { ...replacing('certs rotate-ca', `sha256sum ${SSL}/ca.pem ${SSL}/member-$(hostname).pem`), replaces: ['CA'] },
  {
    name: 'etcd restore',
    async prepare(operator) {
      const file = newPath(operator);
      await eventually(() => etcdctl(operator.lab, 'node1', 'put restored yes'), 30);
      await mustSucceed(operator.command('etcd', 'snapshot', file));
      await etcdctl(operator.lab, 'node1', 'put restored no');
      return operator.command('etcd', 'restore', file, '--yes');
    },
    async verify(operator) {
      await assertSettled(operator);
      for (const { name } of operator.lab.hosts)
        assert.equal(await etcdctl(operator.lab, name, 'get --print-value-only restored'), 'yes');
    },
    replaces: ['data'],
  },
  ...ON_ANY_CLUSTER,
  {
    name: 'etcd snapshot',
    async prepare(operator) {
      const file = newPath(operator);
      await eventually(() => etcdctl(operator.lab, 'node1', `put saved ${file}`), 30);
      return operator.command('etcd', 'snapshot', file, '--yes');
    },
    async verify(_, { snapshot }) {
      const { file } = snapshot as { file: string };
      await verifySnapshot(file, new AbortController().signal);
      assert.ok(readFileSync(file).includes(file), 'the snapshot lacks the last write');
    },
  },
  {
    name: 'etcd defrag',
    prepare: (operator) => operator.command('etcd', 'defrag'),
    verify: (_, { progress }) => assert.equal(new Set(progress.match(/defragment etcd on \w+/g)).size, 3),
  },
];

export const KUBERNETES_SCENARIOS: Scenario[] = [
  {
    name: 'kubeconfig',
    prepare: (operator) => operator.command('kubeconfig', '--output', newPath(operator), '--yes'),
    verify: async ({ lab }, { kubeconfig }) =>
      assert.equal(
        await eventually(() => kubectl(lab, '--kubeconfig', String(kubeconfig), 'get', '--raw', '/readyz'), 60),
        'ok',
      ),
  },
  ...ON_ANY_CLUSTER,
];
