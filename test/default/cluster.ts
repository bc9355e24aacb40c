import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { DEFAULT_KUBERNETES, defaultVersion } from '../../src/cluster/spec/versions/lookup.js';
import { testImage, type Lab } from '../../src/lab/index.js';
import { eventually, kubectl, onEveryHost } from '../support/cluster.js';
import { useLab, type TestLabOptions } from '../support/lab.js';
import { mustSucceed, tsprov } from '../support/tsprov.js';
import { kubernetesReleases, MIRROR, requireComponents, serveImages } from './mirror.js';

/** With the newest Kubernetes that can be had. */
export function defaultVersions(): Record<string, string> {
  const variables = [
    'etcd_version',
    'containerd_version',
    'runc_version',
    'cni_version',
    'calico_version',
    'coredns_version',
  ] as const;
  const others = variables.map((variable) => [variable, defaultVersion(variable)]);
  return { kube_version: kubernetesReleases().newest, ...Object.fromEntries(others) };
}

/** A lab with the inventory that `init` writes. Its group_vars hold only the login, the mirror and what containers need. */
export class DefaultCluster {
  constructor(readonly lab: Lab) {}

  command = (...words: string[]) => [...words, '-i', this.lab.inventory];
  run = (...words: string[]) => mustSucceed(this.command(...words));
  kubectl = (...words: string[]) => kubectl(this.lab, ...words);
  field = (object: string, path: string, namespace = 'default') =>
    this.kubectl('-n', namespace, 'get', object, '-o', `jsonpath={${path}}`);

  async init(hosts: number, ...flags: string[]): Promise<void> {
    const addresses = this.lab.hosts.slice(0, hosts).map(({ address }) => address);
    await this.initWith(addresses, ...flags);
  }

  async initWith(addresses: readonly string[], ...flags: string[]): Promise<void> {
    const words = ['init', '--force', '-u', 'ops', ...flags, ...addresses];
    const { exitCode, stderr } = await tsprov(words, { cwd: this.lab.dir });
    assert.equal(exitCode, 0, stderr);
  }

  /** Writes one file of variables; without them, removes it. */
  set(file: string, variables?: object, folder = 'group_vars/all'): void {
    const path = join(this.lab.dir, folder, `${file}.json`);
    mkdirSync(join(this.lab.dir, folder), { recursive: true });
    if (variables) writeFileSync(path, JSON.stringify(variables));
    else rmSync(path, { force: true });
  }

  async create(...objects: object[]): Promise<void> {
    const file = join(this.lab.dir, 'objects.json');
    writeFileSync(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }));
    await this.kubectl('apply', '-f', file);
  }

  /** The cache makes its own interface, except on a kernel without dummy devices: there it is given a bridge. */
  async allowDnsCache(): Promise<void> {
    await onEveryHost(
      this.lab,
      '{ ip link add probe type dummy && ip link delete probe; } || ip link show nodelocaldns || ip link add nodelocaldns type bridge',
    );
  }

  /** A web server on every node, behind the Service `web`. Each answers with its node's name. */
  async startWeb(): Promise<void> {
    const labels = { app: 'web' };
    const container = {
      name: 'web',
      image: testImage,
      command: ['sh', '-c', 'mkdir -p /tmp/www; echo $NODE > /tmp/www/index.html; httpd -f -p 8080 -h /tmp/www'],
      env: [{ name: 'NODE', valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } } }],
    };
    const tolerations = [{ key: 'node-role.kubernetes.io/control-plane' }];
    const template = {
      metadata: { labels },
      spec: { containers: [container], tolerations, terminationGracePeriodSeconds: 1 },
    };
    const service = { selector: labels, ipFamilyPolicy: 'PreferDualStack', ports: [{ port: 8080 }] };
    await this.create(
      {
        apiVersion: 'apps/v1',
        kind: 'DaemonSet',
        metadata: { name: 'web' },
        spec: { selector: { matchLabels: labels }, template },
      },
      { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec: service },
    );
  }

  async webPods(): Promise<{ name: string; node: string; addresses: string[] }[]> {
    const { items } = JSON.parse(await this.kubectl('get', 'pods', '-l', 'app=web', '-o', 'json'));
    return items
      .map(({ metadata, spec, status }) => ({
        name: metadata.name,
        node: spec.nodeName,
        addresses: (status.podIPs ?? []).map(({ ip }) => ip),
      }))
      .sort((left, right) => left.node.localeCompare(right.node));
  }

  fetchFrom(pod: string, target: string): Promise<string> {
    const url = `http://${target.includes(':') ? `[${target}]` : target}:8080/`;
    return this.kubectl('exec', pod, '--', 'timeout', '3', 'wget', '-qO-', url);
  }

  /** Each node's pod reaches the next node's at every address, and the Service by address and by name. */
  assertPodsConnect(nodes: number, families = 1): Promise<void> {
    return eventually(async () => {
      const pods = await this.webPods();
      const service: string[] = JSON.parse(await this.field('service/web', '.spec.clusterIPs'));
      assert.deepEqual([pods.length, service.length], [nodes, families]);
      for (const [index, { name }] of pods.entries()) {
        const { node, addresses } = pods[(index + 1) % nodes]!;
        assert.equal(addresses.length, families);
        for (const address of addresses) assert.equal(await this.fetchFrom(name, address), node);
        for (const target of [...service, 'web']) assert.match(await this.fetchFrom(name, target), /^node\d$/);
      }
    }, 240);
  }

  /** A pod that is made now gets its network, which needs the plugin's own access to the API. */
  async assertNewPodsConnect(nodes: number): Promise<void> {
    await this.kubectl('delete', 'pods', '-l', 'app=web');
    await this.assertPodsConnect(nodes);
  }

  async assertSettled(): Promise<void> {
    const again = await this.run('apply');
    assert.equal(again.changed, 0, again.progress);
    await this.run('doctor');
  }

  async assertRuns(wanted: Record<string, string>): Promise<void> {
    const found = await this.versions();
    assert.deepEqual(Object.fromEntries(Object.keys(wanted).map((variable) => [variable, found[variable]])), wanted);
  }

  /** For each host: the interfaces, routes, rules and files of a pod network or of the DNS cache. */
  networkTraces(): Promise<string[]> {
    const look = `ip -o link; ip route; iptables-save; iptables-legacy-save; nft list ruleset; cat /proc/mounts
      ls -d /etc/cni/net.d/* /opt/cni/bin/* /var/lib/calico /run/calico /run/flannel /var/log/calico`;
    return onEveryHost(
      this.lab,
      `{ ${look}; } 2>/dev/null | grep -Ei 'cali|flannel|nodelocal|blackhole|/opt/cni' || true`,
    );
  }

  /** By variable, as `status` reads them from the hosts and the API. */
  async versions(): Promise<Record<string, string>> {
    const versions: Record<string, string[]> = {};
    for (const { variable, version } of (await this.run('status')).versions) (versions[variable] ??= []).push(version);
    return Object.fromEntries(Object.entries(versions).map(([variable, found]) => [variable, found.join()]));
  }
}

export function useDefaultCluster(options: TestLabOptions): () => DefaultCluster {
  requireComponents();
  const lab = useLab({ kind: 'node', ...options });
  let cluster: DefaultCluster;
  let registry: Awaited<ReturnType<typeof serveImages>> | undefined;
  before('keep only the login and the settings for containers', async () => {
    cluster = new DefaultCluster(lab());
    const { dir, inventory, gateway } = lab();
    const ofLab = join(dir, 'group_vars/all/lab.yml');
    const archives = parse(readFileSync(ofLab, 'utf8')).tsprov_image_archives;
    const testArchive = readdirSync(archives).find((name) => name.startsWith('busybox'))!;
    copyFileSync(join(archives, testArchive), join(dir, testArchive));
    rmSync(ofLab);
    const { ansible_user: _, ...login } = parse(readFileSync(inventory, 'utf8')).all.vars;
    cluster.set('login', { ...login, tsprov_image_archives: join(dir, testArchive) });
    // The lab's own etcd may need a waiver, which these builds must not.
    cluster.set('waivers', { kubeadm_ignore_preflight_errors: ['SystemVerification'] });
    if (!MIRROR) return;
    registry = await serveImages(join(MIRROR, 'images'), gateway);
    const { newest } = kubernetesReleases();
    cluster.set('mirror', {
      tsprov_artifacts_dir: join(MIRROR, 'files'),
      containerd_registries_mirrors: [{ prefix: '_default', server: registry.url }],
    });
    cluster.set('kubernetes', newest === DEFAULT_KUBERNETES ? {} : { kube_version: newest });
  });
  after(() => registry?.stop());
  return () => cluster;
}
