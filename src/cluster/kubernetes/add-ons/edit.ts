// Edits that several add-ons make to their publisher's workloads.
import type { JsonObject } from '../../spec/kinds.js';
import type { Container, Workload } from '../objects.js';

export function setFlags(container: Container, flags: Readonly<Record<string, string | boolean>>): void {
  const others = (container.args ?? []).filter((word) => !(word.replace(/^--|=.*/g, '') in flags));
  container.args = [...others, ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)];
}

/** Adds to what the publisher has set. */
export function place(
  workload: Workload,
  nodeSelector: JsonObject = {},
  tolerations: readonly JsonObject[] = [],
): void {
  const pod = workload.spec.template.spec;
  if (Object.keys(nodeSelector).length > 0) pod.nodeSelector = { ...pod.nodeSelector, ...nodeSelector };
  if (tolerations.length > 0) pod.tolerations = [...(pod.tolerations ?? []), ...tolerations];
}
