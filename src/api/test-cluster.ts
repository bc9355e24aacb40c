import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FindingsError } from '../core/errors.js';
import type { Finding } from '../core/findings.js';
import { packageFile } from '../core/package-files.js';
import { afterThisProcess } from '../lab/test-cluster/after-process.js';
import { LabEtcd } from '../lab/test-cluster/etcd.js';
import { createLab, type Lab as Hosts } from '../lab/index.js';
import { loadImage } from '../lab/test-cluster/load-image.js';
import { hostNames, labShape } from '../lab/options.js';
import { partition } from '../lab/test-cluster/partition.js';
import { apply } from '../operations/apply.js';
import { failureFindings } from '../operations/failure-findings.js';
import { sh } from '../transport/command.js';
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
    partition: (names) => guarded(() => partition(hosts, names)),
    heal: () => guarded(() => partition(hosts, [])),
    loadImage: (image) => guarded(() => loadImage(hosts, image)),
    down() {
      etcd.close();
      return (removal ??= guarded(remove));
    },
  };
}

/** A lab in a folder of its own, with a cluster on it. After a failure nothing is left. */
export async function startTestCluster(
  { nodes = 3, etcdOnly, variables, kubeVersion, etcdVersion }: Given<LabOptions>,
  context: CallContext,
): Promise<{ cluster: Lab; warnings: readonly Finding[] }> {
  const shape = labShape({ nodes, kind: etcdOnly ? 'systemd' : 'node', kubeVersion, etcdVersion });
  const groups = etcdOnly ? { etcd: hostNames(nodes) } : {};
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'tsprov-lab-')));
  const tsprov = [process.execPath, packageFile('dist/cli.js')];
  const cancelRemoval = afterThisProcess(sh`${tsprov} lab down --dir ${dir}; rm -rf ${dir}`);
  let hosts: Hosts | undefined;
  const remove = async (): Promise<void> => {
    await hosts?.down();
    await rm(dir, { recursive: true, force: true });
    cancelRemoval();
  };
  try {
    // In the inventory, so that a later `apply` or `doctor` sees them too. These groups outrank the lab's own settings.
    for (const group of ['etcd', 'k8s_cluster']) {
      await mkdir(join(dir, 'group_vars', group), { recursive: true });
      await writeFile(join(dir, 'group_vars', group, 'test.json'), JSON.stringify(setVariables(variables)));
    }
    hosts = await createLab({ ...shape, groups, ...context, dir, temporary: true });
    const outcome = await apply(await clusterOptionsOf({ inventory: hosts.inventory, etcdOnly }, context));
    if (!outcome.ok) throw new FindingsError(outcome.findings);
    return { cluster: await publicLab(hosts, outcome.kubeconfig, remove), warnings: outcome.findings };
  } catch (error) {
    await remove();
    throw error;
  }
}
