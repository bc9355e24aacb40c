// The objects that an earlier release of a manifest had, and the present one has not.
import type { Kind, KubeObject } from '../spec/objects/types.js';
import type { KubeClient } from './client.js';
import { Discovery } from './discovery.js';

type Kinds = Readonly<Record<'cluster' | 'namespaced', readonly Kind[]>>;

const inVersion = (apiVersion: string, kinds: readonly string[]): Kind[] => kinds.map((kind) => ({ apiVersion, kind }));

/** None that holds users' data or goes with it: no definition, namespace, Secret, StorageClass or custom object. */
const KINDS: Kinds = {
  cluster: [
    ...inVersion('admissionregistration.k8s.io/v1', ['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration']),
    ...inVersion('apiregistration.k8s.io/v1', ['APIService']),
    ...inVersion('rbac.authorization.k8s.io/v1', ['ClusterRoleBinding', 'ClusterRole']),
  ],
  namespaced: [
    ...inVersion('apps/v1', ['Deployment', 'DaemonSet', 'StatefulSet']),
    ...inVersion('networking.k8s.io/v1', ['NetworkPolicy']),
    ...inVersion('policy/v1', ['PodDisruptionBudget']),
    ...inVersion('v1', ['Service', 'ConfigMap', 'ServiceAccount']),
    ...inVersion('rbac.authorization.k8s.io/v1', ['RoleBinding', 'Role']),
  ],
};

export const FIELD_MANAGER = 'tsprov';

export function isAppliedBy({ metadata }: KubeObject, name: string = FIELD_MANAGER): boolean {
  return metadata.managedFields?.some(({ manager, operation }) => manager === name && operation === 'Apply') ?? false;
}

const keyOf = ({ kind, metadata }: KubeObject): string => `${kind} ${metadata.namespace ?? ''}/${metadata.name}`;

/** Those that tsprov applied, whose `NAMESPACE/NAME` matches `names`, and that are not among `wanted`. */
export async function findLeftovers(
  api: KubeClient,
  wanted: readonly KubeObject[],
  names: RegExp,
  kinds: Kinds = KINDS,
  namespaces: readonly string[] = [...new Set(wanted.flatMap(({ metadata }) => metadata.namespace ?? []))],
): Promise<KubeObject[]> {
  const discovery = new Discovery(api);
  const list = async (kind: Kind, namespace?: string): Promise<KubeObject[]> => {
    const path = await discovery.collectionOf(kind, namespace);
    return path ? (await api.list<KubeObject>(path)).map(({ metadata }) => ({ ...kind, metadata })) : [];
  };
  const lists = await Promise.all([
    ...kinds.cluster.map((kind) => list(kind)),
    ...kinds.namespaced.flatMap((kind) => namespaces.map((namespace) => list(kind, namespace))),
  ]);
  // A manifest may give a namespace to an object that can have none.
  const kept = new Set(wanted.flatMap((object) => [keyOf(object), `${object.kind} /${object.metadata.name}`]));
  return lists.flat().filter((object) => {
    const { name, namespace = '', deletionTimestamp } = object.metadata;
    return isAppliedBy(object) && !deletionTimestamp && names.test(`${namespace}/${name}`) && !kept.has(keyOf(object));
  });
}
