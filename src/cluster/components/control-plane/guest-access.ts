// Kubeconfigs for others than the admin.
import { InputError } from '../../../core/errors.js';
import type { AccessGrant } from '../../../core/public-results.js';
import type { Cluster } from '../../hosts/cluster.js';
import { withApi } from '../../kube-api/client.js';
import { createGrant, hasEnded, listGrants, revokeGrant, type GrantRequest } from '../../kube-api/grants.js';
import { tokenKubeconfig } from '../../kube-api/kubeconfig.js';
import { listNames } from '../../spec/spec.js';
import { adminAccess } from './admin-access.js';

/** These roles may act as any service account that they reach, and kube-system has all-powerful ones. */
function reachesSystemAccounts({ role, namespace }: GrantRequest): boolean {
  if (role === 'view' || (role === 'cluster-admin' && namespace === null)) return false;
  return namespace === null || namespace === 'kube-system';
}

/** Gives the kubeconfig's text to `deliver`, and clears away the grants that have ended. */
export async function grantAccess(
  cluster: Cluster,
  request: GrantRequest,
  deliver: (kubeconfig: string) => Promise<void>,
): Promise<AccessGrant> {
  const { target, authority, tunnelCommand } = await adminAccess(cluster);
  const grant = await withApi(cluster, async (api) => {
    for (const ended of (await listGrants(api)).filter(hasEnded)) await revokeGrant(api, ended);
    const own = { ...target, user: request.name, namespace: request.namespace ?? undefined };
    return createGrant(api, request, (token) => deliver(tokenKubeconfig(own, authority, token)));
  });
  if (reachesSystemAccounts(request)) {
    const message = `With ${request.role} in kube-system, ${request.name} can become cluster-admin. Name another namespace to prevent that.`;
    cluster.emit({ type: 'warning', message });
  }
  if (tunnelCommand)
    cluster.emit({ type: 'notice', message: `No API server answers this machine. The file needs: ${tunnelCommand}` });
  return grant;
}

export async function listAccess(cluster: Cluster): Promise<AccessGrant[]> {
  return (await withApi(cluster, listGrants))
    .filter((grant) => !hasEnded(grant))
    .sort((left, right) => left.name.localeCompare(right.name) || left.expires.localeCompare(right.expires));
}

/** A mistyped name is an error, as it would leave someone's access in place. */
export function revokeAccess(cluster: Cluster, name: string): Promise<AccessGrant[]> {
  return withApi(cluster, async (api) => {
    const grants = await listGrants(api);
    const own = grants.filter((grant) => grant.name === name);
    if (own.length === 0) {
      const names = [...new Set(grants.map((grant) => grant.name))].sort();
      const fix =
        names.length > 0 ? `There is access for ${listNames(names)}.` : 'Nobody has any, so nothing is left to do.';
      throw new InputError(`there is no access for '${name}'`, { fix });
    }
    for (const grant of own) await revokeGrant(api, grant);
    return own;
  });
}
