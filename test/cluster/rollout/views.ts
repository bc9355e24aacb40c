import { PART_NAMES, type PartName } from '../../../src/cluster/components/part.js';
import type { Goal, NodeView, PartView, RolloutView } from '../../../src/cluster/rollout/view.js';

export const GOAL: Goal = { parts: PART_NAMES, batchSizes: [2] };

export const AS_WANTED: PartView = { phase: 'running', restarts: [] };
export const DOWN: PartView = { phase: 'down', restarts: [] };
export const ABSENT: PartView = { phase: 'absent', restarts: [] };
export const due = (what: string): PartView => ({ phase: 'running', restarts: [{ what, reason: 'a file changed' }] });
export const upgraded = (what: string): PartView => ({ ...due(what), isUpgrade: true });

export const partsOf = (name: string): PartName[] => [
  'containerd',
  name.startsWith('c') ? 'control-plane' : 'api-proxy',
  'kubelet',
];

/** A node that serves. Names of control-plane hosts start with c. */
export function node(name: string, { parts, ...changes }: Partial<NodeView> = {}): NodeView {
  return {
    ...{ name, isControlPlane: name.startsWith('c'), isHeld: false, pauses: { before: false, after: false } },
    ...{
      problems: {},
      isLasting: false,
      isCordoned: false,
      isUnregistered: false,
      marked: [],
      excused: [],
      changed: [],
    },
    parts: { ...Object.fromEntries(partsOf(name).map((part) => [part, AS_WANTED])), ...parts },
    ...changes,
  };
}

export const viewOf = (nodes: NodeView[], changes: Partial<RolloutView> = {}): RolloutView => ({
  nodes,
  hasApi: true,
  batches: {},
  ...changes,
});
