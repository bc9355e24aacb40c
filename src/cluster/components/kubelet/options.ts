// What the inventory adds to one kubelet's configuration.
import { withPassedFields } from '../../spec/declare.js';
import { kubeletFields } from '../../spec/features/node.js';
import type { JsonObject } from '../../spec/kinds.js';
import type { HostSpec } from '../../spec/spec.js';
import { kubeletForm } from './form.js';

const RESOURCES = ['cpu', 'memory', 'ephemeral_storage', 'pid'] as const;
const DEFAULT_RESERVATIONS = {
  kube: { cpu: '100m', memory: '256Mi', ephemeral_storage: '500Mi', pid: '1000' },
  system: { cpu: '500m', memory: '512Mi', ephemeral_storage: '500Mi', pid: '1000' },
};

export function featureGateFields(gates: readonly string[]): JsonObject {
  return Object.fromEntries(gates.map((gate) => [gate.split('=')[0]!, /=true$/i.test(gate)]));
}

function reservation(host: HostSpec, scope: 'kube' | 'system', running: JsonObject): JsonObject {
  const kept = (running[`${scope}Reserved`] ?? {}) as JsonObject;
  const { settings, isControlPlane } = host;
  const isNew = Object.keys(kept).length === 0;
  const amounts = RESOURCES.flatMap((resource) => {
    // The kubelet refuses that policy without reserved CPU.
    const isNeeded = scope === 'kube' && resource === 'cpu' && settings.kubelet_cpu_manager_policy === 'static';
    const amount =
      (isControlPlane ? settings[`${scope}_master_${resource}_reserved`] : undefined) ??
      (isNew || kubeletForm(host).takesWorkersValues(running)
        ? settings[`${scope}_${resource}_reserved`]
        : undefined) ??
      kept[resource.replace('_', '-')] ??
      ((settings[`${scope}_reserved`] && isNew) || isNeeded ? DEFAULT_RESERVATIONS[scope][resource] : undefined);
    return amount === undefined ? [] : [[resource.replace('_', '-'), amount] as const];
  });
  return Object.fromEntries(amounts);
}

/** A field that the inventory only implies keeps its `running` value. */
export function kubeletOptions(host: HostSpec, running: JsonObject = {}): JsonObject {
  const { settings } = host;
  const mappings = {
    kubeReserved: reservation(host, 'kube', running),
    systemReserved: reservation(host, 'system', running),
    evictionHard:
      (host.isControlPlane && Object.keys(settings.eviction_hard_control_plane).length > 0) ||
      !kubeletForm(host).takesWorkersValues(running)
        ? settings.eviction_hard_control_plane
        : settings.eviction_hard,
    featureGates: featureGateFields(settings.kubelet_feature_gates),
  };
  const { kubelet_max_parallel_image_pulls: pulls, kubelet_protect_kernel_defaults: protects } = settings;
  return {
    // The critical pods' time is a part of the whole.
    ...(settings.kubelet_shutdown_grace_period_critical_pods !== undefined && {
      shutdownGracePeriod: running.shutdownGracePeriod ?? '60s',
    }),
    // The kubelet's default is false, and kubespray leaves the field out then.
    ...(protects !== undefined &&
      (protects || 'protectKernelDefaults' in running) && { protectKernelDefaults: protects }),
    ...withPassedFields({}, kubeletFields, settings),
    ...Object.fromEntries(Object.entries(mappings).filter(([, fields]) => Object.keys(fields).length > 0)),
    ...(pulls > 1 &&
      pulls !== running.maxParallelImagePulls && { serializeImagePulls: false, maxParallelImagePulls: pulls }),
    ...settings.kubelet_config_extra_args,
    ...(host.isWorker && settings.kubelet_node_config_extra_args),
  };
}
