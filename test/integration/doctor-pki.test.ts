import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { mkdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { $ } from 'zx/core';
import { createAuthority, issueLeaf, type KeyPair, type LeafProfile } from '../../src/cluster/pki/certificates.js';
import { assertHealthyEtcd, etcdctl, eventually, onEveryHost } from '../support/cluster.js';
import { applyEtcd, chainOf, doctor, putFile, restartToDie, SSL, textOf, useEtcdLab } from '../support/faults.js';
import { blamed, mustSucceed, tsprov, tsprovJson } from '../support/tsprov.js';

describe('doctor, on faults of certificates', function () {
  this.timeout(120_000);
  const lab = useEtcdLab();
  const newAuthority = () => createAuthority('etcd-ca', 3650, 'ecdsa');

  async function putPair(host: string, base: string, { certificate, key }: KeyPair) {
    await putFile(lab(), host, `${base}.pem`, certificate);
    await putFile(lab(), host, `${base}-key.pem`, key);
  }

  async function memberPair(host: string, changes: Partial<LeafProfile>, authority?: KeyPair) {
    const [certificate, key] = await Promise.all(
      ['ca', 'ca-key'].map((name) => lab().output('node1', `cat ${SSL}/${name}.pem`)),
    );
    const names = ['127.0.0.1', lab().host(host).address];
    const profile = { commonName: `etcd-member-${host}`, names, usage: 'both', days: 365, keyType: 'ecdsa' } as const;
    return issueLeaf({ ...profile, ...changes }, authority ?? { certificate: certificate!, key: key! });
  }

  it('finds no fault in a healthy etcd, shows it on one screen, and writes a report without secrets', async () => {
    const screen = await tsprov(['status', '-i', lab().inventory]);
    assert.equal(screen.exitCode, 0, screen.stdout);
    assert.equal(
      screen.stdout.match(/^node\d +healthy.* 3\.\d+\.\d+ +\d+\.\d of 2048 MiB/gm)?.length,
      3,
      screen.stdout,
    );
    assert.equal(screen.stdout.match(/leader/g)?.length, 1);
    assert.match(screen.stdout, /^etcd CA +\d{4}-\d\d-\d\d \(\d+ days\)/m);

    await lab().output(
      'node2',
      `echo 'S3_SECRET=hunter2x' >> /etc/etcd.env; echo '10.9.9.9 n # swordfish9' >> /etc/hosts`,
    );
    const [file, folder] = [join(lab().dir, 'a report.tar.gz'), join(lab().dir, 'unpacked')];
    const outcome = await doctor(lab(), '--report', file, '-e', 'db_password=swordfish9');
    assert.deepEqual(blamed(outcome), []);
    assert.equal(outcome.report, file);
    assert.equal((await stat(file)).mode & 0o777, 0o600);
    await mkdir(folder);
    await $`tar -xzf ${file} -C ${folder}`;
    const { stdout: everything } = await $({ quiet: true })`tar -xzOf ${file}`;
    assert.doesNotMatch(everything, /hunter2x|swordfish9|PRIVATE KEY/);
    assert.match(
      await readFile(join(folder, 'tsprov-report/hosts/node2/configuration.txt'), 'utf8'),
      /ETCD_NAME="?node2[^]*S3_SECRET=\[removed\]/,
    );
    assert.match(
      await readFile(join(folder, 'tsprov-report/hosts/node3/etcd.log'), 'utf8'),
      /ready to serve client requests/,
    );
    assert.equal(JSON.parse(await readFile(join(folder, 'tsprov-report/status.json'), 'utf8')).members.length, 3);
    assert.deepEqual(blamed(await doctor(lab(), '--report', join(folder, 'no/such.tar.gz'))), ['report-unwritable']);
  });

  it("names a member's missing certificate folder as the reason why it died, and apply mends it", async () => {
    await lab().output('node3', `rm -r ${SSL}`);
    await restartToDie(lab(), 'node3');
    const outcome = await doctor(lab());
    assert.deepEqual(chainOf(outcome), ['pki-files-missing node3', 'unit-failed node3 <- pki-files-missing']);
    assert.match(textOf(outcome, 'pki-files-missing'), /member-node3\.pem: it does not exist/);
    await mustSucceed(applyEtcd(lab()));
    await assertHealthyEtcd(lab(), 3);
  });

  it("gives each host's fingerprint when one has another CA, and apply stops before it writes", async () => {
    const [old, other] = [await lab().output('node1', `cat ${SSL}/ca.pem`), await newAuthority()];
    await putPair('node1', `${SSL}/ca`, other);
    await putPair('node1', `${SSL}/member-node1`, await memberPair('node1', {}, other));
    await lab().output('node1', 'systemctl stop etcd; systemctl start --no-block etcd');
    await eventually(() => etcdctl(lab(), 'node2', 'get health'));
    await lab().output('node2', 'mv /usr/local/bin/etcdutl /root/');
    const refused = await tsprovJson(applyEtcd(lab()));
    await lab().output('node2', '! test -e /usr/local/bin/etcdutl && mv /root/etcdutl /usr/local/bin/');
    assert.deepEqual(chainOf(refused), ['ca-mismatch node1']);
    assert.equal(refused.changed, 0);
    const outcome = await doctor(lab());
    assert.deepEqual(chainOf(outcome), ['ca-mismatch node1', 'member-unhealthy node1 <- ca-mismatch']);
    const [first, second] = [other.certificate, old].map((pem) => new X509Certificate(pem).fingerprint256);
    assert.deepEqual(outcome.findings[0]!.evidence, [
      `node1: SHA-256 ${first}`,
      `node2: SHA-256 ${second}`,
      `node3: SHA-256 ${second}`,
    ]);
  });

  it('sees that running members trust an older CA than the one on every disk', async () => {
    const other = await newAuthority();
    for (const { name } of lab().hosts) {
      await putPair(name, `${SSL}/ca`, other);
      for (const use of ['member', 'admin'])
        await putPair(name, `${SSL}/${use}-${name}`, await memberPair(name, {}, other));
    }
    assert.deepEqual(blamed(await doctor(lab())), ['ca-mismatch node1', 'ca-mismatch node2', 'ca-mismatch node3']);
  });

  it('names an expired certificate, and warns of one that ends soon', async () => {
    await putPair('node2', `${SSL}/member-node2`, await memberPair('node2', { days: -0.01 }));
    await putPair('node3', `${SSL}/member-node3`, await memberPair('node3', { days: 9 }));
    const outcome = await doctor(lab());
    assert.deepEqual(chainOf(outcome), ['cert-expired node2', 'member-unhealthy node2 <- cert-expired']);
    assert.match(textOf(outcome, 'cert-expiring'), /^warning node3: .*member-node3\.pem/);
  });

  it('names an expired certificate that is served, although the file is good', async () => {
    await putPair('node2', '/root/old', await memberPair('node2', { days: -0.01 }));
    await lab().output(
      'node2',
      `sed -i -E 's#^(ETCD_(CERT|KEY)_FILE=.?)${SSL}/member-node2#\\1/root/old#' /etc/etcd.env; systemctl restart etcd`,
    );
    const outcome = await doctor(lab());
    assert.deepEqual(chainOf(outcome), ['cert-expired node2', 'member-unhealthy node2 <- cert-expired']);
    assert.match(textOf(outcome, 'cert-expired'), /the one served/);
  });

  it('names a certificate without the address that peers dial', async () => {
    await putPair('node2', `${SSL}/member-node2`, await memberPair('node2', { names: ['127.0.0.1'] }));
    const outcome = await doctor(lab());
    assert.deepEqual(chainOf(outcome), ['cert-san-missing node2']);
    assert.ok(textOf(outcome, 'cert-san-missing').includes(`it lacks ${lab().host('node2').address}`));
  });

  it("finds no error in an etcd with another installer's certificates and settings", async () => {
    for (const { name } of lab().hosts) await putPair(name, `${SSL}/member-${name}`, await memberPair(name, {}));
    await onEveryHost(
      lab(),
      String.raw`rm -r /var/lib/tsprov; sed -i -E 's/"//g; /^ETCD_(NAME|INITIAL_CLUSTER)=/s/node/etcd/g' /etc/etcd.env`,
    );
    const outcome = await doctor(lab(), '-e', 'container_manager=crio', '-e', 'kube_network_plugin=weave');
    assert.deepEqual(blamed(outcome), []);
    assert.match(textOf(outcome, 'variable-unsupported'), /^warning/);
  });

  it("reads an etcd that is laid out as kubeadm's static pod", async () => {
    const pod = String.raw`mkdir -p /etc/kubernetes/manifests /etc/kubernetes/ssl/etcd; cd /etc/kubernetes/ssl/etcd
      cp ${SSL}/ca.pem ca.crt; cp ${SSL}/ca-key.pem ca.key
      for name in server peer healthcheck-client; do cp ${SSL}/member-node?.pem $name.crt; cp ${SSL}/member-*-key.pem $name.key; done
      . /etc/etcd.env; rm -r /etc/etcd.env /var/lib/tsprov ${SSL}/admin-*
      echo "spec: {containers: [{command: [etcd, '--name=$ETCD_NAME', '--initial-advertise-peer-urls=$ETCD_INITIAL_ADVERTISE_PEER_URLS',
        --trusted-ca-file=$PWD/ca.crt, --peer-cert-file=$PWD/peer.crt, --peer-key-file=$PWD/peer.key]}]}" > ../../manifests/etcd.yaml`;
    await onEveryHost(lab(), pod);
    try {
      const { members } = await mustSucceed(['status', '-i', lab().inventory]);
      assert.deepEqual(
        (members as { state: string }[]).map(({ state }) => state),
        ['healthy', 'healthy', 'healthy'],
      );
      await lab().output('node3', 'systemctl stop etcd');
      await eventually(
        async () =>
          assert.deepEqual(chainOf(await tsprovJson(['status', '-i', lab().inventory])), ['member-unhealthy node3']),
        10,
      );
    } finally {
      await onEveryHost(lab(), 'rm -r /etc/kubernetes');
    }
  });
});
