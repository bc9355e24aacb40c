import { createHash } from 'node:crypto';
import { clusterDnsAddress } from '../../spec/addresses/endpoints.js';
import { chosenTag } from '../../spec/features/images.js';
import type { KubeObject } from '../../spec/objects/types.js';
import type { ClusterSpec } from '../../spec/spec.js';
import { cloudTolerations } from '../kubelet/cloud.js';
import { clusterCorefile } from './corefile.js';

export const DNS_LABELS = { 'k8s-app': 'kube-dns' };
const NAMED = { name: 'coredns', namespace: 'kube-system' };
const RBAC_VERSION = 'rbac.authorization.k8s.io/v1';
const DNS_PORTS = [
  { name: 'dns', port: 53, protocol: 'UDP' },
  { name: 'dns-tcp', port: 53, protocol: 'TCP' },
  { name: 'metrics', port: 9153, protocol: 'TCP' },
];

export function dnsReplicas({ nodes, settings }: ClusterSpec): number {
  return settings.dns_mode === 'coredns' ? (settings.dns_min_replicas ?? Math.min(2, nodes.length)) : 0;
}

function podSpec(cluster: ClusterSpec): object {
  const { settings } = cluster;
  const apart = { labelSelector: { matchLabels: DNS_LABELS }, topologyKey: 'kubernetes.io/hostname' };
  const container = {
    name: 'coredns',
    image: `${settings.coredns_image_repo}:${chosenTag(`v${settings.coredns_version}`, settings.coredns_image_tag)}`,
    args: ['-conf', '/etc/coredns/Corefile'],
    ports: DNS_PORTS.map(({ name, port, protocol }) => ({ name, containerPort: port, protocol })),
    resources: {
      requests: { cpu: settings.dns_cpu_requests, memory: settings.dns_memory_requests },
      limits: { memory: settings.dns_memory_limit, ...(settings.dns_cpu_limit && { cpu: settings.dns_cpu_limit }) },
    },
    volumeMounts: [{ name: 'config-volume', mountPath: '/etc/coredns', readOnly: true }],
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { add: ['NET_BIND_SERVICE'], drop: ['ALL'] },
    },
    livenessProbe: { httpGet: { path: '/health', port: 8080 }, timeoutSeconds: 5, failureThreshold: 10 },
    readinessProbe: {
      httpGet: { path: '/ready', port: 8181 },
      periodSeconds: 1,
      timeoutSeconds: 5,
      failureThreshold: 10,
    },
  };
  return {
    serviceAccountName: NAMED.name,
    priorityClassName: 'system-cluster-critical',
    dnsPolicy: 'Default',
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    tolerations: [
      { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' },
      ...cloudTolerations(cluster),
      ...settings.dns_extra_tolerations,
    ],
    affinity: settings.coredns_affinity ?? {
      podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: apart }] },
    },
    containers: [container],
    volumes: [{ name: 'config-volume', configMap: { name: NAMED.name } }],
  };
}

export function corednsObjects(cluster: ClusterSpec): KubeObject[] {
  const role = { name: 'system:coredns' };
  const watch = ['list', 'watch'];
  const corefile = clusterCorefile(cluster.settings);
  // CoreDNS's own reload keeps the old settings in silence if the new are wrong; new pods show it.
  const annotations = { 'tsprov/inputs': createHash('sha256').update(corefile).digest('hex') };
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: NAMED },
    {
      apiVersion: RBAC_VERSION,
      kind: 'ClusterRole',
      metadata: role,
      rules: [
        { apiGroups: [''], resources: ['endpoints', 'services', 'pods', 'namespaces'], verbs: watch },
        { apiGroups: ['discovery.k8s.io'], resources: ['endpointslices'], verbs: watch },
      ],
    },
    {
      apiVersion: RBAC_VERSION,
      kind: 'ClusterRoleBinding',
      metadata: role,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', ...role },
      subjects: [{ kind: 'ServiceAccount', ...NAMED }],
    },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: NAMED, data: { Corefile: corefile } },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { ...NAMED, name: 'kube-dns', labels: { ...DNS_LABELS, 'kubernetes.io/name': 'CoreDNS' } },
      spec: { selector: DNS_LABELS, clusterIP: clusterDnsAddress(cluster), ports: DNS_PORTS },
    },
    {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata: NAMED,
      spec: { selector: { matchLabels: DNS_LABELS }, maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' },
    },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { ...NAMED, labels: DNS_LABELS },
      spec: {
        replicas: dnsReplicas(cluster),
        selector: { matchLabels: DNS_LABELS },
        strategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
        template: { metadata: { labels: DNS_LABELS, annotations }, spec: podSpec(cluster) },
      },
    },
  ];
}
