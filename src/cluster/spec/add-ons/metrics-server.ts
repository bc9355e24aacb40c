import { optional, setting } from '../declare.js';
import * as kind from '../kinds.js';
import { KUBELET_PORT } from '../layout.js';
import { findObject, place, setFlags, useRegistries } from '../objects/edit.js';
import type { Workload } from '../objects/types.js';
import { affinity, duration, quantity, tolerations } from '../records.js';
import { defineAddOn } from './add-on.js';

export const metricsServer = defineAddOn({
  label: 'metrics-server',
  releases: [
    { version: '0.9.0', needs: '1.34' },
    { version: '0.8.1', needs: '1.31' },
    { version: '0.8.0' },
    { version: '0.7.2' },
  ],
  manifest: { repository: 'kubernetes-sigs/metrics-server', asset: 'components.yaml' },
  namespace: 'kube-system',
  deployment: 'metrics-server',
  names: /metrics-(server|reader)|metrics\.k8s\.io/,
  variables: {
    metrics_server_kubelet_insecure_tls: setting(kind.flag, true, "Accept the kubelets' self-signed certificates"),
    metrics_server_kubelet_preferred_address_types: setting(
      kind.text,
      'InternalIP,ExternalIP,Hostname',
      'How it dials a kubelet',
    ),
    metrics_server_metric_resolution: setting(duration, '15s', 'Time between readings'),
    metrics_server_host_network: setting(kind.flag, false, "Run it in its node's network, with a port of its own"),
    metrics_server_container_port: setting(kind.port, KUBELET_PORT, 'Its port'),
    metrics_server_replicas: setting(kind.integer(1), 1, 'Its pods'),
    metrics_server_requests_cpu: setting(quantity, '100m', 'Of one pod'),
    metrics_server_requests_memory: setting(quantity, '200Mi', 'Of one pod'),
    metrics_server_limits_cpu: optional(quantity, 'Of one pod'),
    metrics_server_limits_memory: optional(quantity, 'Of one pod'),
    metrics_server_nodeselector: setting(kind.mapping, {}, 'Labels of its nodes'),
    metrics_server_extra_tolerations: setting(tolerations, [], 'Taints that it tolerates'),
    metrics_server_extra_affinity: setting(affinity, {}, 'Affinity of its pods'),
  },
  configure(settings, objects) {
    const deployment = findObject<Workload>(objects, 'Deployment', 'metrics-server');
    const container = deployment.spec.template.spec.containers[0]!;
    setFlags(container, {
      'kubelet-insecure-tls': settings.metrics_server_kubelet_insecure_tls,
      'kubelet-preferred-address-types': settings.metrics_server_kubelet_preferred_address_types,
      'metric-resolution': settings.metrics_server_metric_resolution,
    });
    const { metrics_server_container_port: port } = settings;
    if (port !== KUBELET_PORT) {
      setFlags(container, { 'secure-port': String(port) });
      // The probes and the Service name it.
      container.ports = (container.ports ?? []).map((each) => ({ ...each, containerPort: port }));
    }
    if (settings.metrics_server_host_network) deployment.spec.template.spec.hostNetwork = true;
    container.resources = {
      requests: { cpu: settings.metrics_server_requests_cpu, memory: settings.metrics_server_requests_memory },
      limits: { cpu: settings.metrics_server_limits_cpu, memory: settings.metrics_server_limits_memory },
    };
    deployment.spec.replicas = settings.metrics_server_replicas;
    const onControlPlane = { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' };
    place(
      deployment,
      settings.metrics_server_nodeselector,
      [onControlPlane, ...settings.metrics_server_extra_tolerations],
      settings.metrics_server_extra_affinity,
    );
    useRegistries(objects, settings);
    return objects;
  },
});
