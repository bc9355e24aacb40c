import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { assertHealthyEtcd, kubectl, onEveryHost } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

const FEATURES = {
  kube_encrypt_secret_data: true,
  kubernetes_audit: true,
  kube_api_anonymous_auth: false,
  kube_reserved: true,
  kubectl_localhost: true,
  auto_renew_certificates: true,
};

describe("etcd in kubeadm's pods, with encryption and audit on", function () {
  this.timeout(900_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', nodes: 3 });
  const operator = useOperator(lab);

  it('comes up with no unit of its own, and holds only encrypted Secrets', async () => {
    operator().set('pods', { etcd_deployment_type: 'kubeadm', ...FEATURES });
    operator().list({ etcd: [1], workers: [1] });
    await mustSucceed(operator().apply());
    await operator().assertSettled();
    await mustSucceed(operator().command('doctor'));
    assert.equal(
      await lab().output('node1', 'ls /etc/etcd.env /etc/systemd/system/etcd.service /etc/ssl/etcd; true'),
      '',
    );
    await kubectl(lab(), 'create', 'secret', 'generic', 'hidden', '--from-literal', 'word=sesame');
    const stored = await lab().output('node1', '/usr/local/bin/etcdctl.sh get /registry/secrets/default/hidden');
    assert.match(stored, /k8s:enc:secretbox/);
    assert.match(await lab().output('node1', 'grep hidden /var/log/kubernetes/audit/*.log'), /"verb":"create"/);
  });

  it('has its certificates renewed by a timer', async () => {
    assert.ok(existsSync(join(lab().dir, 'artifacts/kubectl')));
    const sum = () => lab().output('node1', 'cksum /etc/kubernetes/ssl/apiserver.crt');
    const before = await sum();
    await lab().output('node1', 'systemctl is-active k8s-certs-renew.timer && systemctl start k8s-certs-renew.service');
    assert.notEqual(await sum(), before);
    await mustSucceed(operator().apply());
    await operator().assertSettled();
  });

  it('refuses to become a service, or to run alone', async () => {
    assert.ok(blamed(await tsprovJson(operator().apply('-e', 'etcd_deployment_type=host'))).includes('setting-fixed'));
    assert.equal((await tsprovJson(operator().apply('--tags', 'etcd'))).ok, false);
  });

  it('grows with the control plane', async () => {
    operator().list({ etcd: [1, 2, 3], controlPlane: [1, 2, 3], workers: [1] });
    await operator().withoutLoss(() => mustSucceed(operator().apply()));
  });

  it('puts back the one member that a wrong setting kills, and restarts one for a right setting', async () => {
    const outcome = await tsprovJson(operator().apply('-e', '{"etcd_extra_vars": {"ETCD_MAX_WALS": "many"}}'));
    assert.match(blamed(outcome).join('\n'), /^component-down node\d$/m);
    assert.deepEqual(await onEveryHost(lab(), 'grep -c many /etc/kubernetes/manifests/etcd.yaml; true'), [
      '0',
      '0',
      '0',
    ]);
    await assertHealthyEtcd(lab(), 3);
    // Each pod takes most of a minute, and the order of a whole roll is the same as for services.
    operator().set('rolled', {
      etcd_extra_vars: "{{ {'ETCD_MAX_WALS': '7'} if inventory_hostname == 'node1' else {} }}",
    });
    await operator().withoutLoss(() => mustSucceed(operator().apply()));
    assert.deepEqual(await onEveryHost(lab(), 'grep -c max-wals=7 /proc/$(pidof etcd)/cmdline; true'), ['1', '0', '0']);
  });

  it('shrinks with it', async () => {
    await mustSucceed(operator().command('remove-node', 'node3', '--yes'));
    operator().list({ etcd: [1, 2], controlPlane: [1, 2], workers: [1] });
    await assertHealthyEtcd(lab(), 2);
  });

  it("is restored from a snapshot, which spares a user's own etcd in a pod", async () => {
    const own = 'systemd-run --unit own-etcd unshare --net bash -c "exec -a etcd sleep 900"';
    await lab().output('node1', own);
    await operator().restoring((file) => mustSucceed(operator().command('etcd', 'restore', file, '--yes')));
    assert.equal(await lab().output('node1', 'systemctl is-active own-etcd'), 'active');
  });
});
