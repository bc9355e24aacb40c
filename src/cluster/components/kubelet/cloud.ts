import type { JsonObject } from '../../spec/kinds.js';
import type { ClusterSpec } from '../../spec/spec.js';

/** For pods that have to run before a cloud controller has initialised any node. */
export function cloudTolerations({ nodes }: ClusterSpec): JsonObject[] {
  const toleration = {
    key: 'node.cloudprovider.kubernetes.io/uninitialized',
    operator: 'Exists',
    effect: 'NoSchedule',
  };
  return nodes.some(({ settings }) => settings.cloud_provider) ? [toleration] : [];
}
