import assert from 'node:assert/strict';
import { appendFileSync, copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { $ } from 'zx/core';
import type { Cluster } from '../../../src/cluster/hosts/cluster.js';
import { etcdTrustDomain } from '../../../src/cluster/components/etcd/trust.js';
import { createAuthority } from '../../../src/cluster/pki/certificates.js';
import { readSupplied } from '../../../src/cluster/pki/supplied.js';
import { AS_AUTHORITY, certify, etcdFiles, type Files } from '../../support/openssl.js';
import { hostSpec, plannedCluster } from '../specs.js';

describe("the user's own certificates", () => {
  let dir: string;
  let [root, ca, member]: Files[] = [];
  const read = () =>
    readSupplied(etcdTrustDomain(plannedCluster([hostSpec('n1')], { tsprov_pki_dir: dir }) as Cluster));
  const names = 'subjectAltName=IP:10.9.9.1,IP:127.0.0.1';
  const leaf = (signer: Files, ...extensions: string[]) => certify(member!, { subject: '/CN=m', signer, extensions });

  beforeEach(async () => {
    dir = mkdtempSync(join(tmpdir(), 'tsprov-pki-'));
    root = await certify(etcdFiles(join(dir, 'root')), { subject: '/CN=root', extensions: AS_AUTHORITY });
    ca = await certify(etcdFiles(join(dir, 'etcd/ca')), { subject: '/CN=own', signer: root, extensions: AS_AUTHORITY });
    member = etcdFiles(join(dir, 'etcd/member-n1'));
  });
  afterEach(() => rmSync(dir, { recursive: true, force: true }));

  it('read the same from a Windows editor, with the root first', () => {
    const [own, above] = [ca!, root!].map(({ certificate }) => readFileSync(certificate, 'utf8'));
    writeFileSync(ca!.certificate, `\uFEFFOur chain\n${above}\n${own}`.replaceAll('\n', '\r\n'));
    writeFileSync(ca!.key, `\uFEFF${readFileSync(ca!.key, 'utf8').replaceAll('\n', '\r\n')}`);
    assert.equal(read()!.authority.bundle, own! + above!);
  });

  it('may carry the intermediate in the leaf, under the root alone', async () => {
    await leaf(ca!, names);
    appendFileSync(member!.certificate, readFileSync(ca!.certificate));
    copyFileSync(root!.certificate, ca!.certificate);
    rmSync(ca!.key);
    assert.equal(read()!.leaves.size, 1);
  });

  const mistakes: [RegExp, () => unknown][] = [
    [/folder that does not exist/, () => rmSync(dir, { recursive: true })],
    [/is not the key of this CA/, () => copyFileSync(root!.key, ca!.key)],
    [/this key has no certificate/, () => rmSync(ca!.certificate)],
    [/no certificate in PEM/, () => writeFileSync(ca!.certificate, 'hello')],
    [/without a passphrase/, () => $`openssl pkey -in ${root!.key} -aes128 -passout pass:secret -out ${ca!.key}`],
    [/may not sign others/, () => certify(ca!, { subject: '/CN=leaf', signer: root!, extensions: [names] })],
    [
      /do not form one chain/,
      async () => appendFileSync(ca!.certificate, (await createAuthority('other', 9, 'ecdsa')).certificate),
    ],
    [
      /is valid only from/,
      async () => writeFileSync(ca!.certificate, (await createAuthority('old', -0.01, 'ecdsa')).certificate),
    ],
    [/another CA signed it/, () => leaf(root!, names)],
    [/it lacks 10\.9\.9\.1/, () => leaf(ca!, 'subjectAltName=IP:127.0.0.1')],
    [/lacks client authentication/, () => leaf(ca!, names, 'extendedKeyUsage=serverAuth')],
    [/its key is missing/, async () => rmSync((await leaf(ca!, names)).key)],
  ];
  for (const [message, spoil] of mistakes) {
    it(`are refused with: ${message.source}`, async () => {
      await spoil();
      assert.throws(read, { code: 'pki-invalid', message });
    });
  }
});
