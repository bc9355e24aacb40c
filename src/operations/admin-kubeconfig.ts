import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, messageOf } from '../core/errors.js';
import type { Cluster } from '../cluster/cluster.js';
import { adminAccess } from '../cluster/kubernetes/admin-access.js';
import type { OpenCluster } from './open-cluster.js';

/** Writes `artifacts/admin.conf` beside the inventory, and gives its path. */
export async function saveAdminKubeconfig({ inventory, emit }: OpenCluster, cluster: Cluster): Promise<string> {
  const path = join(inventory.directories[0] ?? process.cwd(), 'artifacts', 'admin.conf');
  const { kubeconfig, tunnelCommand } = await adminAccess(cluster);
  try {
    await mkdir(dirname(path), { recursive: true });
    // A new file, so that the key is never under an older file's wider mode.
    await writeFile(`${path}.${process.pid}`, kubeconfig, { mode: 0o600 });
    await rename(`${path}.${process.pid}`, path);
  } catch (error) {
    throw new InputError(`the cluster is up, but its kubeconfig cannot be saved: ${messageOf(error)}`, {
      position: { file: path },
      code: 'kubeconfig-unwritable',
      fix: "Make the inventory's folder writable, and run the same command again.",
    });
  }
  if (tunnelCommand)
    emit({ type: 'notice', message: `No API server answers this machine. For kubectl, first run: ${tunnelCommand}` });
  return path;
}
