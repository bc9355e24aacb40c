import { chmod, copyFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { ProvenCluster } from './preflight.js';

/** For `kubectl_localhost`: the build that the control plane has, beside the admin's kubeconfig. */
export async function saveKubectl({ cluster, supplies }: ProvenCluster, folder: string): Promise<void> {
  const [program] = await supplies.store.files(supplies.artifact('kubectl', cluster.controlPlanes[0]!));
  // A program that is running cannot be written to, but it can be replaced.
  const draft = join(folder, `kubectl.${process.pid}`);
  await copyFile(program!.path, draft);
  await chmod(draft, 0o755);
  await rename(draft, join(folder, 'kubectl'));
}
