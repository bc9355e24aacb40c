// The roles that kubeadm gives its certificates, under kubeadm's own names.
import { NO_CHANGE, type Change } from '../../hosts/change.js';
import type { Cluster } from '../../hosts/cluster.js';
import { unlessStatus, withApi, type KubeClient } from '../../kube-api/client.js';

const BINDINGS = '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings';
const ALREADY_EXISTS = 409;

export const KUBELET_CLIENT_USER = 'kube-apiserver-kubelet-client';
export const ADMINS_GROUP = 'kubeadm:cluster-admins';

interface Binding {
  readonly name: string;
  readonly role: string;
  readonly subject: { readonly kind: 'User' | 'Group'; readonly name: string };
}

export const ADMINS_BINDING: Binding = {
  name: ADMINS_GROUP,
  role: 'cluster-admin',
  subject: { kind: 'Group', name: ADMINS_GROUP },
};

const KUBELET_CLIENT_BINDING: Binding = {
  name: 'kubeadm:apiserver-kubelet-client',
  role: 'system:kubelet-api-admin',
  subject: { kind: 'User', name: KUBELET_CLIENT_USER },
};

export async function isBound(api: KubeClient, { name }: Binding): Promise<boolean> {
  return (await api.get(`${BINDINGS}/${name}`)) !== undefined;
}

export async function bind(api: KubeClient, { name, role, subject }: Binding): Promise<void> {
  const apiGroup = 'rbac.authorization.k8s.io';
  const binding = {
    metadata: { name },
    roleRef: { apiGroup, kind: 'ClusterRole', name: role },
    subjects: [{ apiGroup, ...subject }],
  };
  await api.send('POST', BINDINGS, binding).catch(unlessStatus(ALREADY_EXISTS));
}

/** Without it, the kubelets refuse the API servers: no logs, no exec. */
export function grantKubeletAccess(cluster: Cluster): Promise<void> {
  return withApi(cluster, (api) => bind(api, KUBELET_CLIENT_BINDING));
}

/** Undefined while no API server answers. */
export async function inspectKubeletAccess(cluster: Cluster): Promise<Change | undefined> {
  if (!cluster.controlPlanes.some(({ survey }) => survey.installed.apiServer)) return undefined;
  const { subject, role } = KUBELET_CLIENT_BINDING;
  const grant = { steps: [`give the user ${subject.name} the role ${role}`], apply: grantKubeletAccess };
  return withApi<Change | undefined>(
    cluster,
    async (api) => ((await isBound(api, KUBELET_CLIENT_BINDING)) ? NO_CHANGE : grant),
    () => undefined,
  );
}
