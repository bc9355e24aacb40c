import { parseCertificates } from '../../../core/pem.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { whoseDataHolds } from '../../hosts/member-data.js';
import { kubeconfigStorage, kubeletStorage, type KubeconfigTarget } from '../../kube-api/kubeconfig.js';
import type { LeafProfile, Subject } from '../../pki/certificates.js';
import { pairStorage, type Leaf, type TrustDomain } from '../../pki/credentials.js';
import { missingNames, subjectNames } from '../../pki/inspect.js';
import { kubernetesKeyType } from '../../pki/key-type.js';
import {
  apiServerCertificateNames,
  isUsableApiUrl,
  kubeletApiEndpoint,
  localApiServer,
} from '../../spec/addresses/endpoints.js';
import { daysOf } from '../../spec/features/control-plane.js';
import { KUBE_DIR, kubePairPaths, type PairPaths } from '../../spec/layout.js';
import { isOlderThan, namesOf, type ClusterSpec } from '../../spec/spec.js';
import { withEtcd } from '../etcd/client.js';
import { controlPlaneBasis } from './basis.js';
import { ADMINS_GROUP, inspectKubeletAccess, KUBELET_CLIENT_USER } from './bindings.js';

export const ADMIN_USER = 'kubernetes-admin';

const KUBECONFIG_USERS: Readonly<Record<string, Subject>> = {
  admin: { commonName: ADMIN_USER, organization: ADMINS_GROUP },
  'super-admin': { commonName: 'kubernetes-super-admin', organization: 'system:masters' },
  'controller-manager': { commonName: 'system:kube-controller-manager' },
  scheduler: { commonName: 'system:kube-scheduler' },
};

function clientProfile({ settings }: Cluster, subject: Subject): LeafProfile {
  return {
    ...subject,
    // Before 1.29 kubeadm binds no role to its group.
    ...(subject.organization === ADMINS_GROUP && isOlderThan(settings, '1.29') && { organization: 'system:masters' }),
    names: [],
    usage: 'client',
    isIdentity: true,
    days: daysOf(settings.kube_cert_validity_period),
    keyType: kubernetesKeyType(settings),
  };
}

function inFolder(host: ClusterHost, name: string): PairPaths {
  return kubePairPaths(`kubernetes/${host.name}`, name);
}

function fileLeaf({ settings }: Cluster, host: ClusterHost, name: string, profile: LeafProfile): Leaf {
  return {
    host,
    profile,
    storage: pairStorage(kubePairPaths(settings.kube_cert_dir, name)),
    supplied: inFolder(host, name),
  };
}

function servingNames(cluster: Cluster, host: ClusterHost): string[] {
  const [earlier] = parseCertificates(controlPlaneBasis(host).apiCertificate);
  const planned = apiServerCertificateNames(cluster);
  return earlier ? [...subjectNames(earlier), ...missingNames(earlier, planned)] : planned;
}

function acceptedServers(cluster: Cluster, host: ClusterHost): KubeconfigTarget['accepts'] {
  return controlPlaneBasis(host).apiUrls === 'usable' ? (server) => isUsableApiUrl(cluster, server, host) : undefined;
}

function kubeletClientLeaf(cluster: Cluster, host: ClusterHost): Leaf {
  const { settings } = cluster;
  const profile = clientProfile(cluster, { commonName: KUBELET_CLIENT_USER });
  // kubeadm 1.29 puts the group back with each renewal, and every apply after one would restart the API server.
  const regainsGroup = settings.auto_renew_certificates && settings.kube_version.startsWith('1.29.');
  return {
    ...fileLeaf(cluster, host, 'apiserver-kubelet-client', profile),
    groupGoes: regainsGroup ? 'at-renewal' : controlPlaneBasis(host).groupGoes,
  };
}

function controlPlaneLeaves(cluster: Cluster, host: ClusterHost): Leaf[] {
  const serving = { ...clientProfile(cluster, { commonName: 'kube-apiserver' }), isIdentity: false };
  const target = {
    clusterName: cluster.settings.cluster_name,
    server: localApiServer(cluster),
    accepts: acceptedServers(cluster, host),
  };
  return [
    fileLeaf(cluster, host, 'apiserver', { ...serving, usage: 'server', names: servingNames(cluster, host) }),
    kubeletClientLeaf(cluster, host),
    ...Object.entries(KUBECONFIG_USERS).map(([name, subject]) => ({
      host,
      profile: clientProfile(cluster, subject),
      storage: kubeconfigStorage(`${KUBE_DIR}/${name}.conf`, { ...target, user: subject.commonName }),
      supplied: inFolder(host, name),
    })),
  ];
}

export function kubeletProfile(cluster: Cluster, { nodeName }: ClusterHost): LeafProfile {
  const subject = { commonName: `system:node:${nodeName}`, organization: 'system:nodes' };
  // As the kubelet's own keys are, and a thousand of them cost no time.
  return { ...clientProfile(cluster, subject), keyType: 'ecdsa' };
}

function kubeletLeaf(cluster: Cluster, host: ClusterHost): Leaf {
  const profile = kubeletProfile(cluster, host);
  return {
    host,
    profile,
    storage: kubeletStorage({
      clusterName: cluster.settings.cluster_name,
      user: profile.commonName,
      server: kubeletApiEndpoint(cluster, host),
      accepts: acceptedServers(cluster, host),
    }),
    supplied: inFolder(host, 'kubelet'),
  };
}

/** Hosts that show that Kubernetes has run before: an API server's manifest, or its objects in etcd. */
export async function earlierInstallation(cluster: Cluster): Promise<string[]> {
  const installed = cluster.controlPlanes.filter(({ survey }) => survey.installed.apiServer);
  if (installed.length > 0) return namesOf(installed);
  const members = cluster.etcdHosts.filter(({ survey }) => survey.installed.etcd || survey.affiliation.member);
  const range = { key: Buffer.from('/registry/'), range_end: Buffer.from('/registry0'), count_only: true };
  const counts = members.map((host) => withEtcd(host, {}, (client) => client.kv.range(range)));
  const answer = await Promise.any(counts).catch(() => undefined);
  if (!answer) return whoseDataHolds(members, '/registry/');
  return Number(answer.count) > 0 ? namesOf(members) : [];
}

/** The controller manager signs with this one of the certificates in `ca.crt`. */
export function signerFile({ settings }: ClusterSpec): string {
  return `${settings.kube_cert_dir}/ca-signer.crt`;
}

function domain(
  cluster: Cluster,
  file: string,
): Pick<TrustDomain, 'days' | 'keyType' | 'paths' | 'folder' | 'supplied' | 'signers'> {
  const { kube_cert_dir: folder } = cluster.settings;
  return {
    days: daysOf(cluster.settings.kube_ca_cert_validity_period),
    keyType: kubernetesKeyType(cluster.settings),
    paths: kubePairPaths(folder, file),
    folder: cluster.settings.tsprov_pki_dir,
    supplied: kubePairPaths('kubernetes', file),
    signers: cluster.controlPlanes,
  };
}

export function kubernetesTrustDomain(cluster: Cluster): TrustDomain {
  return {
    ...domain(cluster, 'ca'),
    name: 'kubernetes',
    label: 'Kubernetes CA',
    signerAlone: signerFile(cluster),
    commonName: 'kubernetes',
    trusters: cluster.nodes,
    leaves: [
      ...cluster.controlPlanes.flatMap((host) => controlPlaneLeaves(cluster, host)),
      ...cluster.nodes.map((host) => kubeletLeaf(cluster, host)),
    ],
    dependants: () => earlierInstallation(cluster),
    inspectRightsByName: () => inspectKubeletAccess(cluster),
  };
}

export function frontProxyTrustDomain(cluster: Cluster): TrustDomain {
  const profile = clientProfile(cluster, { commonName: 'front-proxy-client' });
  return {
    ...domain(cluster, 'front-proxy-ca'),
    name: 'front-proxy',
    label: 'front-proxy CA',
    commonName: 'front-proxy-ca',
    trusters: cluster.controlPlanes,
    leaves: cluster.controlPlanes.map((host) => fileLeaf(cluster, host, 'front-proxy-client', profile)),
    dependants: () => earlierInstallation(cluster),
  };
}
