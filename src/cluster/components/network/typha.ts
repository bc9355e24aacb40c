// Calico publishes Typha only in its manifest for BGP, so tsprov adds it to either.
import { passedText } from '../../spec/declare.js';
import { typhaEnvironment } from '../../spec/features/network.js';
import { daemonContainer, findObject, setEnvironment } from '../../spec/objects/edit.js';
import type { ConfigMap, Container, KubeObject } from '../../spec/objects/types.js';
import type { ClusterSpec } from '../../spec/spec.js';

export const TYPHA_PORT = 5473;

/** Felix looks for a port of this name in the Service. */
const NAME = 'calico-typha';
const HEALTH_PORT = 9098;
const labels = { 'k8s-app': NAME };
const metadata = { name: NAME, namespace: 'kube-system', labels };

function container({ settings }: ClusterSpec, image: string): Container {
  const probe = (path: string): object => ({
    httpGet: { host: 'localhost', port: HEALTH_PORT, path },
    timeoutSeconds: 10,
  });
  const typha = {
    name: NAME,
    image,
    ports: [{ name: NAME, containerPort: TYPHA_PORT, protocol: 'TCP' }],
    securityContext: { runAsNonRoot: true, allowPrivilegeEscalation: false },
    livenessProbe: { ...probe('/liveness'), initialDelaySeconds: 30, periodSeconds: 30 },
    readinessProbe: probe('/readiness'),
  };
  setEnvironment(typha, {
    TYPHA_DATASTORETYPE: 'kubernetes',
    TYPHA_CONNECTIONREBALANCINGMODE: 'kubernetes',
    TYPHA_HEALTHENABLED: 'true',
    TYPHA_LOGFILEPATH: 'none',
    TYPHA_LOGSEVERITYSYS: 'none',
    // Its own default is that of Felix, on the same host.
    TYPHA_PROMETHEUSMETRICSPORT: '9093',
    ...(settings.calico_ipam_host_local && { USE_POD_CIDR: 'true' }),
    ...passedText(typhaEnvironment, settings),
  });
  return typha;
}

/** Adds Typha of calico-node's release to the publisher's objects, and has the nodes use it. */
export function addTypha(cluster: ClusterSpec, objects: KubeObject[]): void {
  const node = daemonContainer(objects, 'calico-node');
  setEnvironment(node, { FELIX_TYPHAK8SSERVICENAME: NAME });
  findObject<ConfigMap>(objects, 'ConfigMap', 'calico-config').data!.typha_service_name = NAME;
  const pod = {
    // No node has a pod network before Typha runs.
    hostNetwork: true,
    tolerations: [{ operator: 'Exists' }],
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    serviceAccountName: 'calico-node',
    priorityClassName: 'system-cluster-critical',
    securityContext: { fsGroup: 65534, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [container(cluster, node.image.replace('/node:', '/typha:'))],
  };
  const selector = { matchLabels: labels };
  const ports = [{ name: NAME, port: TYPHA_PORT, targetPort: NAME, protocol: 'TCP' }];
  // Before the nodes, which would otherwise restart with no Typha to turn to.
  objects.splice(
    objects.indexOf(findObject(objects, 'DaemonSet', 'calico-node')),
    0,
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: labels, ports } },
    { apiVersion: 'policy/v1', kind: 'PodDisruptionBudget', metadata, spec: { selector, maxUnavailable: 1 } },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: {
        replicas: Math.min(cluster.settings.typha_replicas, cluster.nodes.length),
        selector,
        // A new pod may have to wait for an old one's port.
        strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: '100%', maxUnavailable: 1 } },
        template: { metadata: { labels }, spec: pod },
      },
    },
  );
}
