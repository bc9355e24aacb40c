import assert from 'node:assert/strict';
import { etcdctl, kubectl, onEveryHost } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { plannedRestarts, planOf, stepsOf } from '../support/plan.js';
import { secretReadsDuring } from '../support/secret-watch.js';
import { mustSucceed, tsprovJson } from '../support/tsprov.js';

const KEY_FILE = '/etc/kubernetes/ssl/secrets_encryption.yaml';

describe('encryption at rest in a running cluster', function () {
  this.timeout(900_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', preloaded: true, nodes: 3 });
  const operator = useOperator(lab);
  const turn = (on: boolean) =>
    operator().set('encryption', {
      kube_encrypt_secret_data: on,
      kube_encryption_resources: ['secrets', 'configmaps'],
    });
  const plan = (...more: string[]) => planOf(['-i', lab().inventory, ...more]);
  const restartsIn = (text: string) =>
    Array.from(text.matchAll(/restart kube-apiserver on (\w+)/g), ([, host]) => host);

  /** The forms in which etcd holds the Secrets and ConfigMaps. */
  async function storedForms(): Promise<string[]> {
    const forms = new Set<string>();
    for (const resource of ['secrets', 'configmaps']) {
      const { kvs } = JSON.parse(await etcdctl(lab(), 'node1', `get --prefix /registry/${resource}/ -w json`));
      for (const { value } of kvs) forms.add(atob(value).startsWith('k8s:enc:secretbox:') ? 'encrypted' : 'clear');
    }
    return [...forms].sort();
  }

  async function applyWatched(...more: string[]): Promise<string> {
    let progress = '';
    const { reads, failures } = await secretReadsDuring(lab(), ['node1', 'node2', 'node3'], async () => {
      ({ progress } = await mustSucceed(operator().apply(...more)));
    });
    assert.deepEqual(failures, []);
    assert.ok(reads > 0);
    assert.equal(await kubectl(lab(), 'get', 'secret', 'old', '-o', 'jsonpath={.data.word}'), btoa('sesame'));
    return progress;
  }

  it('is on from the start', async () => {
    // Otherwise each restart of an API server ends the leaders, and the kubelet holds them back for up to a minute.
    operator().set('leases', {
      kube_controller_manager_leader_elect_lease_duration: '70s',
      kube_controller_manager_leader_elect_renew_deadline: '60s',
      kube_scheduler_leader_elect_lease_duration: '70s',
      kube_scheduler_leader_elect_renew_deadline: '60s',
    });
    operator().list({ etcd: [1], controlPlane: [1, 2], workers: [1, 2] });
    turn(true);
    await mustSucceed(operator().apply());
    await kubectl(lab(), 'create', 'secret', 'generic', 'old', '--from-literal=word=sesame');
    await kubectl(lab(), 'patch', 'secret', 'old', '-p', '{"immutable":true}');
    assert.deepEqual(await storedForms(), ['encrypted']);
  });

  it('refuses another cipher, key or list of resources before the first change', async () => {
    const changes = [
      { kube_encryption_algorithm: 'aescbc' },
      { kube_encrypt_token: 'k'.repeat(32) },
      { kube_encryption_resources: ['secrets'] },
      { kube_encrypt_secret_data: null },
    ];
    for (const change of changes) {
      const { findings, changed } = await tsprovJson(operator().apply('-e', JSON.stringify(change)));
      const errors = findings.filter(({ severity }) => severity === 'error').map(({ code }) => code);
      assert.deepEqual([errors, changed], [['setting-fixed'], 0], JSON.stringify(change));
    }
  });

  it('is turned off as planned, and fails no read', async () => {
    turn(false);
    assert.deepEqual(restartsIn(stepsOf(await plan()).join('\n')), ['node1', 'node2', 'node1', 'node2']);
    await applyWatched();
    assert.deepEqual(await storedForms(), ['clear']);
    const flags = await onEveryHost(lab(), 'cat /etc/kubernetes/manifests/* 2>/dev/null | grep -c encryption || true');
    assert.deepEqual(flags, ['0', '0', '0']);
  });

  it('is planned with a new key, and two restarts of each server', async () => {
    await onEveryHost(lab(), `rm -f ${KEY_FILE}`);
    turn(true);
    const steps = stepsOf(await plan());
    assert.match(steps.join('\n'), /create the encryption key on node1/);
    assert.deepEqual(restartsIn(steps.join('\n')), ['node1', 'node2', 'node1', 'node2']);
    assert.ok(steps.includes('encrypt any secrets and configmaps that etcd holds in clear text'));
  });

  it('writes no ciphertext while --limit leaves out a server without the key', async () => {
    assert.deepEqual(plannedRestarts(await plan('--limit', 'node1')), ['kube-apiserver node1']);
    assert.match(await applyWatched('--limit', 'node1'), /not encrypted until/);
    assert.deepEqual(await storedForms(), ['clear']);
  });

  it('is turned on together with a host that joins halfway, fails no read, and leaves no clear text', async () => {
    operator().list({ etcd: [1], controlPlane: [1, 2, 3], workers: [1, 2] });
    await applyWatched();
    assert.deepEqual(await storedForms(), ['encrypted']);
    assert.equal(new Set(await onEveryHost(lab(), `sha256sum ${KEY_FILE}`)).size, 1);
    await operator().assertSettled();
  });
});
