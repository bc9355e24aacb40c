import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { adminAccess } from '../cluster/components/control-plane/admin-access.js';
import { keepers } from '../cluster/components/etcd/departure.js';
import type { Cluster } from '../cluster/hosts/cluster.js';
import { requireConsent } from './consent.js';
import { withRunningCluster } from './diagnose.js';
import { savePrivately } from './local-file.js';
import type { OpenCluster, Outcome } from './open-cluster.js';
import type { RunOptions } from './open-run.js';
import { reachForReading } from './reach.js';

export interface KubeconfigOptions extends RunOptions {
  /** `artifacts/admin.conf` beside the inventory by default. */
  readonly output?: string | undefined;
}

export interface KubeconfigOutcome extends Outcome {
  /** The path of the file; null if none was written. */
  readonly kubeconfig: string | null;
  /** Until when the file makes its holder cluster-admin, in ISO 8601. */
  readonly expires: string | null;
}

export function adminKubeconfigPath({ inventory }: Pick<OpenCluster, 'inventory'>): string {
  return join(inventory.directories[0] ?? process.cwd(), 'artifacts', 'admin.conf');
}

/** Writes the admin's kubeconfig. */
export async function saveAdminKubeconfig(
  { inventory, emit }: OpenCluster,
  cluster: Cluster,
  output?: string,
): Promise<{ path: string; expires: Date }> {
  const { kubeconfig: text, expires, tunnelCommand } = await adminAccess(cluster);
  const path = output ?? adminKubeconfigPath({ inventory });
  const options = { code: 'kubeconfig-unwritable' } as const;
  await savePrivately(path, text, options);
  // The folder lies beside the inventory, which is usually under version control.
  const ignoreFile = join(dirname(path), '.gitignore');
  if (output === undefined && !existsSync(ignoreFile)) await savePrivately(ignoreFile, '*\n', options);
  if (tunnelCommand)
    emit({ type: 'notice', message: `No API server answers this machine. For kubectl, first run: ${tunnelCommand}` });
  return { path, expires };
}

export function reachControlPlane(open: OpenCluster): Promise<Cluster> {
  return reachForReading(open, keepers(open.spec.hosts), ({ controlPlanes }) => controlPlanes.length > 0);
}

/** Fetches the admin's kubeconfig from any control-plane host that answers. */
export function kubeconfig(options: KubeconfigOptions): Promise<KubeconfigOutcome> {
  const nothing = { kubeconfig: null as string | null, expires: null as string | null };
  return withRunningCluster(options, nothing, async (open, details) => {
    const path = options.output && resolve(options.output);
    if (path && existsSync(path)) await requireConsent(options, [`replace ${path}`]);
    const saved = await saveAdminKubeconfig(open, await reachControlPlane(open), path || undefined);
    details.kubeconfig = saved.path;
    details.expires = saved.expires.toISOString();
  });
}
