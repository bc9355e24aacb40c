import { isDeepStrictEqual } from 'node:util';
import type { Taint } from '../../spec/kinds.js';
import type { NodeObject } from '../../spec/objects/types.js';
import type { HostSpec } from '../../spec/spec.js';

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
/** Names the labels, taints and annotations that came from the inventory, so that only those are ever taken away. */
const OWNED_ANNOTATION = 'tsprov/owned';

function taintId({ key, effect }: Taint): string {
  return `${key}:${effect}`;
}

const annotationId = (name: string): string => `@${name}`;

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

type Texts = Readonly<Record<string, string>>;

/** In a merge patch, null takes a name away. */
function changesOf(present: Texts, wanted: Texts, isOurs: (name: string) => boolean): Record<string, string | null> {
  const changes: Record<string, string | null> = {};
  for (const name of Object.keys(present)) if (isOurs(name) && !(name in wanted)) changes[name] = null;
  for (const [name, value] of Object.entries(wanted)) if (present[name] !== value) changes[name] = value;
  return changes;
}

/** The merge patch that gives a Node the inventory's labels, taints and annotations, or undefined if it has them. */
export function metadataPatch(
  host: HostSpec,
  { metadata, spec }: NodeObject,
  wantedAnnotations: Texts = {},
): object | undefined {
  const wanted = wantedOf(host);
  const ownedBefore = metadata.annotations?.[OWNED_ANNOTATION] ?? '';
  const owned = [
    ...Object.keys(wanted.labels),
    ...wanted.taints.map(taintId),
    ...Object.keys(wantedAnnotations).map(annotationId),
  ]
    .sort()
    .join(',');
  const isOurs = (id: string): boolean => `,${ownedBefore},${owned},`.includes(`,${id},`);

  const labels = changesOf(metadata.labels ?? {}, wanted.labels, isOurs);
  const annotations = changesOf(metadata.annotations ?? {}, wantedAnnotations, (name) => isOurs(annotationId(name)));

  const present = spec.taints ?? [];
  const summary = (taints: readonly Taint[]): string[] =>
    taints.map((taint) => `${taintId(taint)}=${taint.value ?? ''}`).sort();
  const taints = [...present.filter((taint) => !isOurs(taintId(taint))), ...wanted.taints];
  const hasTaints = isDeepStrictEqual(summary(present), summary(taints));
  if (hasTaints && Object.keys({ ...labels, ...annotations }).length === 0 && owned === ownedBefore) return undefined;
  return {
    // Taints are replaced as a whole, so the patch must fail if a controller has changed them meanwhile.
    metadata: {
      labels,
      annotations: { ...annotations, [OWNED_ANNOTATION]: owned || null },
      resourceVersion: metadata.resourceVersion,
    },
    ...(hasTaints ? {} : { spec: { taints } }),
  };
}
