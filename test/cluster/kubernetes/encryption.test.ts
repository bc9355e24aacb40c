import assert from 'node:assert/strict';
import {
  keyUseFor,
  keyUseOf,
  newEncryptionConfiguration,
  withKeyUse,
} from '../../../src/cluster/components/control-plane/encryption/configuration.js';
import { changeOfCopies } from '../../../src/cluster/components/control-plane/encryption/key.js';
import {
  encryptionRefusal,
  safeKeyUses,
  type Server,
} from '../../../src/cluster/components/control-plane/encryption/stages.js';
import { keyFolders, objectPath } from '../../../src/cluster/components/control-plane/encryption/stored-objects.js';
import { yamlText } from '../../../src/cluster/spec/objects/yaml.js';
import { hostSpec, plannedCluster } from '../specs.js';

const clusterWith = (settings: object) => plannedCluster([hostSpec('a')], settings);
const ON = { kube_encrypt_secret_data: true };
const OFF = { kube_encrypt_secret_data: false };
const TOKEN = 't'.repeat(32);

const writes = newEncryptionConfiguration(clusterWith({ kube_encrypt_token: TOKEN }).settings);
const cipher = { aescbc: { keys: [{ name: 'key', secret: btoa(TOKEN) }] } };
const COPIES = {
  writes,
  reads: withKeyUse(writes, 'reads'),
  commented: `# mine\n${writes}`,
  other: newEncryptionConfiguration(clusterWith({}).settings),
  aescbc: yamlText({ resources: [{ resources: ['secrets'], providers: [cipher, { identity: {} }] }] }),
  strict: yamlText({ resources: [{ resources: ['secrets'], providers: [cipher] }] }),
  keyless: yamlText({ resources: [{ resources: ['secrets'], providers: [{ identity: {} }] }] }),
};

/** Hosts a, b and c, each as `STATE[:COPY[:held|adopted]]`. */
const serversOf = (text: string): Server[] =>
  text.split(' ').map((word, index) => {
    const [state, copy = '', mark] = word.split(':');
    const marks = { isHeld: mark === 'held', awaitsAdoption: mark === 'adopted' };
    return { name: 'abc'[index]!, state: state as Server['state'], text: COPIES[copy], ...marks };
  });

describe('what a copy of the encryption key may be for', () => {
  const cases = [
    ['a new cluster', true, 'absent absent absent', 'a writes, b writes, c writes'],
    ['the only server', true, 'plain', 'a writes'],
    ['two servers', true, 'plain plain', 'a reads, b reads'],
    ['one server and one that joins', true, 'plain absent', 'a writes, b reads'],
    ['copies that nothing has read yet', true, 'plain:writes plain:writes', 'a reads, b reads'],
    ['a server that has still to restart', true, 'loaded:reads loading:reads', 'a reads, b writes'],
    ['a host that joins halfway', true, 'loaded:reads plain:reads absent', 'a reads, b writes, c reads'],
    ['a server outside the limit', true, 'loaded:reads plain::held', 'a reads'],
    ['a reader outside the limit', true, 'loaded:reads loaded:reads:held', 'a writes'],
    ['servers that all read', true, 'loaded:reads loaded:reads', 'a writes, b writes'],
    ['a writer that is down', true, 'loading:writes loaded:writes absent', 'a writes, b writes, c writes'],
    ['writers that are all down', true, 'loading:writes loading:writes', 'a writes, b writes'],
    ['a writer whose old process may serve', true, 'loading:writes loaded:reads', 'a writes, b reads'],
    ['a host that joins one that reads no clear text', true, 'loading:strict absent', 'a writes, b writes'],
    ['a roll that 0.1.0 left halfway', true, 'loaded:writes plain:writes plain', 'a writes, b writes, c writes'],
    ['turning it off', false, 'loaded:writes loaded:writes:held absent', 'a reads, c reads'],
    ['a server that has given the key up', false, 'plain:reads loaded:reads', 'b reads'],
    ['a host that joins after that', false, 'plain:reads absent', ''],
  ] as const;
  const shown = (uses: Map<string, string>) => Array.from(uses, (entry) => entry.join(' ')).join(', ');
  for (const [name, isWanted, servers, expected] of cases)
    it(`is right for ${name}`, () => assert.equal(shown(safeKeyUses(isWanted, serversOf(servers), false)), expected));

  it('is reading while there may be a server outside the inventory', () =>
    assert.equal(shown(safeKeyUses(true, serversOf('loaded:reads'), true)), 'a reads'));

  it('never lets a server write beside one without the key, wherever runs are killed or limited', () => {
    // For each host: its copy, whether its manifest names the key, and what its process does.
    type Host = readonly [copy: string, manifest: string, process: string];
    const serverOf = ([copy, manifest, process]: Host, index: number): Server => {
      const loaded = process === 'reads' || process === 'writes' ? 'loaded' : 'loading';
      return { name: `${index}`, text: COPIES[copy], state: manifest === 'key' ? loaded : (manifest as 'plain') };
    };
    const [running, joining]: Host[] = [
      ['', 'plain', 'plain'],
      ['', 'absent', 'down'],
    ];
    const starts = [
      [running, running, running],
      [running, running, joining],
      [running, joining, joining],
    ] as Host[][];
    const states = new Map(starts.map((hosts) => [String(hosts), hosts]));
    for (const hosts of states.values()) {
      const processes = hosts.map(([, , process]) => process);
      assert.ok(!(processes.includes('writes') && processes.includes('plain')), hosts.join(' | '));
      const uses = safeKeyUses(true, hosts.map(serverOf), false);
      for (const [index, [copy, manifest, process]] of hosts.entries()) {
        const use = uses.get(`${index}`)!;
        const steps: Host[] = [
          [use, manifest, process],
          [copy, copy === use ? 'key' : manifest, process],
          [copy, manifest, 'down'],
          [copy, manifest, { key: copy, plain: 'plain', absent: 'down' }[manifest]!],
        ];
        for (const next of steps.map((host) => hosts.with(index, host))) states.set(String(next), next);
      }
    }
    assert.ok(states.has(String(Array(3).fill(['writes', 'key', 'writes']))));
  });
});

describe('the copies of the encryption key', () => {
  const written = (servers: string, use: 'reads' | 'writes', existing: string) =>
    changeOfCopies(clusterWith(ON) as never, serversOf(servers), new Map([['a', use]]), existing).files![0]?.content;

  it('stay byte for byte where they are in use', () => {
    for (const copy of ['writes', 'commented', 'aescbc', 'strict'])
      assert.equal(written(`loaded:${copy}`, 'writes', COPIES[copy]), undefined, copy);
  });

  it('reach a new host as they are', () => assert.equal(written('absent', 'writes', COPIES.strict), COPIES.strict));

  it('can read the clear text that their server has written', () =>
    assert.equal(written('plain', 'writes', COPIES.strict), COPIES.aescbc));

  it('are the same after both changes of use', () => {
    assert.equal(keyUseOf(COPIES.reads), 'reads');
    assert.equal(withKeyUse(COPIES.reads, 'writes'), writes);
  });
});

describe('refusals about encryption', () => {
  const cases = [
    ['a new cluster', ON, 'absent absent', undefined],
    ['a new control-plane host', ON, 'loaded:writes absent', undefined],
    ['copies at different stages', ON, 'loaded:commented loaded:reads', undefined],
    ["the cluster's own key", { ...ON, kube_encrypt_token: TOKEN }, 'loaded:writes', undefined],
    ['a cipher that is not stated', ON, 'loaded:aescbc', undefined],
    ['a host with another key', ON, 'loaded:writes loaded:other loaded:writes', 'ca-mismatch b'],
    ['a lost key', ON, 'loaded', 'pki-files-missing a'],
    ['new hosts on the old etcd', ON, 'absent', 'pki-files-missing a', true],
    ['other resources', { ...ON, kube_encryption_resources: ['secrets', 'pods'] }, 'loaded:writes', 'setting-fixed'],
    ['another cipher', { ...ON, kube_encryption_algorithm: 'secretbox' }, 'loaded:aescbc', 'setting-fixed'],
    ['another key', { ...ON, kube_encrypt_token: TOKEN }, 'loaded:other', 'setting-fixed'],
    ['a file without a key', ON, 'loaded:keyless', 'setting-fixed'],
    ['turning it off', OFF, 'loaded:writes', undefined],
    ['a variable that has been lost', {}, 'loaded:writes', 'setting-fixed'],
    ['a variable that is removed after decrypting', {}, 'loaded:reads', undefined],
    ['turning it off in a takeover', OFF, 'loaded:writes:adopted', 'setting-fixed'],
    ['turning it off where clear text cannot be read', OFF, 'loaded:strict', 'setting-fixed'],
    ['turning it off with a lost key', OFF, 'loaded', 'pki-files-missing a'],
    ['turning it off before it was used', {}, 'plain:writes plain:other', undefined],
  ] as const;
  for (const [name, settings, servers, expected, etcdHoldsCiphertext = false] of cases) {
    it(`give ${expected ?? 'nothing'} for ${name}`, () => {
      const refusal = encryptionRefusal(clusterWith(settings), serversOf(servers), { etcdHoldsCiphertext });
      assert.equal(refusal && [refusal.code, ...refusal.hosts].join(' '), expected);
    });
  }
});

describe('the stored objects', () => {
  const text = yamlText({
    resources: [
      { resources: ['events'], providers: [{ identity: {} }] },
      { resources: ['*.', '*.apps', 'pandas.zoo.example'], providers: [cipher] },
    ],
  });
  const cases = [
    ['', 'events', 'reads', ['events']],
    ['', 'services', 'writes', ['services/specs']],
    ['apps', 'deployments', 'writes', ['deployments']],
    ['zoo.example', 'pandas', 'writes', ['zoo.example/pandas']],
    ['zoo.example', 'services', undefined, ['zoo.example/services']],
    ['networking.k8s.io', 'ingresses', undefined, ['networking.k8s.io/ingresses', 'ingress']],
  ] as const;
  for (const [group, plural, use, folders] of cases)
    it(`of ${plural}.${group} are found`, () =>
      assert.deepEqual([keyUseFor(text, group, plural), keyFolders(group, plural)], [use, folders]));

  it('have a path with or without a namespace', () => {
    const collection = { keyPrefix: '/registry/x/', apiVersion: 'a.b/v1', plural: 'xs' };
    assert.equal(objectPath(collection, '/registry/x/n/c:d'), '/apis/a.b/v1/namespaces/n/xs/c%3Ad');
    assert.equal(objectPath(collection, '/registry/x/c'), '/apis/a.b/v1/xs/c');
  });
});
