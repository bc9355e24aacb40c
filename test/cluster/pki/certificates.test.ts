import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { connect, createServer } from 'node:tls';
import { decideAuthority, type AuthorityCopy } from '../../../src/cluster/pki/authority.js';
import {
  createAuthority,
  DAY_MS,
  issueLeaf,
  type KeyPair,
  type LeafProfile,
} from '../../../src/cluster/pki/certificates.js';
import { leafFlaw } from '../../../src/cluster/pki/inspect.js';
import { parseCertificates } from '../../../src/core/pem.js';

const profile: LeafProfile = {
  commonName: 'etcd-member-my_höst',
  organization: 'system:nodes',
  names: ['node1', '127.0.0.1', 'fd00::1', '*.example.test'],
  usage: 'both',
  days: 365,
  keyType: 'ecdsa',
};

describe('certificates', () => {
  for (const keyType of ['ecdsa', { rsaBits: 2048 }] as const) {
    it(`from a CA of ${JSON.stringify(keyType)} carry a mutual TLS handshake`, async () => {
      const authority = await createAuthority('ca', 36500, keyType);
      const leaf = await issueLeaf({ ...profile, keyType }, authority);
      const options = { ca: authority.certificate, cert: leaf.certificate, key: leaf.key };
      const server = createServer({ ...options, requestCert: true }).listen(0, '127.0.0.1');
      await once(server, 'listening');
      const client = connect({ ...options, host: '127.0.0.1', port: (server.address() as AddressInfo).port });
      const [[accepted]] = await Promise.all([once(server, 'secureConnection'), once(client, 'secureConnect')]);
      assert.equal(accepted.getPeerCertificate().subject.CN, profile.commonName);
      client.destroy();
      accepted.destroy();
      server.close();
    });
  }

  describe('are reissued', () => {
    let ca: KeyPair, other: KeyPair, leaf: KeyPair;
    before(async () => {
      [ca, other] = await Promise.all([createAuthority('ca', 10, 'ecdsa'), createAuthority('ca', 10, 'ecdsa')]);
      leaf = await issueLeaf(profile, ca);
    });
    const reason = (found: Partial<KeyPair>, wanted = profile, signer = ca, days = 0) =>
      leafFlaw(found, wanted, parseCertificates(signer.certificate)[0], Date.now() + days * DAY_MS)?.reason;

    it('not while they serve', () =>
      assert.equal(reason(leaf, { ...profile, names: ['fd00:0::1', 'NODE1'] }), undefined));
    const cases: [string, () => string | undefined][] = [
      ['it does not exist', () => reason({ key: leaf.key })],
      ['it cannot be read', () => reason({ ...leaf, certificate: leaf.certificate.slice(0, 200) })],
      ['its key is missing or does not match', () => reason({ ...leaf, key: ca.key })],
      ['another CA signed it', () => reason(leaf, profile, other)],
      ['it expires on', () => reason(leaf, profile, ca, 340)],
      ['it expired on', () => reason(leaf, profile, ca, 366)],
      ['it is not for other', () => reason(leaf, { ...profile, commonName: 'other' })],
      ['it lacks 10.0.0.9, node', () => reason(leaf, { ...profile, names: ['node1', '10.0.0.9', 'node'] })],
    ];
    for (const [expected, actual] of cases)
      it(`when ${expected}`, () => assert.match(actual() ?? '', new RegExp(`^${expected}`)));
  });
});

describe('the decision on a CA', () => {
  let a: KeyPair, b: KeyPair;
  before(
    async () => ([a, b] = await Promise.all([createAuthority('ca', 10, 'ecdsa'), createAuthority('ca', 10, 'ecdsa')])),
  );
  const decide = (held: Partial<KeyPair>[], dependants: string[] = []) => {
    const copies = held.map(({ certificate, key }, index): AuthorityCopy => ({
      host: `n${index + 1}`,
      certificate,
      key,
    }));
    const decision = decideAuthority({ label: 'CA', path: '/ca.pem', copies, dependants });
    if (decision.kind === 'refuse') return `${decision.finding.code} ${decision.finding.hosts.join()}`;
    return decision.kind === 'use' ? `use ${decision.authority.key === a.key ? 'with' : 'without'} key` : 'create';
  };
  const cases: [string, () => string, string][] = [
    ['bare hosts', () => decide([{}, {}]), 'create'],
    ['a key whose certificate never landed', () => decide([{ key: a.key }, {}]), 'create'],
    ['one copy, not on the first host', () => decide([{}, a, {}]), 'use with key'],
    [
      'the key on another host than the certificate',
      () => decide([{ certificate: a.certificate, key: b.key }, { key: a.key }]),
      'use with key',
    ],
    ['no key', () => decide([{ certificate: a.certificate }]), 'use without key'],
    ['one damaged copy', () => decide([{ certificate: 'x' }, a]), 'use with key'],
    ['only a damaged copy', () => decide([{ certificate: '' }, {}]), 'pki-files-missing n1'],
    ['data but no CA', () => decide([{}, {}], ['n2']), 'pki-files-missing n2'],
    ['one host differs', () => decide([b, a, a]), 'ca-mismatch n1'],
    ['a tie', () => decide([a, b, {}]), 'ca-mismatch n1,n2'],
  ];
  for (const [name, actual, expected] of cases) it(`${name}: ${expected}`, () => assert.equal(actual(), expected));
});
