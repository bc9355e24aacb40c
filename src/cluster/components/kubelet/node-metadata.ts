import { isDeepStrictEqual } from 'node:util';
import type { Taint } from '../../spec/kinds.js';
import type { NodeObject } from '../../spec/objects/types.js';
import type { HostSpec } from '../../spec/spec.js';

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
/** Names the labels and taints that came from the inventory, so that only those are ever taken away. */
const OWNED_ANNOTATION = 'tsprov/owned';

function taintId({ key, effect }: Taint): string {
  return `${key}:${effect}`;
}

function wantedOf({ isControlPlane, isWorker, settings }: HostSpec): {
  labels: Record<string, string>;
  taints: Taint[];
} {
  const isDedicated = isControlPlane && !isWorker;
  const taints = [...(isDedicated ? [{ key: CONTROL_PLANE, effect: 'NoSchedule' }] : []), ...settings.node_taints];
  return {
    labels: {
      ...(isControlPlane ? { [CONTROL_PLANE]: '' } : {}),
      ...(isDedicated ? { 'node.kubernetes.io/exclude-from-external-load-balancers': '' } : {}),
      ...settings.node_labels,
    },
    taints: [...new Map(taints.map((taint) => [taintId(taint), taint])).values()],
  };
}

/** The merge patch that gives a Node the inventory's labels and taints, or undefined if it has them. */
export function metadataPatch(host: HostSpec, { metadata, spec }: NodeObject): object | undefined {
  const wanted = wantedOf(host);
  const ownedBefore = metadata.annotations?.[OWNED_ANNOTATION] ?? '';
  const owned = [...Object.keys(wanted.labels), ...wanted.taints.map(taintId)].sort().join(',');
  const isOurs = (id: string): boolean => `,${ownedBefore},${owned},`.includes(`,${id},`);

  const labels: Record<string, string | null> = {};
  for (const name of Object.keys(metadata.labels ?? {}))
    if (isOurs(name) && !(name in wanted.labels)) labels[name] = null;
  for (const [name, value] of Object.entries(wanted.labels))
    if (metadata.labels?.[name] !== value) labels[name] = value;

  const present = spec.taints ?? [];
  const summary = (taints: readonly Taint[]): string[] =>
    taints.map((taint) => `${taintId(taint)}=${taint.value ?? ''}`).sort();
  const taints = [...present.filter((taint) => !isOurs(taintId(taint))), ...wanted.taints];
  const hasTaints = isDeepStrictEqual(summary(present), summary(taints));
  if (hasTaints && Object.keys(labels).length === 0 && owned === ownedBefore) return undefined;
  return {
    // Taints are replaced as a whole, so the patch must fail if a controller has changed them meanwhile.
    metadata: { labels, annotations: { [OWNED_ANNOTATION]: owned || null }, resourceVersion: metadata.resourceVersion },
    ...(hasTaints ? {} : { spec: { taints } }),
  };
}
