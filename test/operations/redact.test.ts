import assert from 'node:assert/strict';
import fc from 'fast-check';
import { redact } from '../../src/operations/redact.js';
import { Secrets } from '../../src/operations/secrets.js';
import { clusterVariables, hostVariables } from '../../src/cluster/spec/variables.js';
import { toValue } from '../../src/values/plain.js';

describe('redact', () => {
  const removed = {
    'ETCD_ROOT_PASSWORD=two words\nA=b': 'ETCD_ROOT_PASSWORD=[removed]\nA=b',
    '    - --oidc-client-secret=abc': '    - --oidc-client-secret=[removed]',
    '{"token":"a\\"b","level":"info"}': '{"token":[removed],"level":"info"}',
    'client-key-data: TFMw': 'client-key-data: [removed]',
    '- name: oidc-client-secret\n  value: abc\n- name: v\n  value: "2"':
      '- name: oidc-client-secret\n  value: [removed]\n- name: v\n  value: "2"',
    'certificateKey: 0a1b': 'certificateKey: [removed]',
    'via http://me:p@ss@proxy:3128/': 'via http://[removed]@proxy:3128/',
    'join with abcdef.0123456789abcdef now': 'join with [removed] now',
    'sent eyJhbGciOiJSUzI1.eyJzdWIi.c2ln': 'sent [removed]',
    'a\n-----BEGIN RSA PRIVATE KEY-----\nMII\n-----END RSA PRIVATE KEY-----\nb': 'a\n[removed]\nb',
    'cut -----BEGIN PRIVATE KEY-----\nMII': 'cut [removed]',
  };
  for (const [text, expected] of Object.entries(removed))
    it(`removes the secret of ${JSON.stringify(text)}`, () => assert.equal(redact(text, []), expected));

  it('keeps paths, addresses and public constants', () => {
    const text =
      'ETCD_KEY_FILE=/a/key.pem\n--token-auth-file=/b\nETCD_INITIAL_CLUSTER_TOKEN=k8s_etcd\nhttps://10.0.0.1:2379';
    assert.equal(redact(text, ['', '1']), text);
  });

  it('keeps the cause that follows such a word in a sentence', () => {
    const text = `failed to fetch anonymous token: Get "https://auth.test": no such host
error opening "/etc/kubernetes/ssl/secrets_encryption.yaml": permission denied`;
    assert.equal(redact(text, []), text);
  });

  it("takes no variable's default for a secret, which would hide a common word", () => {
    const secrets = new Secrets();
    for (const [name, variable] of Object.entries({ ...clusterVariables, ...hostVariables }))
      secrets.noteVariable(name, toValue(variable.default ?? null));
    assert.deepEqual(secrets.known(), []);
    assert.equal(
      redact('Authorization: abc\n--authorization-mode=Node', []),
      'Authorization: [removed]\n--authorization-mode=Node',
    );
  });

  it('does not take the value of a switch for a secret', () => {
    const secrets = new Secrets();
    secrets.noteVariable('kube_encrypt_secret_data', 'true');
    assert.equal(secrets.removeFrom('Set it to true.'), 'Set it to true.');
  });

  it("does not take the accounts' names and shells for secrets", () => {
    const secrets = new Secrets();
    secrets.noteVariable('ansible_facts', toValue({ getent_passwd: { sync: ['x', 'systemd', '/bin/sh'] } }));
    assert.deepEqual(secrets.known(), []);
  });

  it('removes a known secret wherever it stands, also inside JSON', () => {
    const secret = fc.string({ minLength: 2, unit: 'binary-ascii' }).map((middle) => `§${middle}¶`);
    const property = fc.property(secret, fc.string(), (known, around) => {
      assert.doesNotMatch(redact(`${around}${known}${around}${JSON.stringify(known)}`, [known]), /[§¶]/);
    });
    fc.assert(property, { seed: 4, numRuns: 200 });
  });
});
