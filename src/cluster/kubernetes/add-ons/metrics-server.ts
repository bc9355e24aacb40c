import type { ClusterSettings } from '../../spec/variables.js';
import { findObject, useRegistries } from '../network/manifest.js';
import type { KubeObject, Workload } from '../objects.js';
import { place, setFlags } from './edit.js';

export function configureMetricsServer(settings: ClusterSettings, objects: KubeObject[]): KubeObject[] {
  const deployment = findObject<Workload>(objects, 'Deployment', 'metrics-server');
  const container = deployment.spec.template.spec.containers[0]!;
  setFlags(container, {
    'kubelet-insecure-tls': settings.metrics_server_kubelet_insecure_tls,
    'kubelet-preferred-address-types': settings.metrics_server_kubelet_preferred_address_types,
    'metric-resolution': settings.metrics_server_metric_resolution,
  });
  container.resources = {
    requests: { cpu: settings.metrics_server_requests_cpu, memory: settings.metrics_server_requests_memory },
    limits: { cpu: settings.metrics_server_limits_cpu, memory: settings.metrics_server_limits_memory },
  };
  deployment.spec.replicas = settings.metrics_server_replicas;
  const onControlPlane = { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' };
  place(deployment, settings.metrics_server_nodeselector, [
    onControlPlane,
    ...settings.metrics_server_extra_tolerations,
  ]);
  useRegistries(objects, settings);
  return objects;
}
