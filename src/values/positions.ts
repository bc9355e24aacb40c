import type { SourcePosition } from '../core/source.js';
import type { Dict, Value } from './value.js';

type Container = Dict | Value[];

// Kept beside the values, so that a dict read from a file is an ordinary Map.
const entryPositions = new WeakMap<Container, Map<Value, SourcePosition>>();

/** Where a dict's key, or a list's item (by index), was written. */
export function positionOf(container: Container, key: Value): SourcePosition | undefined {
  return entryPositions.get(container)?.get(key);
}

export function recordPosition(container: Container, key: Value, position: SourcePosition): void {
  let positions = entryPositions.get(container);
  if (!positions) entryPositions.set(container, (positions = new Map()));
  positions.set(key, position);
}
