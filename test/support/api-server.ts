// A real etcd and API server as plain processes on loopback, started as kubeadm's manifest for a cluster says.
import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { planAddresses } from '../../src/cluster/spec/addresses/plan.js';
import type { WritableCluster } from '../../src/cluster/hosts/cluster.js';
import { writeFiles } from '../../src/cluster/hosts/write.js';
import { KubeClient } from '../../src/cluster/kube-api/client.js';
import { componentOptions } from '../../src/cluster/components/control-plane/options.js';
import { inspectEncryptionKey } from '../../src/cluster/components/control-plane/encryption/key.js';
import {
  clusterConfiguration,
  initConfiguration,
  kubeProxyConfiguration,
} from '../../src/cluster/components/control-plane/kubeadm-config.js';
import { kubeletConfiguration } from '../../src/cluster/components/kubelet/config.js';
import { yamlObject, yamlText } from '../../src/cluster/spec/objects/yaml.js';
import { KUBE_DIR, KUBEADM_CONFIG_FILE } from '../../src/cluster/spec/layout.js';
import { withHosts } from '../../src/cluster/spec/spec.js';
import { unpackConda } from '../../src/lab/artifacts/sources.js';
import { buildOnce } from '../../src/lab/cache.js';
import { sh, type Command } from '../../src/transport/command.js';
import type { CommandOptions } from '../../src/transport/host.js';
import { ConnectionPool } from '../../src/transport/pool.js';
import { connectionSettings } from '../../src/transport/settings.js';
import { specFrom } from '../cluster/specs.js';
import { cleanUpOnSignal, printActivity } from './lab-process.js';
import { scratchFiles } from './scratch-files.js';
import { COMPONENTS } from '../../src/cluster/components/kubelet/static-pod.js';

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

async function programs(version: string): Promise<string> {
  const context = { emit: printActivity };
  const specs = [`kubernetes-server=${version}`, `kubernetes-node=${version}`, 'etcd'];
  const unpack = (dir: string) => unpackConda(join(dir, 'conda'), specs, context);
  return join(await buildOnce(`api-server-${version}`, specs, context, unpack), 'conda/bin');
}

/** This machine as a host whose /etc/kubernetes lies under `root`. */
function rootedHost(pool: ConnectionPool, root: string) {
  const local = pool.host(connectionSettings('here', (name) => (name === 'ansible_connection' ? 'local' : undefined)));
  const moved = (text: string) => text.replaceAll(KUBE_DIR, root + KUBE_DIR);
  const run = async (command: Command, options: CommandOptions = {}) => {
    const stdin = typeof options.stdin === 'string' ? { stdin: moved(options.stdin) } : {};
    const result = await local.run(sh`sh -c ${moved(command.text)}`, { ...options, ...stdin });
    return { ...result, stdout: result.stdout.replaceAll(root, '') };
  };
  return { run, read: run, dial: local.dial.bind(local), reconnect: () => local.reconnect() };
}

export async function startApiServer(version: string, variablesFor: (root: string) => object) {
  const [bin, port, etcdPort, peerPort] = await Promise.all([programs(version), freePort(), freePort(), freePort()]);
  const [root, pool, children] = [scratchFiles({}), new ConnectionPool(), [] as ChildProcess[]];
  const etcdUrl = `http://127.0.0.1:${etcdPort}`;
  const stop = cleanUpOnSignal(async () => {
    const running = children.filter((child) => child.exitCode === null && child.kill('SIGKILL'));
    await Promise.all([...running.map((child) => once(child, 'exit')), pool.close()]);
  });
  const spec = await specFrom({
    ...variablesFor(root),
    kube_version: version,
    kube_apiserver_port: port,
    // So the server looks for a webhook's pods, finds none, and never dials a service address.
    kube_api_aggregator_routing: true,
    kube_kubeadm_apiserver_extra_args: {
      ...{ 'bind-address': '127.0.0.1', 'etcd-servers': etcdUrl },
      ...{ 'etcd-cafile': '', 'etcd-certfile': '', 'etcd-keyfile': '' },
    },
  });
  const host = {
    ...spec.hosts[0]!,
    // Only published: kubeadm refuses a loopback address.
    addresses: planAddresses(spec.hosts[0]!, [4], () => '192.0.2.1'),
    remote: rootedHost(pool, root),
    survey: { machine: 'x86_64', nameservers: [], addresses: [], installed: {} },
  };
  const progress = { emit: () => {}, signal: new AbortController().signal };
  const cluster = { ...withHosts(spec, [host]), ...progress } as unknown as WritableCluster;

  const inputs = { 'kube-apiserver': 'a-1', 'kube-controller-manager': 'b_2', 'kube-scheduler': 'c3' };
  const content = yamlText(
    initConfiguration(cluster, host),
    clusterConfiguration(cluster, host, { inputs }),
    kubeletConfiguration(cluster, cluster.hosts[0]!),
    kubeProxyConfiguration(cluster, 'ipvs'),
  );
  const files = COMPONENTS.flatMap((component) => componentOptions(spec.settings, host, component).files);
  const manifests = join(root, KUBE_DIR, 'manifests');
  const kubeadm = (...words: string[]) =>
    execFileSync(join(bin, 'kubeadm'), [...words, '--config', root + KUBEADM_CONFIG_FILE], {
      env: { KUBEADM_INIT_DRYRUN_DIR: manifests },
      stdio: 'pipe',
    });
  const podOf = (component: string) => {
    const text = readFileSync(join(manifests, `${component}.yaml`), 'utf8');
    type Container = { command: string[]; livenessProbe: object; volumeMounts: { mountPath: string }[] };
    return yamlObject<{ metadata: { labels: object }; spec: { containers: Container[] } }>(text);
  };
  let log = '';
  const start = ([program, ...flags]: string[]) => {
    const child = spawn(join(bin, program!), flags, { env: {}, stdio: ['ignore', 'ignore', 'pipe'] });
    child.stderr.on('data', (chunk) => (log = (log + String(chunk)).slice(-3000)));
    children.push(child);
  };
  const api = KubeClient.on(cluster, cluster.hosts[0]!);
  try {
    await writeFiles(host, [{ path: KUBEADM_CONFIG_FILE, content, mode: '0600' }, ...files]);
    await (await inspectEncryptionKey(cluster)).apply(cluster);
    mkdirSync(manifests);
    kubeadm('config', 'validate');
    kubeadm('init', 'phase', 'certs', 'all');
    kubeadm('init', 'phase', 'kubeconfig', 'super-admin', '--kubeconfig-dir', root + KUBE_DIR);
    kubeadm('init', 'phase', 'control-plane', 'all', '--dry-run');
    // An older kubeadm puts a dry run's files further down.
    for (const file of readdirSync(manifests, { recursive: true, encoding: 'utf8' }))
      if (file.endsWith('.yaml')) renameSync(join(manifests, file), join(manifests, basename(file)));
    const listen = [`--listen-client-urls=${etcdUrl}`, `--listen-peer-urls=http://127.0.0.1:${peerPort}`];
    start(['etcd', `--data-dir=${root}/etcd`, `--advertise-client-urls=${etcdUrl}`, '--log-level=error', ...listen]);
    start(podOf('kube-apiserver').spec!.containers[0]!.command);
    while ((await api.notReadyBecause()) !== undefined) {
      if (children.some(({ exitCode }) => exitCode !== null)) throw new Error(log);
      await sleep(250);
    }
  } catch (error) {
    await stop();
    throw error;
  }
  return { cluster, api, bin, root, port, etcdUrl, podOf, start, stop: () => (api.close(), stop()) };
}
