import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { $ } from 'zx/core';
import { kubectl } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { useLab } from '../support/lab.js';
import { AS_AUTHORITY, certify } from '../support/openssl.js';
import { mustSucceed } from '../support/tsprov.js';

const CLIENTS = {
  'apiserver-kubelet-client': '/CN=kube-apiserver-kubelet-client',
  admin: '/O=kubeadm:cluster-admins/CN=kubernetes-admin',
  'super-admin': '/O=system:masters/CN=kubernetes-super-admin',
  'controller-manager': '/CN=system:kube-controller-manager',
  scheduler: '/CN=system:kube-scheduler',
  kubelet: '/O=system:nodes/CN=system:node:node1',
};

describe("Kubernetes under the user's intermediate ECDSA CA", function () {
  this.timeout(400_000);
  this.bail(true);
  const lab = useLab({ kind: 'node', preloaded: true, nodes: 1 });
  const operator = useOperator(lab);
  const files = (name: string) => ({
    certificate: join(lab().dir, `pki/kubernetes/${name}.crt`),
    key: join(lab().dir, `pki/kubernetes/${name}.key`),
  });
  let key: string;

  it('comes up on finished certificates, without the key of that CA', async () => {
    operator().list({ etcd: [1], workers: [1] });
    const root = await certify(files('root'), { subject: '/CN=root', extensions: AS_AUTHORITY, keyType: 'rsa' });
    const signer = await certify(files('ca'), { subject: '/CN=own', signer: root, extensions: AS_AUTHORITY });
    for (const [name, subject] of Object.entries(CLIENTS))
      await certify(files(`node1/${name}`), { subject, signer, extensions: ['extendedKeyUsage=clientAuth'] });
    const names = [
      'kubernetes',
      'kubernetes.default',
      'kubernetes.default.svc',
      'kubernetes.default.svc.cluster.local',
    ];
    const subjectNames = [
      ...names.map((name) => `DNS:${name}`),
      'IP:10.233.0.1',
      'IP:127.0.0.1',
      `IP:${lab().host('node1').address}`,
    ];
    await certify(files('node1/apiserver'), {
      subject: '/CN=api',
      signer,
      extensions: [`subjectAltName=${subjectNames.join()}`],
    });
    appendFileSync(signer.certificate, readFileSync(root.certificate));
    key = readFileSync(signer.key, 'utf8');
    rmSync(signer.key);
    operator().set('pki', { tsprov_pki_dir: join(lab().dir, 'pki') });
    await mustSucceed(operator().apply());
    await operator().assertSettled();
    assert.equal(await lab().output('node1', 'cd /etc/kubernetes/ssl; echo ca*'), 'ca.crt');
  });

  it('signs with that CA once it is given the key', async () => {
    appendFileSync(files('ca').key, key);
    await mustSucceed(operator().apply());
    await operator().assertSettled();
    const { stdout: request } = await $({ quiet: true })`openssl req -new -key ${files('root').key} -subj /CN=someone`;
    const spec = { request: btoa(request), signerName: 'kubernetes.io/kube-apiserver-client', usages: ['client auth'] };
    const object = {
      apiVersion: 'certificates.k8s.io/v1',
      kind: 'CertificateSigningRequest',
      metadata: { name: 'someone' },
      spec,
    };
    writeFileSync(join(lab().dir, 'request.json'), JSON.stringify(object));
    await kubectl(lab(), 'create', '-f', join(lab().dir, 'request.json'));
    await kubectl(lab(), 'certificate', 'approve', 'someone');
    await kubectl(lab(), 'wait', 'csr/someone', '--for', 'jsonpath={.status.certificate}', '--timeout', '90s');
  });
});
