import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createAuthority, issueLeaf, type KeyPair } from '../../src/cluster/pki/certificates.js';
import type { CertificateStatus } from '../../src/core/public-results.js';
import { onEveryHost } from '../support/cluster.js';
import { useOperator } from '../support/day-two.js';
import { putFile, SSL } from '../support/faults.js';
import { useLab } from '../support/lab.js';
import { AS_AUTHORITY, certify, etcdFiles } from '../support/openssl.js';
import { blamed, mustSucceed, tsprovJson } from '../support/tsprov.js';

const MEMBERS = ['node1', 'node2', 'node3'];

describe("etcd's certificates", function () {
  this.timeout(240_000);
  this.bail(true);
  const lab = useLab({ kind: 'systemd', nodes: 3 });
  const operator = useOperator(lab);
  const certs = (...words: string[]) => operator().command('certs', ...words);
  const trusted = async () =>
    (await lab().output('node2', `cat ${SSL}/ca.pem`)).match(/-----BEGIN[^]+?END CERTIFICATE-----/g)!;

  async function fingerprints(isAuthority: boolean) {
    const certificates = (await mustSucceed(certs('list'))).certificates as CertificateStatus[];
    return certificates.filter((found) => found.isAuthority === isAuthority).map(({ fingerprint }) => fingerprint);
  }

  async function putPair(host: string, name: string, { certificate, key }: KeyPair) {
    await putFile(lab(), host, `${SSL}/${name}.pem`, certificate);
    await putFile(lab(), host, `${SSL}/${name}-key.pem`, key);
  }

  async function putExpiredLeaves(authority: KeyPair) {
    for (const { name, address } of lab().hosts) {
      const profile = {
        commonName: name,
        names: [address, '127.0.0.1'],
        usage: 'both',
        days: -0.01,
        keyType: 'ecdsa',
      } as const;
      for (const use of ['member', 'admin']) await putPair(name, `${use}-${name}`, await issueLeaf(profile, authority));
    }
    await onEveryHost(lab(), 'systemctl kill -s KILL etcd; systemctl restart --no-block etcd');
  }

  before(() => mustSucceed(operator().apply()));

  it('are all renewed under the same CA', async () => {
    const [authorities, leaves] = [await fingerprints(true), await fingerprints(false)];
    await operator().withoutLoss(() => mustSucceed(certs('renew')));
    assert.deepEqual(await fingerprints(true), authorities);
    assert.equal(new Set([...leaves, ...(await fingerprints(false))]).size, 12);
  });

  it('are renewed after they have expired', async () => {
    await operator().withoutLoss(async () => {
      const [certificate, key] = await Promise.all(
        ['ca', 'ca-key'].map((name) => lab().output('node1', `cat ${SSL}/${name}.pem`)),
      );
      await putExpiredLeaves({ certificate: certificate!, key: key! });
      assert.deepEqual(
        blamed(await tsprovJson(certs('list'))),
        MEMBERS.map((name) => `cert-expired ${name}`),
      );
      await mustSucceed(certs('renew'));
    });
  });

  it('get a new CA in stages, between which apply changes nothing and doctor finds no error', async () => {
    const [old] = await trusted();
    await operator().withoutLoss(async () => {
      await mustSucceed(certs('rotate-ca', '--stop-after', 'trust'));
      const [signer, next] = await trusted();
      assert.equal(signer, old);
      await operator().assertSettled();
      assert.match(JSON.stringify(await mustSucceed(operator().command('doctor'))), /rotation-unfinished/);
      await mustSucceed(certs('rotate-ca', 'etcd'));
      assert.deepEqual(await trusted(), [next]);
    });
    assert.deepEqual(await onEveryHost(lab(), 'ls /var/lib/tsprov/rotation'), ['', '', '']);
  });

  it('get a new CA after the old has expired', async () => {
    await operator().withoutLoss(async () => {
      const expired = await createAuthority('etcd-ca', -0.01, 'ecdsa');
      for (const name of MEMBERS) await putPair(name, 'ca', expired);
      await putExpiredLeaves(expired);
      assert.ok(blamed(await tsprovJson(operator().apply())).includes('cert-expired node1,node2,node3'));
      await mustSucceed(certs('rotate-ca'));
    });
  });

  it("move to the user's intermediate ECDSA CA only when asked", async () => {
    const folder = join(lab().dir, 'intermediate');
    const root = await certify(etcdFiles(join(folder, 'root')), {
      subject: '/CN=root',
      extensions: AS_AUTHORITY,
      keyType: 'rsa',
    });
    const own = await certify(etcdFiles(join(folder, 'etcd/ca')), {
      subject: '/CN=own',
      signer: root,
      extensions: AS_AUTHORITY,
    });
    operator().set('pki', { tsprov_pki_dir: folder });
    assert.deepEqual(blamed(await tsprovJson(operator().apply())), ['ca-mismatch']);
    await operator().withoutLoss(() => mustSucceed(certs('rotate-ca')));
    assert.deepEqual(await trusted(), [readFileSync(own.certificate, 'utf8').trim()]);
    assert.equal((await mustSucceed(certs('rotate-ca'))).changed, 0);
  });

  it("move to the user's finished certificates, whose CA's key no host ever gets", async () => {
    const folder = join(lab().dir, 'finished/etcd');
    const signer = await certify(etcdFiles(join(folder, 'ca')), {
      subject: '/CN=offline',
      extensions: AS_AUTHORITY,
      keyType: 'rsa',
    });
    for (const { name, address } of lab().hosts) {
      for (const use of ['member', 'admin', 'node']) {
        const extensions = [`subjectAltName=IP:${address},IP:127.0.0.1`];
        await certify(etcdFiles(join(folder, `${use}-${name}`)), { subject: '/CN=any', signer, extensions });
      }
    }
    rmSync(signer.key);
    operator().set('pki', { tsprov_pki_dir: join(folder, '..') });
    await operator().withoutLoss(() => mustSucceed(certs('rotate-ca')));
    assert.deepEqual(await onEveryHost(lab(), `ls ${SSL} | grep ^ca`), ['ca.pem', 'ca.pem', 'ca.pem']);
    operator().set('pki');
    await operator().assertSettled();
    assert.deepEqual(blamed(await tsprovJson(certs('renew'))), ['pki-files-missing node1,node2,node3']);
  });
});

describe('a member with its certificates in a folder of its own', function () {
  this.timeout(240_000);
  this.bail(true);
  const lab = useLab({ kind: 'systemd', nodes: 1 });
  const operator = useOperator(lab);
  const onHost = (script: string) => lab().output('node1', script);

  it('runs with them there, and has them renewed', async () => {
    operator().set('folder', { etcd_cert_dir: '/srv/etcd-pki/' });
    await mustSucceed(operator().apply());
    await mustSucceed(operator().command('certs', 'renew'));
    await onHost('test ! -e /etc/ssl/etcd && test -s /srv/etcd-pki/node-node1.pem');
    assert.match(await onHost('/usr/local/bin/etcdctl.sh endpoint health 2>&1'), /is healthy/);
    assert.equal((await mustSucceed(operator().apply())).changed, 0);
  });

  it('is refused another folder', async () => {
    const { findings, changed } = await tsprovJson(operator().apply('-e', 'etcd_cert_dir=/srv/etcd-other'));
    assert.equal(changed, 0);
    const messages = findings.map(({ message }) => message).join('\n');
    assert.match(messages, /etcd_cert_dir would change from \/srv\/etcd-pki to \/srv\/etcd-other/);
  });

  it('has a removed line undone once it counts as taken over', async () => {
    await onHost('echo ETCD_MAX_WALS=4 >> /etc/etcd.env; cd /var/lib/tsprov/has; mkdir inherited adopted');
    const running = () => onHost(`tr '\\0' '\\n' < /proc/$(pidof etcd)/environ | grep MAX_`);
    await mustSucceed(operator().apply('-e', 'etcd_max_wals=7', '-e', 'etcd_max_snapshots=3'));
    assert.deepEqual((await running()).split('\n').sort(), ['ETCD_MAX_SNAPSHOTS=3', 'ETCD_MAX_WALS=7']);
    assert.equal(await onHost('stat -c %a /var/lib/tsprov/edits.json'), '600');
    await mustSucceed(operator().apply());
    assert.equal(await running(), 'ETCD_MAX_WALS=4');
    assert.doesNotMatch(await onHost('cat /var/lib/tsprov/edits.json'), /MAX_/);
    assert.equal((await mustSucceed(operator().apply())).changed, 0);
  });

  it("loses them in a reset, which leaves the user's files there", async () => {
    await onHost('touch /srv/etcd-pki/mine.pem');
    await mustSucceed(operator().command('reset', '--yes'));
    assert.equal(await onHost('ls -A /srv/etcd-pki'), 'mine.pem');
  });
});
