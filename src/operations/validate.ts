import type { Role } from '../core/public-results.js';
import { plannedVersions } from '../cluster/checks/versions.js';
import { readManifest } from '../cluster/components/add-ons/own/render.js';
import { allFinished } from '../cluster/hosts/wait.js';
import { planAddresses, type HostAddresses } from '../cluster/spec/addresses/plan.js';
import type { HostSpec } from '../cluster/spec/spec.js';
import { readHooks } from './hooks.js';
import { suppliesFor, withCluster, type Outcome } from './open-cluster.js';
import type { RunOptions } from './open-run.js';

export interface HostPlan {
  readonly name: string;
  readonly roles: readonly Role[];
  /** An address that only the host can tell has the value null. */
  readonly addresses: HostAddresses<string | null>;
}

export interface ValidateOutcome extends Outcome {
  readonly hosts: readonly HostPlan[];
}

export function rolesOf({ isEtcd, isControlPlane, isWorker }: HostSpec): Role[] {
  const held: Record<Role, boolean> = { etcd: isEtcd, 'control-plane': isControlPlane, worker: isWorker };
  return (Object.keys(held) as Role[]).filter((role) => held[role]);
}

/** Checks the inventory and makes the address plan, without any connection. */
export function validate(options: RunOptions): Promise<ValidateOutcome> {
  return withCluster({ ...options, isOffline: true }, { hosts: [] as HostPlan[] }, async (open, details) => {
    const { spec } = open;
    details.hosts = spec.hosts.map((host) => ({
      name: host.name,
      roles: rolesOf(host),
      addresses: planAddresses(host, spec.families, () => null),
    }));
    readHooks(open);
    open.require(await plannedVersions.run(open));
    const local = spec.settings.tsprov_manifests.filter(({ path }) => path !== undefined);
    await allFinished(local.map((entry) => readManifest(spec, suppliesFor(open), entry)));
  });
}
