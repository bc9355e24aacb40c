// Flags and feature gates that a release of Kubernetes has removed. A component exits at one that it does not know.
import type { JsonObject } from '../../spec/kinds.js';
import { isOlderThan } from '../../spec/spec.js';
import type { ClusterSettings } from '../../spec/variables.js';
import { REMOVED_FROM_KUBERNETES as REMOVED } from '../../spec/versions/table.js';

/** The release that removed a `--flag` or a gate, given with or without its value, if the cluster's lacks it. */
export function removedIn(settings: ClusterSettings, flagOrGate: string): string | undefined {
  const name = flagOrGate.trim().split(/[= ]/)[0]!;
  return Object.keys(REMOVED).find((release) => REMOVED[release]!.includes(name) && !isOlderThan(settings, release));
}

/** For the value of `--feature-gates`. */
export function withoutRemovedGates(settings: ClusterSettings, gates: string): string {
  return gates
    .split(',')
    .filter((gate) => !removedIn(settings, gate))
    .join(',');
}

/** For the configuration of the kubelet or of kube-proxy. */
export function withoutRemovedGateFields(settings: ClusterSettings, fields: JsonObject): JsonObject {
  if (!fields.featureGates) return fields;
  const gates = Object.entries(fields.featureGates as JsonObject).filter(([gate]) => !removedIn(settings, gate));
  return { ...fields, featureGates: Object.fromEntries(gates) };
}

/** For a kubelet's arguments, where a flag's value may be the next word. */
export function withoutRemovedWords(settings: ClusterSettings, words: readonly string[]): string[] {
  const isValueOfRemoved = (previous: string = ''): boolean =>
    /^--[\w-]+$/.test(previous) && Boolean(removedIn(settings, previous));
  return words
    .filter((word, index) => !(word.startsWith('--') ? removedIn(settings, word) : isValueOfRemoved(words[index - 1])))
    .map((word) => word.replace(/(?<=^--feature-gates=).*/, (gates) => withoutRemovedGates(settings, gates)));
}
