import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { servingFindings } from '../../../src/cluster/checks/pki/kubelet-serving.js';
import { endingOf, planServing } from '../../../src/cluster/components/control-plane/kubelet-serving.js';
import { createAuthority, DAY_MS, issueLeaf } from '../../../src/cluster/pki/certificates.js';
import { surveyedCluster } from '../checks/host/readings.js';

const [ours, other] = await Promise.all(['ours', 'other'].map((name) => createAuthority(name, 3650, 'ecdsa')));
const host = { name: 'a', nodeName: 'a' };
const EXPIRED = -0.01;

async function leaf({ days = 365, commonName = 'system:node:a', signer = ours } = {}) {
  const pair = await issueLeaf({ commonName, names: ['a'], usage: 'server', days, keyType: 'ecdsa' }, signer);
  return new X509Certificate(pair.certificate);
}

describe("a kubelet's serving certificate", () => {
  for (const [kubelet, expected] of [
    ['', 'self-signed /var/lib/kubelet/pki/kubelet.crt'],
    ['tlsCertFile: ""\nserverTLSBootstrap: false\n', 'self-signed /var/lib/kubelet/pki/kubelet.crt'],
    ['# serverTLSBootstrap: true\n', 'self-signed /var/lib/kubelet/pki/kubelet.crt'],
    ['serverTLSBootstrap: True\r\n', 'requested /var/lib/kubelet/pki/kubelet-server-current.pem'],
    ['A="--rotate-server-certificates --cert-dir=/p"\n', 'requested /p/kubelet-server-current.pem'],
    ['A="--cert-dir /p --rotate-server-certificates=false"\nserverTLSBootstrap: true\n', 'self-signed /p/kubelet.crt'],
    ['tlsCertFile: "/own.crt"\n', 'supplied /own.crt'],
    ['tlsCertFile: own.crt\n', 'supplied /etc/kubernetes/own.crt'],
  ])
    it(`with ${JSON.stringify(kubelet)} is ${expected}`, () => {
      const { origin, certificate } = surveyedCluster([{ kubelet }]).hosts[0].survey.resources.kubelet.serving;
      assert.equal(`${origin} ${certificate}`, expected);
    });

  for (const [days, left, ends] of [
    [365, 31, false],
    [365, 29, true],
    [10, 2, false],
    [10, 0.5, true],
  ] as const)
    it(`with ${left} of ${days} days left ${ends ? 'is' : 'is not'} ending`, async () => {
      const now = Date.now() + (days - left) * DAY_MS;
      assert.equal(endingOf(await leaf({ days }), now) !== undefined, ends);
    });

  const signer = { bundle: ours.certificate, key: ours.key };
  for (const [title, origin, given, expected] of [
    ['sound', 'self-signed', {}, 'keep'],
    ['sound, in a renewal', 'self-signed', { renews: true }, 'renew'],
    ['expired', 'self-signed', { days: EXPIRED }, 'renew'],
    ['expired, in an adopted cluster', 'self-signed', { days: EXPIRED, adoption: {} }, 'keep'],
    ['in a renewal of an adopted cluster', 'self-signed', { renews: true, adoption: {} }, 'renew'],
    ['in a renewal', 'supplied', { renews: true }, 'cannot'],
    ['sound', 'requested', {}, 'keep'],
    ['expired', 'requested', { days: EXPIRED }, 'renew'],
    ['of another CA', 'requested', { renews: true, signer: other }, 'cannot'],
    ['of another node', 'requested', { renews: true, commonName: 'system:node:b' }, 'cannot'],
    ["without the CA's key", 'requested', { renews: true, authority: { ...signer, key: undefined } }, 'cannot'],
    [
      'while a new CA is trusted',
      'requested',
      { authority: { ...signer, bundle: ours.certificate + other.certificate } },
      'keep',
    ],
    [
      'once a new CA signs',
      'requested',
      { authority: { key: other.key, bundle: other.certificate + ours.certificate } },
      'renew',
    ],
  ] as const)
    it(`${origin}, ${title}: ${expected}`, async () => {
      const found = { host: { ...host, adoption: given.adoption }, origin, certificate: await leaf(given) };
      assert.equal(planServing(found, given.renews ?? false, given.authority ?? signer).kind, expected);
    });

  for (const [origin, days, isVerified, expected] of [
    ['self-signed', 365, true, []],
    ['self-signed', 0.002, true, ['warning cert-expiring']],
    ['self-signed', EXPIRED, false, ['warning cert-expired']],
    ['supplied', EXPIRED, true, ['error cert-expired']],
    ['requested', EXPIRED, false, ['error cert-expired']],
  ] as const)
    it(`${origin}, with ${days} days left${isVerified ? ', verified' : ''}: ${expected[0] ?? 'no finding'}`, async () => {
      const found = servingFindings({ host, path: '/a', origin, certificate: await leaf({ days }) }, isVerified);
      assert.deepEqual(
        found.map(({ severity, code }) => `${severity} ${code}`),
        expected,
      );
    });
});
