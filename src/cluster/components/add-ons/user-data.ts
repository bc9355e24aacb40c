// What the removal of an add-on must not touch.
import type { KubeClient } from '../../kube-api/client.js';
import { groupOf } from '../../spec/objects/identity.js';
import type { KubeObject } from '../../spec/objects/types.js';

/** Of any other group nothing is known: a database's operator may delete its volumes with it. */
const PLAIN_GROUPS =
  /^(|apps|batch|policy|autoscaling|(admissionregistration|apiregistration|coordination|discovery|flowcontrol\.apiserver|(gateway\.)?networking|node|rbac\.authorization|scheduling|storage)\.k8s\.io)$/;
/** A Secret may hold the only key to a volume that stays. */
const DATA_KINDS = ['Namespace', 'Node', 'PersistentVolume', 'PersistentVolumeClaim', 'Secret'];

interface Claiming {
  readonly persistentVolumeClaimRetentionPolicy?: { readonly whenDeleted?: string };
  readonly storageClassName?: string;
}

/** Whether it may hold users' data, or takes some along when it is deleted. */
export function mayHoldData(object: KubeObject): boolean {
  return (
    !PLAIN_GROUPS.test(groupOf(object)) ||
    DATA_KINDS.includes(object.kind) ||
    object.metadata.annotations?.['helm.sh/resource-policy'] === 'keep' ||
    (object.spec as Claiming | undefined)?.persistentVolumeClaimRetentionPolicy?.whenDeleted === 'Delete'
  );
}

/** The volumes that have one of the StorageClasses among the objects. */
export async function volumesUsing(api: KubeClient, objects: readonly KubeObject[]): Promise<string[]> {
  const classes = objects.filter(({ kind }) => kind === 'StorageClass').map(({ metadata }) => metadata.name);
  const volumes = classes.length > 0 ? await api.list<KubeObject>('/api/v1/persistentvolumes') : [];
  return volumes
    .filter(({ spec }) => classes.includes((spec as Claiming).storageClassName ?? ''))
    .map(({ metadata }) => metadata.name);
}
