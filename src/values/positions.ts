import type { SourcePosition } from '../core/source.js';
import type { Dict, Value } from './value.js';

type Container = Dict | Value[];

// Kept beside the values, so that a dict read from a file is an ordinary Map.
const keyPositions = new WeakMap<Dict, Map<Value, SourcePosition>>();
// A list comes from one file and may have millions of items, so each line and column is packed into a number.
const itemPositions = new WeakMap<Value[], { readonly file: string; readonly places: number[] }>();
const COLUMNS = 2 ** 26;

/** Where a dict's key, or a list's item (by index), was written. */
export function positionOf(container: Container, key: Value): SourcePosition | undefined {
  if (!Array.isArray(container)) return keyPositions.get(container)?.get(key);
  const list = itemPositions.get(container);
  const place = typeof key === 'number' ? list?.places[key] : undefined;
  if (!list || place === undefined) return undefined;
  return { file: list.file, line: Math.floor(place / COLUMNS), column: place % COLUMNS };
}

export function recordPosition(container: Container, key: Value, position: SourcePosition): void {
  if (Array.isArray(container)) {
    const { file, line = 1, column = 1 } = position;
    if (!itemPositions.has(container)) itemPositions.set(container, { file, places: [] });
    itemPositions.get(container)!.places[Number(key)] = line * COLUMNS + column;
    return;
  }
  let positions = keyPositions.get(container);
  if (!positions) keyPositions.set(container, (positions = new Map()));
  positions.set(key, position);
}
