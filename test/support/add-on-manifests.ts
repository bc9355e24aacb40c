// Stand-ins with the names and the shape of the publishers' manifests, which are never copied into this project.
const workload = (kind: string, name: string, namespace: string, image: string, args: string[] = []) => ({
  apiVersion: 'apps/v1',
  kind,
  metadata: { name, namespace },
  spec: {
    selector: { matchLabels: { name } },
    template: { metadata: { labels: { name } }, spec: { containers: [{ name, image, args }] } },
  },
});

const namespace = (name: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

export const addOnStandIns = {
  metrics_server: () => [
    workload('Deployment', 'metrics-server', 'kube-system', 'registry.k8s.io/m/m:v0', [
      '--kept',
      '--metric-resolution=1s',
    ]),
  ],
  cert_manager: () => [
    namespace('cert-manager'),
    workload('Deployment', 'cert-manager', 'cert-manager', 'quay.io/c/c:v0', [
      '--acme-http01-solver-image=quay.io/c/s:v0',
    ]),
  ],
  argocd: () => {
    const bare = ({ metadata, ...rest }: { metadata: { name: string } }) => ({
      ...rest,
      metadata: { name: metadata.name },
    });
    const rbac = 'rbac.authorization.k8s.io';
    return [
      bare(workload('Deployment', 'argocd-server', '', 'quay.io/a/a:v0')),
      bare(workload('StatefulSet', 'argocd-application-controller', '', 'quay.io/a/a:v0')),
      { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'argocd-secret' } },
      {
        ...{ apiVersion: `${rbac}/v1`, kind: 'ClusterRoleBinding', metadata: { name: 'argocd-server' } },
        roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: 'argocd-server' },
        subjects: [{ kind: 'ServiceAccount', name: 'argocd-server', namespace: 'argocd' }],
      },
    ];
  },
  metallb: () => [
    namespace('metallb-system'),
    workload('Deployment', 'controller', 'metallb-system', 'quay.io/l/c:v0'),
    workload('DaemonSet', 'speaker', 'metallb-system', 'quay.io/l/s:v0'),
  ],
  local_path_provisioner: () => [
    namespace('local-path-storage'),
    workload('Deployment', 'local-path-provisioner', 'local-path-storage', 'r/p:v0'),
    { apiVersion: 'storage.k8s.io/v1', kind: 'StorageClass', metadata: { name: 'local-path' }, provisioner: 'r.io/p' },
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'local-path-config', namespace: 'local-path-storage' },
      data: { 'helperPod.yaml': 'image: busybox\n' },
    },
  ],
};
