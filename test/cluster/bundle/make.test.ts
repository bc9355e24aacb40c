import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RELEASES } from '../../../src/cluster/spec/versions/releases.js';
import { runChecks } from '../../../src/cluster/checks/check.js';
import { artifactCheck } from '../../../src/cluster/checks/host/artifacts.js';
import { bundleCheck } from '../../../src/cluster/checks/host/bundle.js';
import { podNetworkObjects } from '../../../src/cluster/components/network/pod-network.js';
import { yamlText } from '../../../src/cluster/spec/objects/yaml.js';
import { withHosts } from '../../../src/cluster/spec/spec.js';
import { suppliesFor, withCluster } from '../../../src/operations/open-cluster.js';
import { withBundle } from '../../../src/operations/with-bundle.js';
import { addOnStandIns } from '../../support/add-on-manifests.js';
import { standIns } from '../../support/network-manifests.js';
import { LOGIN, pushImage, startRegistry } from '../../support/registry.js';
import { scratchFiles } from '../../support/scratch-files.js';
import { mustSucceed, tsprov, tsprovJson } from '../../support/tsprov.js';
import { artifactWith, program, Publisher, sha256, tarball } from '../artifacts/publisher.js';
import { importedImage } from './offline-view.js';

const BOTH = ['amd64', 'arm64'] as const;
const PROGRAMS = {
  etcd: 'e/etcd',
  containerd: 'bin/ctr',
  cni: 'bridge',
  runc: '',
  kubeadm: '',
  kubelet: '',
  kubectl: '',
};
const KUBERNETES = ['apiserver', 'controller-manager', 'scheduler', 'proxy'].map((name) => `kube-${name}:v1.34.9`);
const IMAGES = [
  ...KUBERNETES,
  'pause:3.10.1',
  'coredns/coredns:v1.14.2',
  'library/nginx:1.30.1-alpine',
  'c/c:v0',
  'c/s:v0',
];

describe('tsprov bundle, from a file server and a registry with a login', function () {
  this.timeout(300_000);
  const publisher = new Publisher();
  const folder = scratchFiles({
    'hosts.ini': '[kube_control_plane]\na\nb\n[etcd]\na\n[kube_node]\nc\n',
    'group_vars/all.json': '{}',
  });
  const [inventory, file] = [join(folder, 'hosts.ini'), join(folder, '{{ odd }} name.tar')];
  const env = { TSPROV_CACHE_DIR: scratchFiles({}) };
  const command = (target: string, ...more: string[]) => ['bundle', target, '-i', inventory, ...more];
  let open, registry, calico, made;

  before(async () => {
    await publisher.start();
    open = await startRegistry();
    registry = await startRegistry('basic', open.storage);
    for (const image of [...IMAGES, 'own/app:1']) await pushImage(open, image, [...BOTH]);
    calico = `quay.io/calico/node@${(await pushImage(open, 'calico/node:v0', [...BOTH], 'docker')).digest}`;

    const variables = {
      ...{ kube_version: '1.34.9', etcd_version: '3.5.99', containerd_version: '2.9.9', runc_version: '1.9.9' },
      ...{ cni_version: '1.9.9', cert_manager_enabled: true, dl_k8s_io_url: publisher.url, github_url: publisher.url },
      containerd_registries_mirrors: [{ prefix: '_default', server: registry.url }],
      containerd_registry_auth: [{ registry: registry.host, ...LOGIN }],
    };
    for (const [name, member] of Object.entries(PROGRAMS)) {
      for (const [architecture, glibc] of [
        ['amd64', '2.36'],
        ['amd64', '2.28'],
        ['arm64', '2.36'],
      ]) {
        const { url, checksumUrl, fileName } = artifactWith(name, variables, { architecture, glibc });
        const [path, sums] = [url, checksumUrl].map((address) => new URL(address).pathname);
        if (publisher.files.has(path)) continue;
        const content = member ? tarball({ [member]: program(fileName, architecture) }) : program(name, architecture);
        publisher.files
          .set(path, content)
          .set(sums, `${String(publisher.files.get(sums) ?? '')}${sha256(content)}  ${fileName}\n`);
      }
    }
    const network = standIns.calico();
    Object.assign(network[1].spec.template.spec.containers[0], {
      image: calico.replace('@', ':v0@'),
      imagePullPolicy: 'Always',
    });
    for (const [name, objects] of Object.entries({ calico: network, cert_manager: addOnStandIns.cert_manager() })) {
      publisher.files.set(`/${name}`, yamlText(...objects));
      variables[RELEASES[name].variables.url] = `${publisher.url}/${name}`;
      variables[RELEASES[name].variables.checksum] = sha256(yamlText(...objects));
    }
    writeFileSync(join(folder, 'group_vars/all.json'), JSON.stringify(variables));
    made = await mustSucceed(command(file, '--arch', 'amd64,arm64', '--image', 'own/app:1'), { env });
  });
  const stopServers = () => Promise.all([publisher.stop(), open.stop(), registry.stop()]);
  after(stopServers);

  it('holds each program and image for both processors, each manifest once, and no login', () => {
    const names = (entries, wanted) =>
      entries.filter(({ architecture }) => architecture === wanted).map(({ name }) => name);
    const { artifacts, archives, sha256: sum } = made.bundle;
    assert.deepEqual(names(artifacts, null), ['calico', 'cert_manager']);
    assert.deepEqual(names(artifacts, 'amd64'), [...Object.keys(PROGRAMS), 'containerd'].sort());
    assert.deepEqual(names(artifacts, 'arm64'), Object.keys(PROGRAMS).sort());
    for (const architecture of BOTH) {
      const repositories = names(archives, architecture).map((name) => name.replace(/^[^/]+\//, ''));
      assert.deepEqual(new Set(repositories), new Set([...IMAGES, 'own/app:1', calico.slice('quay.io/'.length)]));
    }
    assert.equal(sha256(readFileSync(file)), sum);
    assert.ok(!readFileSync(file).includes(LOGIN.password));
  });

  it('only warns of the one build of containerd that the mirror lacks', () => {
    const warnings = made.findings.filter(({ code }) => code === 'artifact-unavailable');
    assert.deepEqual(
      warnings.map(({ severity }) => severity),
      ['warning'],
    );
    assert.match(warnings[0].message, /containerd-static-2.9.9-linux-arm64/);
  });

  it("takes the build of containerd that has the inventory's checksum, without a warning", async () => {
    const [, build] = [...publisher.files].find(([path]) => path.endsWith('static-2.9.9-linux-amd64.tar.gz'));
    const args = command(join(scratchFiles({}), 'b'), '-e', `containerd_archive_checksum=${sha256(build)}`);
    const { bundle, findings } = await mustSucceed(args, { env: { TSPROV_CACHE_DIR: scratchFiles({}) } });
    const sums = bundle.artifacts.filter(({ name }) => name === 'containerd').map((entry) => entry.sha256);
    assert.deepEqual(sums, [sha256(build), sha256(build)]);
    assert.ok(!findings.some(({ code }) => code === 'artifact-unavailable'));
  });

  it('gives the same bytes again', async () => {
    const again = join(scratchFiles({}), 'again.tar');
    const { stdout } = await tsprov(command(again, '--arch', 'arm64', '--arch', 'amd64', '--image', 'own/app:1'), {
      env,
    });
    assert.ok(stdout.includes(`SHA-256: ${made.bundle.sha256}`), stdout);
  });

  it('names all that cannot be had, and leaves an earlier file as it is', async () => {
    const target = scratchFiles({ 'old.tar': 'old' });
    const args = command(join(target, 'old.tar'), '--image', 'own/gone:1', '-e', 'runc_version=1.0.0');
    const { findings } = await tsprovJson(args, { env });
    const errors = findings.filter(({ severity }) => severity === 'error').map(({ message }) => message);
    assert.match(errors.join('\n'), /^runc 1.0.0: cannot fetch .*404\ncannot pull docker.io\/own\/gone:1 for amd64$/);
    assert.deepEqual([readdirSync(target), readFileSync(join(target, 'old.tar'), 'utf8')], [['old.tar'], 'old']);
  });

  it('carries tsprov_image_archives, and does not pull what they hold', async () => {
    const manifest = JSON.stringify([{ Config: `${sha256('')}.json`, RepoTags: ['own/local:1'] }]);
    const images = scratchFiles({ 'own.tgz': tarball({ 'manifest.json': manifest }) });
    const args = command(join(images, 'b'), '--image', 'own/local:1', '-e', `tsprov_image_archives=${images}`);
    const { archives } = (await mustSucceed(args, { env })).bundle;
    const holders = archives.filter((archive) => archive.images[0].name === 'docker.io/own/local:1');
    assert.deepEqual(
      holders.map(({ name, architecture }) => [name, architecture]),
      [['own.tgz', null]],
    );
  });

  it('refuses an unknown processor, and --bundle without a file', async () => {
    for (const args of [command(file, '--arch', 'x86'), ['plan', '-i', inventory, '--bundle', '']])
      assert.equal((await tsprov(args)).exitCode, 2);
  });

  describe('and then, with the servers stopped and an empty cache', () => {
    const environment = process.env;
    before(stopServers);
    beforeEach(() => (process.env = { ...environment, TSPROV_CACHE_DIR: scratchFiles({}) }));
    after(() => (process.env = environment));

    /** Preflight's two checks of the supplies, for hosts that have nothing installed. */
    async function preflight(
      { bundle = file, extraVars = [], ...found } = {},
      then = async (_cluster, _supplies) => {},
    ) {
      const commands = new Set(['iptables', 'conntrack', 'modprobe']);
      const survey = {
        machine: 'aarch64',
        glibc: '2.36',
        packageManager: 'apt',
        commands,
        installed: {},
        versions: {},
        origins: {},
        ...found,
      };
      const remote = { read: async () => ({ exitCode: 0, stdout: '', stderr: '' }) };
      const outcome = await withCluster(withBundle({ inventory: [inventory], extraVars }, bundle), {}, async (open) => {
        const cluster = withHosts(
          open.spec,
          open.spec.hosts.map((host) => ({ ...host, survey, remote })),
        );
        const subject = { cluster, supplies: suppliesFor(open), withKubernetes: true, purpose: 'preflight' };
        open.require(await runChecks([artifactCheck, bundleCheck], subject));
        await then(cluster, subject.supplies);
      });
      return outcome.findings
        .filter(({ severity }) => severity === 'error')
        .map(({ code, message }) => `${code}: ${message}`);
    }

    it("gives a host its processor's programs and images, and a manifest that pulls nothing", async () => {
      const errors = await preflight({}, async (cluster, supplies) => {
        const [worker] = cluster.nodes.slice(-1);
        const [kubelet] = await supplies.missingPrograms('kubelet', worker);
        assert.deepEqual(readFileSync(kubelet.path), program('kubelet', 'arm64'));
        const images = new Map(await Promise.all((await supplies.imageArchives(worker)).map(importedImage)));
        assert.equal(images.get(calico), 'calico/node:v0 arm64');
        assert.deepEqual(
          [...images.keys()].filter((name) => name.includes('/kube-')),
          ['registry.k8s.io/kube-proxy:v1.34.9'],
        );
        const [, daemonSet] = await podNetworkObjects(cluster, supplies);
        assert.equal(daemonSet.spec.template.spec.containers[0].imagePullPolicy, 'IfNotPresent');
      });
      assert.deepEqual(errors, []);
    });

    const lacks = 'bundle-incomplete: the bundle lacks';
    const refusals = [
      [{ extraVars: ['runc_version=1.0.0'] }, `${lacks} runc 1.0.0 (runc.arm64) for arm64`],
      [{ extraVars: ['coredns_version=1.0.0'] }, `${lacks} the image registry.k8s.io/coredns/coredns:v1.0.0 for arm64`],
      [{ extraVars: ['kube_network_plugin=flannel'] }, `${lacks} flannel 0.28.9 (kube-flannel.yml)`],
      [{ glibc: '2.28' }, `${lacks} containerd 2.9.9 (containerd-static-2.9.9-linux-arm64.tar.gz) for arm64`],
      [
        { extraVars: [`runc_binary_checksum=${sha256('')}`] },
        `${lacks} runc 1.9.9 (runc.arm64) for arm64 with SHA-256 ${sha256('')}; its own has ${sha256(program('runc', 'arm64'))}`,
      ],
    ];
    for (const [change, refusal] of refusals)
      it(`refuses ${JSON.stringify(change).slice(0, 50)}`, async () =>
        assert.deepEqual(await preflight(change), [refusal]));

    it('names the packages that a node lacks', async () => {
      const [first] = await preflight({ commands: new Set(['iptables']) });
      assert.equal(first, 'packages-not-bundled: a lacks conntrack, kmod, and a bundle holds no system packages');
    });

    it('names a damaged image', async () => {
      const bytes = readFileSync(file);
      bytes.write('X', bytes.indexOf('pause:3.10.1 arm64'));
      assert.deepEqual(await preflight({ bundle: join(scratchFiles({ b: bytes }), 'b') }), [
        'bundle-unusable: the bundle is damaged: registry.k8s.io/pause:3.10.1 for arm64 does not match its SHA-256',
      ]);
    });
  });
});
