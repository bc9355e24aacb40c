import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ownAddOns } from '../../src/cluster/components/add-ons/own/render.js';
import { RELEASES } from '../../src/cluster/spec/versions/releases.js';
import { makeBundle } from '../../src/operations/bundle.js';
import { suppliesFor, withCluster } from '../../src/operations/open-cluster.js';
import { program, Publisher, sha256, tarball } from '../cluster/artifacts/publisher.js';
import { chartFiles, deploymentText, realHelm } from '../support/helm.js';
import { pushImage, startRegistry } from '../support/registry.js';
import { scratchFiles } from '../support/scratch-files.js';

const CHARTS = ['folder', 'repo', 'oci', 'url'];
const IMAGES = [...CHARTS, 'plain', 'fetched', 'extra'].map((name) => `own/${name}:1`);
const SYSTEM = ['apiserver', 'controller-manager', 'scheduler', 'proxy'].map((name) => `kube-${name}:v1.34.3`);

describe("the user's add-ons, from files, a web server and a registry", function () {
  this.timeout(300_000);
  const [publisher, environment] = [new Publisher(), process.env];
  const chartOf = (name: string) =>
    chartFiles(name, { 'a.yaml': deploymentText('{{ .Release.Name }}', `own/${name}:1`) });
  const folder = scratchFiles({
    'hosts.ini': '[kube_control_plane]\na\n[etcd]\na\n[kube_node]\na\n',
    'group_vars/all.json': '{}',
    'manifests/deep/plain.yaml': deploymentText('plain', 'own/plain:1'),
    ...Object.assign({}, ...CHARTS.map(chartOf)),
    program: program('any'),
  });
  const [inventory, file] = [[join(folder, 'hosts.ini')], join(folder, 'bundle.tar')];
  const emptyCache = () => (process.env = { ...environment, TSPROV_CACHE_DIR: scratchFiles({}) });
  let registry, variables;

  async function render(changes: object = {}) {
    writeFileSync(join(folder, 'group_vars/all.json'), JSON.stringify({ ...variables, ...changes }));
    const { findings, objects } = await withCluster({ inventory }, { objects: [] as string[] }, async (open, found) => {
      const addOns = await ownAddOns(open.spec, suppliesFor(open));
      found.objects = addOns.flatMap((addOn) => addOn.objects.map(({ metadata }) => metadata.name));
    });
    return {
      objects,
      errors: findings.map((each) => [each.source, each.message, ...each.evidence, each.fix].join(' ')),
    };
  }

  before(async () => {
    const helm = await realHelm();
    emptyCache();
    [registry] = await Promise.all([startRegistry(), publisher.start()]);
    for (const image of [...IMAGES, ...SYSTEM, 'pause:3', 'coredns/coredns:v1.12.1'])
      await pushImage(registry, image, ['amd64']);
    const run = (...words: string[]) => execFileSync(helm.program, words, { cwd: folder, stdio: 'pipe' });
    run('package', 'repo', 'url', 'oci', '--destination', 'site');
    run('repo', 'index', 'site');
    run('push', 'site/oci-1.0.0.tgz', `oci://${registry.host}/charts`, '--plain-http');
    for (const name of ['index.yaml', 'repo-1.0.0.tgz', 'url-1.0.0.tgz'])
      publisher.files.set(`/${name}`, readFileSync(join(folder, 'site', name)));
    publisher.files.set('/fetched.yaml', deploymentText('fetched', 'own/fetched:1'));
    const sumOf = (path: string) => sha256(publisher.files.get(path)!);
    variables = {
      ...{ ...helm.variables, kube_version: '1.34.3', kube_network_plugin: 'cni' },
      ...{ pod_infra_image_tag: '3', coredns_version: '1.12.1' },
      containerd_registries_mirrors: [{ prefix: '_default', server: registry.url }],
      tsprov_manifests: [
        { path: 'manifests', images: ['own/extra:1'] },
        { url: `${publisher.url}/fetched.yaml`, checksum: sumOf('/fetched.yaml'), before_charts: true },
      ],
      tsprov_charts: [
        { name: 'folder', chart: 'folder' },
        { name: 'repo', chart: 'repo', repo: publisher.url, version: '1.0.0', checksum: sumOf('/repo-1.0.0.tgz') },
        { name: 'oci', chart: `oci://${registry.host}/charts/oci`, version: '1.0.0' },
        { name: 'url', chart: `${publisher.url}/url-1.0.0.tgz`, checksum: sumOf('/url-1.0.0.tgz') },
      ],
    };
    for (const name of ['etcd', 'containerd', 'cni', 'runc', 'kubeadm', 'kubelet', 'kubectl'] as const) {
      variables[RELEASES[name].variables.url] = join(folder, 'program');
      variables[RELEASES[name].variables.checksum] = sha256(program('any'));
    }
  });
  const stopServers = () => Promise.all([publisher.stop(), registry.stop()]);
  after(() => ((process.env = environment), stopServers()));

  const wrong = { checksum: 'a'.repeat(64) };
  const broken = join(
    scratchFiles({ 'b.tgz': tarball(chartFiles('b', { 'a.yaml': '{{ required "no word" .Values.word }}' })) }),
    'b.tgz',
  );
  const refusals: [string, () => object, RegExp][] = [
    [
      'a wrong sum of a manifest',
      () => ({ tsprov_manifests: [{ ...variables.tsprov_manifests[1], ...wrong }] }),
      /fetched.yaml has SHA-256 .* tsprov_manifests/,
    ],
    [
      'a wrong sum of a chart',
      () => ({ tsprov_charts: [{ ...variables.tsprov_charts[1], ...wrong }] }),
      /has SHA-256 .* tsprov_charts/,
    ],
    [
      'a version that is not there',
      () => ({
        tsprov_charts: [
          { name: 'a', chart: 'repo', version: '2.0.0', repo: publisher.url.replace('//', '//me:sesame@') },
        ],
      }),
      /could not fetch version 2.0.0 .*not found/,
    ],
    [
      'a value that the chart misses',
      () => ({ tsprov_charts: [{ name: 'b', chart: broken }] }),
      /could not render .*no word/,
    ],
    ['an entry that is there twice', () => ({ tsprov_manifests: ['manifests', './manifests'] }), /listed twice/],
    [
      'two forms of one object',
      () => ({ tsprov_charts: [{ name: 'plain', chart: 'folder' }] }),
      /Deployment default\/plain is in the chart/,
    ],
  ];
  for (const [name, changes, expected] of refusals) {
    it(`are refused for ${name}`, async () => {
      const { errors } = await render(changes());
      assert.match(errors.join(), expected);
      assert.match(errors.join(), /^\S+all\.json/);
      assert.doesNotMatch(errors.join(), /sesame/);
    });
  }

  it('go into a bundle with their images, and come out of it without their sources', async () => {
    const expected = { objects: ['fetched', ...CHARTS, 'plain'], errors: [] };
    assert.deepEqual(await render(), expected);
    const { bundle, findings } = await makeBundle({ inventory, file });
    assert.deepEqual(findings, []);
    const held = bundle!.archives.map(({ name }) => name.replace('docker.io/', ''));
    assert.deepEqual(held.filter((name) => name.startsWith('own/')).sort(), IMAGES.toSorted());

    await stopServers();
    for (const name of ['manifests', 'folder']) rmSync(join(folder, name), { recursive: true });
    emptyCache();
    assert.deepEqual(await render({ tsprov_bundle: file, helm_download_url: '/absent' }), expected);
    const newer = [{ ...variables.tsprov_charts[2], version: '2.0.0' }];
    assert.match(
      (await render({ tsprov_bundle: file, tsprov_charts: newer })).errors.join(),
      /the bundle lacks chart 2.0.0/,
    );
  });
});
