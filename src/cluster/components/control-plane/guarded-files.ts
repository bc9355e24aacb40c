import type { Cluster } from '../../hosts/cluster.js';
import { domainFiles, type GuardedFile } from '../../pki/permissions.js';
import { encryptionFile } from './options.js';
import { serviceAccountKeyFile } from './service-account-key.js';
import { frontProxyTrustDomain, kubernetesTrustDomain } from './trust.js';

/** Every key, kubeconfig and certificate of Kubernetes. */
export function kubernetesFiles(cluster: Cluster): GuardedFile[] {
  const shared = [serviceAccountKeyFile(cluster), encryptionFile(cluster.settings)];
  return [
    ...[kubernetesTrustDomain(cluster), frontProxyTrustDomain(cluster)].flatMap(domainFiles),
    ...cluster.controlPlanes.flatMap((host) => shared.map((path) => ({ host, path, mode: '0600' }))),
    ...cluster.nodes.flatMap((host) => {
      const { key: path } = host.survey.resources.kubelet.serving;
      return path ? { host, path, mode: '0600' } : [];
    }),
  ];
}
