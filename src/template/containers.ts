import { LazyDict, Tuple, tuple, type Dict, type Value } from '../values/value.js';

type Container = Value[] | Dict;

/** Below this size, looking at a container again costs less than remembering it. */
const WORTH_REMEMBERING = 16;

/** Remembers large containers, so that using `groups` does not cost a walk over every host each time. */
export class ContainerMemo {
  private readonly known = new WeakSet<Container>();

  has(container: Container): boolean {
    return this.known.has(container);
  }

  add(container: Container): void {
    if ((container instanceof Map ? container.size : container.length) >= WORTH_REMEMBERING) this.known.add(container);
  }
}

/** Replaces each item. Gives the container itself if no item changes. */
export function mapContainer(container: Container, replace: (item: Value) => Value): Container {
  if (container instanceof Map) {
    let copy: Dict | undefined;
    for (const [key, item] of container) {
      const replacement = replace(item);
      if (replacement !== item) (copy ??= new Map(container)).set(key, replacement);
    }
    return copy ?? container;
  }
  const items = container.map(replace);
  if (items.every((item, index) => item === container[index])) return container;
  return container instanceof Tuple ? tuple(items) : items;
}

/** A copy that a template may change in place without any variable changing. */
export function privateCopy(value: Value): Value {
  if (Array.isArray(value) || value instanceof Map) {
    const copy = mapContainer(value, privateCopy);
    if (copy !== value || value instanceof Tuple) return copy;
    return value instanceof Map ? new Map(value) : [...value];
  }
  return value instanceof LazyDict ? new CopyingDict(value) : value;
}

class CopyingDict extends LazyDict {
  readonly typeName: string;

  constructor(private readonly original: LazyDict) {
    super();
    this.typeName = original.typeName;
  }

  get(key: Value): Value | undefined {
    const value = this.original.get(key);
    return value === undefined ? undefined : privateCopy(value);
  }

  override has(key: Value): boolean {
    return this.original.has(key);
  }

  keys(): Iterable<Value> {
    return this.original.keys();
  }

  toText(): string {
    return this.original.toText();
  }
}
