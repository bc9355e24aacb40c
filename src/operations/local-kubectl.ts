import { createReadStream } from 'node:fs';
import { chmod } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { savePrivately } from './local-file.js';
import type { ProvenCluster } from './preflight.js';

/** For `kubectl_localhost`: the build that the control plane has, beside the admin's kubeconfig. */
export async function saveKubectl({ cluster, supplies }: ProvenCluster, kubeconfig: string): Promise<void> {
  const [program] = await supplies.store.files(supplies.artifact('kubectl', cluster.controlPlanes[0]!));
  await savePrivately(join(dirname(kubeconfig), 'kubectl'), createReadStream(program!.path), {
    verify: (unfinished) => chmod(unfinished, 0o755),
  });
}
