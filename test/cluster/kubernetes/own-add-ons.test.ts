import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { hooksFor } from '../../../src/cluster/components/add-ons/own/hooks.js';
import { readyToApply } from '../../../src/cluster/components/add-ons/own/normalize.js';
import { mayHoldData } from '../../../src/cluster/components/add-ons/user-data.js';
import { stateOf } from '../../../src/cluster/kube-api/workloads.js';
import { parseManifest } from '../../../src/cluster/spec/objects/manifest.js';
import { InputError } from '../../../src/core/errors.js';
import { validate } from '../../../src/operations/validate.js';
import { inputError, scratchFiles } from '../../support/scratch-files.js';

const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';

describe('a manifest', () => {
  const scalars = {
    '=': '=',
    '22:22': '22:22',
    '0644': 420,
    yes: true,
    n: false,
    '.': '.',
    '2024-01-01': '2024-01-01',
  };
  for (const [text, value] of Object.entries({ ...scalars, '"yes"': 'yes', '1_000': 1000, '"{{ a }}"': '{{ a }}' }))
    it(`reads ${text} as ${JSON.stringify(value)}`, () =>
      assert.equal(parseManifest(`${HEAD}x: ${text}`, '')[0]!.x, value));

  it('may have a byte-order mark, CRLF, empty documents, repeated keys and lists', () => {
    const text = `\ufeff# a\n---\n---\n${HEAD}x: 1\nx: |\n  a\n---\n{apiVersion: v1, kind: List, items: null}\n`;
    assert.deepEqual(
      parseManifest(text.replaceAll('\n', '\r\n'), '').map(({ x }) => x),
      ['a\n'],
    );
  });

  const refused = {
    'a: 1': /no Kubernetes object/,
    'a: b: c': /Put quotes around a value/,
    'a:\u00a0b\nc: d': /no-break space/,
    '```yaml\na: b': /Markdown fence/,
    '{apiVersion: v1, kind: Pod.}': /"Pod." is no kind/,
    'a: &a [*a]': /aliases/,
    '{apiVersion: v1, kind: Pod, metadata: {generateName: a}}': /has no name/,
    '{apiVersion: ../v1, kind: Pod}': /is no apiVersion/,
    '{apiVersion: kustomize.config.k8s.io/v1beta1, kind: Kustomization}': /kubectl kustomize/,
  };
  for (const [text, words] of Object.entries(refused))
    it(`is refused at the line of ${text}`, () =>
      assert.throws(() => parseManifest(`${HEAD}---\n${text}`, 'm.yaml'), inputError('m.yaml:5', words)));

  it('gives back any JSON, and objects or an InputError for any text', () => {
    const pieces = fc.constantFrom(
      HEAD,
      '---\n',
      '- ',
      'a: ',
      '&a ',
      '*a',
      '<<: ',
      '[',
      '}',
      '\n',
      '!!set ',
      '"',
      '\t',
    );
    const check = (value: unknown, words: string[]) => {
      const text = JSON.stringify({ apiVersion: 'v1', kind: 'A', metadata: { name: 'a' }, value });
      assert.deepEqual(parseManifest(text, ''), [JSON.parse(text)]);
      try {
        for (const { metadata } of parseManifest(words.join(''), '')) assert.equal(metadata.name, 'a');
      } catch (error) {
        assert.ok(error instanceof InputError, String(error));
      }
    };
    fc.assert(fc.property(fc.jsonValue(), fc.array(pieces), check), { seed: 1, numRuns: 300 });
  });

  it('loses the fields that a controller fills in', () => {
    const ready = (kind: string, rest: object) =>
      readyToApply({ apiVersion: 'a/v1', kind, metadata: { name: 'a' }, ...rest }, 'n');
    assert.equal(ready('ClusterRole', { aggregationRule: {}, rules: [] }).rules, undefined);
    const webhooks = ['Cg==', 'YQ=='].map((caBundle) => ({ clientConfig: { caBundle } }));
    assert.deepEqual(ready('MutatingWebhookConfiguration', { webhooks }).webhooks, [
      { clientConfig: {} },
      { clientConfig: { caBundle: 'YQ==' } },
    ]);
  });
});

describe('validate, with add-ons of the user', () => {
  const sum = 'a'.repeat(64);
  const findingsFor = async (line: string) => {
    const folder = scratchFiles({
      'hosts.ini': '[kube_control_plane]\na\n[etcd]\na\n[kube_node]\na\n',
      'group_vars/all.yml': `# Add-ons\n${line}`,
      'good.yaml': HEAD,
      'bad/a.yaml': `${HEAD}---\na: 1`,
      'empty/README': '',
    });
    const { findings } = await validate({ inventory: [join(folder, 'hosts.ini')] });
    return findings.filter(({ code }) => code !== 'version-ended');
  };
  const cases: [string, RegExp?][] = [
    [`tsprov_manifests: [good.yaml, {url: "https://a.invalid/m.yaml", checksum: "sha256:${sum}"}]`],
    ['tsprov_charts: [{name: a, chart: "oci://a.invalid/b", version: v1.2.3, values: {a: 1}}, {name: b, chart: ./b}]'],
    ['tsprov_manifests: ["https://a.invalid/m.yaml"]', /all\.yml:2 .*url and checksum/],
    ['tsprov_manifests: [{url: "https://a.invalid/m.yaml"}]', /all\.yml:2 .*url and checksum/],
    ['tsprov_manifests: [absent]', /all\.yml:2 there is no manifest at/],
    ['tsprov_manifests: [empty]', /all\.yml:2 the manifest empty has no object/],
    ['tsprov_manifests: [bad]', /bad\/a\.yaml:5 this is no Kubernetes object/],
    [
      'tsprov_charts: [{name: a, chart: b, repo: "https://a.invalid", values: {p: sesame}}]',
      /all\.yml:2 .*has version/,
    ],
    ['tsprov_charts: [{name: a, chart: "oci://a.invalid/b", version: 1.2}]', /tsprov_charts\[0\]\.version/],
    ['tsprov_charts: [{name: a, chart: b, value: {}}]', /tsprov_charts\[0\]\.value is a key that/],
  ];
  for (const [line, expected] of cases) {
    it(`${expected ? 'reports' : 'accepts'} ${line}`, async () => {
      const text = (await findingsFor(line)).map(({ source, message }) => `${source} ${message}`).join('\n');
      assert.match(text, expected ?? /^$/);
      assert.doesNotMatch(text, /sesame/);
    });
  }

  for (const variable of ['ingress_nginx_enabled', 'dashboard_enabled']) {
    it(`warns of ${variable}, with a line for a replacement that it accepts`, async () => {
      const [found, ...more] = await findingsFor(`${variable}: true`);
      assert.deepEqual([found!.severity, more], ['warning', []]);
      assert.deepEqual(await findingsFor(/tsprov_charts: .*/.exec(found!.fix)![0]), []);
    });
  }
});

describe("an add-on's object", () => {
  const holds = (type: string) => ({ conditions: [{ type, status: 'True' }] });
  const counts = (replicas: number, updatedReplicas: number, availableReplicas: number) => ({
    ...{ observedGeneration: 2, replicas, updatedReplicas, availableReplicas },
  });
  const daemons = { observedGeneration: 2, desiredNumberScheduled: 2, numberAvailable: 2, updatedNumberScheduled: 1 };
  const states = [
    ['Deployment', { replicas: 2 }, counts(2, 2, 2), 'done'],
    ['Deployment', { replicas: 2 }, { ...counts(2, 2, 2), observedGeneration: 1 }, 'pending'],
    ['Deployment', { replicas: 2 }, counts(3, 2, 2), 'pending'],
    ['Deployment', { replicas: 2 }, counts(2, 2, 1), 'pending'],
    ['Deployment', { replicas: 0 }, { observedGeneration: 2 }, 'done'],
    ['StatefulSet', { replicas: 3, updateStrategy: { rollingUpdate: { partition: 2 } } }, counts(3, 1, 3), 'done'],
    ['DaemonSet', {}, daemons, 'pending'],
    ['DaemonSet', { updateStrategy: { type: 'OnDelete' } }, daemons, 'done'],
    ['Job', {}, {}, 'pending'],
    ['Job', { suspend: true }, {}, 'done'],
    ['Job', {}, holds('Failed'), 'failed'],
    ['Pod', {}, holds('Ready'), 'done'],
    ['Pod', {}, holds('Ready'), 'pending', true],
  ] as const;
  for (const [kind, spec, status, state, runsOnce = false] of states)
    it(`is ${state} as a ${kind} with ${JSON.stringify([spec, status, runsOnce])}`, () =>
      assert.equal(stateOf({ kind, metadata: { generation: 2 }, spec, status } as never, runsOnce), state));

  const data = [
    ['apps/v1', 'StatefulSet', {}, false],
    ['apps/v1', 'StatefulSet', { spec: { persistentVolumeClaimRetentionPolicy: { whenDeleted: 'Delete' } } }, true],
    ['v1', 'ConfigMap', { metadata: { annotations: { 'helm.sh/resource-policy': 'keep' } } }, true],
    ['v1', 'Namespace', {}, true],
    ['snapshot.storage.k8s.io/v1', 'VolumeSnapshot', {}, true],
    ['gateway.networking.k8s.io/v1', 'HTTPRoute', {}, false],
  ] as const;
  for (const [apiVersion, kind, rest, expected] of data)
    it(`${expected ? 'may hold' : 'holds no'} data as a ${kind} with ${JSON.stringify(rest)}`, () =>
      assert.equal(mayHoldData({ apiVersion, kind, metadata: {}, ...rest } as never), expected));

  it('runs as a hook by its weight', () => {
    const hook = (name: string, weight: string, events = 'post-install, pre-install') => ({
      metadata: { name, annotations: { 'helm.sh/hook': events, 'helm.sh/hook-weight': weight } },
    });
    const hooks = [hook('c', '10'), hook('b', '9'), hook('x', '0', 'pre-upgrade'), hook('a', '-1')];
    assert.deepEqual(
      hooksFor(hooks as never, 'pre-install').map(({ metadata }) => metadata.name),
      ['a', 'b', 'c'],
    );
  });
});
