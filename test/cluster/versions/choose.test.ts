import assert from 'node:assert/strict';
import { join } from 'node:path';
import fc from 'fast-check';
import { parseVersions, versionCommands } from '../../../src/cluster/hosts/installed-versions.js';
import { withHosts } from '../../../src/cluster/spec/spec.js';
import { withHostVersions, withVersions } from '../../../src/cluster/components/versions/choose.js';
import { defaultVersion, pinnedSum, releasesOf, VERSION_VARIABLES } from '../../../src/cluster/spec/versions/lookup.js';
import { compareVersions } from '../../../src/cluster/spec/versions/compare.js';
import { packageFile } from '../../../src/core/package-files.js';
import { suppliesFor, withCluster } from '../../../src/operations/open-cluster.js';
import { scratchFiles } from '../../support/scratch-files.js';
import { hostSpec } from '../specs.js';

const HOSTS = '[kube_control_plane]\na\nb\n[etcd]\na\nb\nc\n[kube_node]\nc\nd\n';

async function inInventory<T>(variables: object, use: (open) => T): Promise<Awaited<T>> {
  const folder = scratchFiles({ 'hosts.ini': HOSTS, 'group_vars/all.json': JSON.stringify(variables) });
  let result;
  const outcome = await withCluster({ inventory: [join(folder, 'hosts.ini')] }, {}, async (open) => {
    result = await use(open);
  });
  assert.deepEqual(outcome.findings, []);
  return result;
}

/** What each host is to have, given what a survey finds there. `api` is its API server's version. */
function chosen(variables: object, found: Record<string, Record<string, string>> = {}) {
  return inInventory(variables, async (open) => {
    const hosts = open.spec.hosts.map((host) => {
      const { api, ...versions } = found[host.name] ?? {};
      return { ...host, survey: { machine: 'x86_64', glibc: '2.36', versions, installed: { apiServerVersion: api } } };
    });
    const supplies = suppliesFor(open);
    const cluster = await withHostVersions(withHosts(open.spec, hosts) as never, supplies);
    const of = (name) => cluster.hosts.map((host) => supplies.artifact(name, host).version);
    return { settings: cluster.settings, of, url: (name) => supplies.artifact(name, cluster.hosts[0]!).url };
  });
}

describe('the table of releases', () => {
  for (const variable of VERSION_VARIABLES)
    it(`lists ${variable} newest first, with a default for the oldest Kubernetes`, () => {
      const versions = releasesOf(variable).map(({ version }) => version);
      assert.deepEqual(versions, versions.toSorted(compareVersions).reverse());
      assert.ok(versions.includes(defaultVersion(variable, '1.27.0')));
    });

  it("keeps the sums of the first release's defaults", () =>
    assert.equal(
      pinnedSum('kube_version', '1.34.3', 'release/v1.34.3/bin/linux/amd64/kubeadm'),
      'f9ce265434d306e59d800b26f3049b8430ba71f815947f4bacdcdc33359417fb',
    ));
});

describe('a version that the inventory does not state', () => {
  for (const [variables, expected] of [
    [{ calico_node_image_tag: 'v3.30.6-patched' }, '3.30.6'],
    [{ calico_node_image_tag: 'v3.30.6', calico_version: '3.31.0' }, '3.31.0'],
    [{ calico_node_image_tag: 'v{{ calico_version }}' }, '3.29.1'],
    [{ calico_node_image_tag: 'nightly' }, '3.29.1'],
  ] as const)
    it(`is ${expected} where 3.29.1 runs, with ${JSON.stringify(variables)}`, async () => {
      const sources = { running: { calico_version: '3.29.1' }, stock: new Map() };
      const { settings } = await inInventory(variables, (open) => withVersions(open.spec, open.variablesOf, sources));
      assert.equal(settings.calico_version, expected);
    });

  const node = { kube_version: '1.34.3', containerd_version: '2.2.1', pod_infra_image_tag: '3.10.1' };
  const server = { ...node, api: '1.34.3', etcd_version: '3.5.26' };

  it('is the default on bare hosts', async () => {
    const { settings, of } = await chosen({});
    assert.deepEqual(
      [settings.kube_version, settings.pod_infra_image_tag, of('etcd')[0]],
      ['1.36.4', '3.10.2', '3.6.14'],
    );
  });

  it('suits the Kubernetes that is stated', async () => {
    const { settings, of } = await chosen({ kube_version: 'v1.32.3', metrics_server_enabled: true });
    assert.deepEqual(
      [of('etcd')[0], of('calico')[0], of('metrics_server')[0], settings.pod_infra_image_tag],
      ['3.5.33', '3.31.7', '0.8.1', '3.10.1'],
    );
  });

  it('stays on each host, and a new host gets the newest that runs', async () => {
    const worker = { ...node, kube_version: '1.33.4', containerd_version: '1.7.24', nginx_image_tag: '1.28.0-alpine' };
    const { settings, of } = await chosen({}, { a: server, b: server, c: worker });
    assert.deepEqual(of('kubelet'), ['1.34.3', '1.34.3', '1.33.4', '1.34.3']);
    assert.deepEqual(of('containerd'), ['2.2.1', '2.2.1', '1.7.24', '2.2.1']);
    assert.equal(of('etcd')[2], '3.5.26');
    assert.deepEqual([settings.kube_version, settings.nginx_image_tag], ['1.34.3', '1.28.0-alpine']);
  });

  it('comes from the others when the first host is bare, or its variable is blank', async () => {
    const { settings, of } = await chosen({ kube_version: '', etcd_version: null }, { b: server });
    assert.deepEqual([settings.kube_version, of('kubeadm')[0], of('etcd')[0]], ['1.34.3', '1.34.3', '3.5.26']);
  });

  it('stays when another is upgraded', async () => {
    const { settings, of } = await chosen({ kube_version: '1.35.8' }, { a: server, b: server });
    assert.deepEqual([of('kubelet')[0], of('etcd')[0], settings.pod_infra_image_tag], ['1.35.8', '3.5.26', '3.10.1']);
  });

  it("is what the inventory's own templates see", async () => {
    const { url } = await chosen(
      { kubelet_download_url: 'https://mirror.test/v{{ kube_version }}/kubelet', kube_network_plugin: 'cni' },
      { a: server },
    );
    assert.equal(url('kubelet'), 'https://mirror.test/v1.34.3/kubelet');
  });

  it("comes from the first release's bundle, unless a host has one", async () => {
    const variables = { tsprov_bundle: packageFile('test/cluster/bundle/format-1.tar') };
    const bare = await chosen(variables);
    assert.deepEqual([bare.of('runc')[0], bare.settings.pod_infra_image_tag], ['1.9.9', '3.10.1']);
    assert.equal((await chosen(variables, { d: { runc_version: '1.1.5' } })).of('runc')[0], '1.1.5');
  });

  it('is an earlier default if the local folder has no other', async () => {
    const folder = scratchFiles({
      'dl.k8s.io/release/v1.34.3/bin/linux/amd64/kubelet': '',
      'github.com/opencontainers/runc/releases/download/v1.3.4/runc.amd64': '',
      'github.com/opencontainers/runc/releases/download/v1.4.3/runc.amd64': '',
    });
    const { of } = await chosen({ tsprov_artifacts_dir: folder });
    assert.deepEqual([of('kubeadm')[0], of('runc')[0]], ['1.34.3', '1.4.3']);
  });

  it('is that of a file which the inventory names by its sum or its URL', async () => {
    const { of } = await chosen({
      kubeadm_download_url: 'https://mirror.test/kubeadm',
      kubeadm_binary_checksum: pinnedSum('kube_version', '1.34.3', 'amd64/kubeadm'),
      runc_download_url: 'https://10.1.4.3/v1.3.4/runc',
      cni_download_url: 'https://mirror.test/cni-{{ cni_version }}.tgz',
    });
    assert.deepEqual([of('kubelet')[0], of('runc')[0], of('cni')[0]], ['1.34.3', '1.3.4', '1.9.1']);
  });

  it("is the snapshot's on bare hosts, with the bundle's etcd of that minor release", async () => {
    const saved = { kube_version: '1.34.3', etcd_version: '3.5.33', calico_version: '3.30.6' };
    const stock = new Map([
      ['etcd_version', ['3.6.14', '3.5.26']],
      ['calico_version', ['3.32.1']],
    ] as const);
    const { settings, hosts } = await inInventory({}, ({ spec, variablesOf }) =>
      withVersions(spec, variablesOf, { running: {}, saved, stock }),
    );
    assert.deepEqual(
      [settings.kube_version, settings.calico_version, hosts[0]!.settings.etcd_version],
      ['1.34.3', '3.30.6', '3.5.26'],
    );
  });
});

describe("a host's versions", () => {
  const nothing = Object.fromEntries(Object.keys(versionCommands(hostSpec('a').settings)).map((name) => [name, '']));
  const read = (output: object, isSetUp = true) =>
    parseVersions({ ...nothing, ...output } as never, { etcd: isSetUp, kubelet: isSetUp }).versions;
  const record = (name: string, origin: string) => `/usr/local/bin/.${name}.tsprov:${'0'.repeat(64)} ${origin}/1 5 x\n`;

  for (const [section, text, expected] of [
    ['kubeletVersion', 'Kubernetes v1.34.3\n', { kube_version: '1.34.3' }],
    ['kubeletVersion', 'Kubernetes v1.36.0-rc.1\n', { kube_version: '1.36.0-rc.1' }],
    ['etcdVersion', 'etcd Version: 3.5.16\nGo Version: go1.24.4\n', { etcd_version: '3.5.16' }],
    [
      'containerdVersion',
      'containerd github.com/containerd/containerd/v2 v2.2.1 dea7da5\n',
      { containerd_version: '2.2.1' },
    ],
    [
      'containerdVersion',
      'containerd github.com/containerd/containerd 1.7.24~ds1 1.7.24~ds1-6\n',
      { containerd_version: '1.7.24' },
    ],
    ['runcVersion', 'runc version 1.1.5+ds1\nspec: 1.0.2-dev\n', { runc_version: '1.1.5' }],
    ['cniVersion', 'CNI bridge plugin v1.8.0\n', { cni_version: '1.8.0' }],
    ['cniVersion', 'CNI bridge plugin version unknown\nCNI protocol versions supported: 0.1.0, 0.2.0\n', {}],
    ['helmVersion', 'v3.18.4+gd80839c\n', { helm_version: '3.18.4' }],
    ['etcdPod', '    image: registry:5000/etcd:3.5.21-0\n', { etcd_version: '3.5.21' }],
    [
      'proxyPod',
      '    - name: haproxy\n      image: "registry:5000/haproxy:3.2.4-alpine"\n',
      { haproxy_image_tag: '3.2.4-alpine' },
    ],
    ['kubeVipImage', '    image: ghcr.io/kube-vip/kube-vip:v1.0.3@sha256:ab\n', { kube_vip_version: '1.0.3' }],
    ['sandboxImage', 'sandbox_image = "registry.k8s.io/pause:3.10.1"\n', { pod_infra_image_tag: '3.10.1' }],
    ['sandboxImage', "    sandbox = 'registry:5000/pause'\n", {}],
  ] as const)
    it(`reads ${JSON.stringify(text)}`, () => assert.deepEqual(read({ [section]: text }), expected));

  it('leave out a program that a bare host had of its own', () => {
    const output = { runcVersion: 'runc version 1.0.0', sandboxImage: 'sandbox_image = "pause:3.6"' };
    assert.deepEqual(read(output, false), {});
    assert.deepEqual(read({ ...output, records: record('runc', '1'.repeat(64)) }, false), { runc_version: '1.0.0' });
  });

  it('come from the record of a program that is damaged', () =>
    assert.deepEqual(read({ records: record('runc', pinnedSum('runc_version', '1.3.4', 'runc.amd64')!) }), {
      runc_version: '1.3.4',
    }));

  it('are plain words, whatever a host prints', () => {
    const text = fc
      .array(fc.oneof(fc.string(), fc.constantFrom(' image: a:', ' v1.2.3', '{{', '\n')))
      .map((parts) => parts.join(''));
    const property = fc.property(text, (printed) => {
      const versions = read(Object.fromEntries(Object.keys(nothing).map((name) => [name, printed])));
      for (const version of Object.values(versions)) assert.match(version, /^\w[\w.-]*$/);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
