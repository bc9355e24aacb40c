import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { prepareKeys } from '../cluster/pki/keys.js';
import { clusterVariables } from '../cluster/spec/variables.js';
import { FindingsError, messageOf } from '../core/errors.js';
import type { Finding } from '../core/findings.js';
import { packageFile } from '../core/package-files.js';
import { afterThisProcess } from '../lab/test-cluster/after-process.js';
import { LabEtcd } from '../lab/test-cluster/etcd.js';
import { createLab, type Lab as Hosts } from '../lab/index.js';
import { loadImage } from '../lab/test-cluster/load-image.js';
import { saveLogs } from '../lab/test-cluster/logs.js';
import { testClusterVariables } from '../lab/test-cluster/variables.js';
import { storedImage } from '../lab/engine.js';
import { ensureEngine } from '../lab/ensure-engine.js';
import { chooseRoute } from '../lab/route.js';
import { hostNames, labShape } from '../lab/options.js';
import { partition } from '../lab/test-cluster/partition.js';
import { apply } from '../operations/apply.js';
import { failureFindings } from '../operations/failure-findings.js';
import { quote, sh } from '../transport/command.js';
import type { CallContext, Given } from './call.js';
import { TsprovError } from './error.js';
import type { Lab, LabOptions } from './lab-types.js';
import { clusterOptionsOf, setVariables } from './run-options.js';

function rethrow(error: unknown): never {
  throw new TsprovError(failureFindings(error));
}

async function guarded<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    return rethrow(error);
  }
}

async function publicLab(hosts: Hosts, kubeconfigFile: string | null, remove: () => Promise<void>): Promise<Lab> {
  const etcd = await LabEtcd.open(hosts);
  let removal: Promise<void> | undefined;
  return {
    hosts: hosts.hosts.map(({ name, address }) => ({ name, address })),
    inventory: hosts.inventory,
    kubeconfig: kubeconfigFile && (await readFile(kubeconfigFile, 'utf8')),
    kubeconfigFile,
    kubectl: kubeconfigFile && hosts.kubectl,
    etcd: etcd.access,
    etcdClient(host) {
      try {
        return etcd.client(host || undefined);
      } catch (error) {
        return rethrow(error);
      }
    },
    exec: (host, argv) => guarded(() => hosts.exec(host, sh`exec ${argv}`.text)),
    stop: (host, options) => guarded(() => hosts.stop(host, options)),
    start: (host) => guarded(() => hosts.start(host)),
    replace: (host) => guarded(() => hosts.replace(host)),
    partition: (names) => guarded(() => partition(hosts, names)),
    heal: () => guarded(() => partition(hosts, [])),
    loadImage: (image) => guarded(() => loadImage(hosts, image)),
    saveLogs: (folder) => guarded(() => saveLogs(hosts, folder)),
    down() {
      etcd.close();
      return (removal ??= guarded(remove));
    },
  };
}

/** What `lab run` adds to `lab`. */
export interface RunExtras {
  /** To be copied into the nodes. */
  readonly images?: readonly string[] | undefined;
  /** A folder that gets the hosts' logs at the end. */
  readonly logs?: string | undefined;
  /** The hosts stay after a failure. */
  readonly keep?: boolean | undefined;
}

export interface TestCluster {
  readonly cluster: Lab;
  readonly warnings: readonly Finding[];
  /** Saves the logs, and removes the hosts or keeps them, as the extras say. */
  end(hasFailed: boolean): Promise<void>;
}

/** A lab in a folder of its own, with a cluster on it. After a failure nothing is left, unless it is to be kept. */
export async function startTestCluster(
  { nodes = 3, controlPlanes, etcdOnly, variables, kubeVersion, etcdVersion }: Given<LabOptions>,
  context: CallContext,
  { images = [], logs, keep }: RunExtras = {},
): Promise<TestCluster> {
  const shape = labShape({ nodes, controlPlanes, kind: etcdOnly ? 'systemd' : 'node', kubeVersion, etcdVersion });
  const groups = { ...shape.groups, ...(etcdOnly && { etcd: hostNames(nodes) }) };
  prepareKeys({ rsaBits: clusterVariables.certificates_key_size.default }, etcdOnly ? 2 * nodes + 2 : 2 * nodes + 12);
  const route = await chooseRoute(context);
  for (const image of images) await storedImage(await ensureEngine(route, context), image);
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'tsprov-lab-')));
  const tsprov = [process.execPath, packageFile('dist/cli.js')];
  const cancelRemoval = afterThisProcess(sh`${tsprov} lab down --dir ${dir}; rm -rf ${dir}`);
  let hosts: Hosts | undefined;
  const remove = async (): Promise<void> => {
    await hosts?.down();
    await rm(dir, { recursive: true, force: true });
    cancelRemoval();
  };
  const end = async (hasFailed: boolean): Promise<void> => {
    const warn = (error: unknown): void =>
      context.emit({ type: 'warning', message: `logs are missing: ${messageOf(error)}` });
    if (hosts && logs) await saveLogs(hosts, logs).catch(warn);
    if (!hosts || !keep || !hasFailed || context.signal.aborted) return remove();
    cancelRemoval();
    for (const message of keptNotices(hosts)) context.emit({ type: 'notice', message });
  };
  try {
    // In the inventory, so that a later `apply` or `doctor` sees them too. These groups outrank the lab's own settings.
    const own = testClusterVariables(route, shape, setVariables(variables));
    for (const group of ['etcd', 'k8s_cluster']) {
      await mkdir(join(dir, 'group_vars', group), { recursive: true });
      await writeFile(join(dir, 'group_vars', group, 'test.json'), JSON.stringify(own));
    }
    // The next lab to start would sweep a temporary one away.
    hosts = await createLab({ ...shape, groups, ...context, dir, route, preloaded: true, temporary: !keep });
    const outcome = await apply(await clusterOptionsOf({ inventory: hosts.inventory, etcdOnly }, context));
    if (!outcome.ok) throw new FindingsError(outcome.findings);
    for (const image of images) await loadImage(hosts, image);
    return { cluster: await publicLab(hosts, outcome.kubeconfig, remove), warnings: outcome.findings, end };
  } catch (error) {
    await end(true);
    throw error;
  }
}

function keptNotices({ dir, inventory, kubeconfig }: Hosts): string[] {
  return [
    `The cluster is kept. Its inventory is ${inventory}`,
    ...(existsSync(kubeconfig) ? [`Its kubeconfig is ${kubeconfig}`] : []),
    `Remove it with: tsprov lab down --dir ${quote(dir)}`,
  ];
}
