// A host that shuts down gives its pods time to end.
import { secondsOf } from '../../spec/features/rollout.js';
import type { JsonObject } from '../../spec/kinds.js';

const CRITICAL_SECONDS = 20;

/** Adds the periods that are unset, unless the kubelet would refuse them beside what is set. */
export function withGracefulShutdown(configuration: JsonObject): JsonObject {
  const { featureGates, shutdownGracePeriodByPodPriority, shutdownGracePeriod = '60s' } = configuration;
  const isOff = (featureGates as JsonObject | undefined)?.GracefulNodeShutdown === false;
  if (isOff || shutdownGracePeriodByPodPriority) return configuration;
  // The critical pods' time is a part of the whole.
  const hasRoom = typeof shutdownGracePeriod === 'string' && secondsOf(shutdownGracePeriod) > CRITICAL_SECONDS;
  return {
    shutdownGracePeriod,
    ...(hasRoom && { shutdownGracePeriodCriticalPods: `${CRITICAL_SECONDS}s` }),
    ...configuration,
  };
}
