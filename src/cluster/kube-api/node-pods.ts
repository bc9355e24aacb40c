import { controllerOf, type Metadata, type PodObject } from '../spec/objects/types.js';
import type { KubeClient } from './client.js';

export function labelOf({ metadata }: { metadata: Metadata }): string {
  return `${metadata.namespace}/${metadata.name}`;
}

export function podsOn(api: KubeClient, nodeName: string, selector: string = ''): Promise<PodObject[]> {
  return api.list(
    `/api/v1/pods?fieldSelector=spec.nodeName%3D${nodeName}&labelSelector=${encodeURIComponent(selector)}`,
  );
}

/** A static pod, or one of a DaemonSet, belongs to its node; one that has ended is in nobody's way. */
export function isMovable(pod: PodObject): boolean {
  const hasEnded = pod.status.phase === 'Succeeded' || pod.status.phase === 'Failed';
  return !hasEnded && !['Node', 'DaemonSet'].includes(controllerOf(pod)?.kind ?? '');
}
