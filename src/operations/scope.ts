// How much of the cluster `apply` and `plan` are about.
import { InputError } from '../core/errors.js';
import type { ClusterOptions } from './open-cluster.js';

export interface ApplyOptions extends ClusterOptions {
  /** `['etcd']` stops at a healthy etcd. */
  readonly tags?: readonly string[] | undefined;
  /** A host pattern. The hosts outside it are only read. */
  readonly limit?: string | undefined;
}

export function stopsAtEtcd(tags: readonly string[] = []): boolean {
  const unknown = tags.find((tag) => tag !== 'etcd' && tag !== 'all');
  if (unknown === undefined) return tags.length > 0 && !tags.includes('all');
  throw new InputError(`there is no tag ${unknown}`, {
    fix: 'Use --tags etcd, or no tags: whatever is already right is only read.',
  });
}
