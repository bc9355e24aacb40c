import type { Kind, KubeObject } from './types.js';

/** Empty for the core group. */
export function groupOf({ apiVersion }: Kind): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

export function labelOf({ kind, metadata }: KubeObject): string {
  return `${kind} ${[metadata.namespace, metadata.name].filter(Boolean).join('/')}`;
}

/** The same in each version of its API. */
export function keyOf(object: KubeObject): string {
  return `${groupOf(object)}/${labelOf(object)}`;
}
