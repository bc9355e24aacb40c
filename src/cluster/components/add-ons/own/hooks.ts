// A chart's hooks: which run when, and which are deleted afterwards.
import type { KubeObject } from '../../../spec/objects/types.js';

export type HookEvent = `${'pre' | 'post'}-${'install' | 'upgrade'}`;

function listed({ metadata }: KubeObject, annotation: string): string[] {
  const text: unknown = metadata.annotations?.[`helm.sh/${annotation}`];
  return typeof text === 'string' ? text.split(',').map((word) => word.trim()) : [];
}

export function isHook(object: KubeObject): boolean {
  return listed(object, 'hook').length > 0;
}

/** One for a test, a rollback or a deletion. */
export function isUnusedHook(object: KubeObject): boolean {
  return isHook(object) && !listed(object, 'hook').some((event) => /^(pre|post)-(install|upgrade)$/.test(event));
}

/** By weight. Helm has sorted them by kind, so a Job's account comes before it. */
export function hooksFor(objects: readonly KubeObject[], event: HookEvent): KubeObject[] {
  const weightOf = (object: KubeObject): number => Number(listed(object, 'hook-weight')[0]) || 0;
  const hooks = objects.filter((object) => listed(object, 'hook').includes(event));
  return hooks.sort((left, right) => weightOf(left) - weightOf(right));
}

export function leavesAfterSuccess(hook: KubeObject): boolean {
  return listed(hook, 'hook-delete-policy').includes('hook-succeeded');
}
