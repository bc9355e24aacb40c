import { canonicalKey, pyEquals } from './compare.js';
import { isDict, type Dict, type Value } from './value.js';

export const LIST_MERGES = ['replace', 'keep', 'append', 'prepend', 'append_rp', 'prepend_rp'] as const;
export type ListMerge = (typeof LIST_MERGES)[number];

export interface MergeOptions {
  /** Whether dicts under the same key are merged too. The default is true, as under `hash_behaviour = merge`. */
  readonly recursive?: boolean;
  readonly listMerge?: ListMerge;
}

/** A new dict in which `override` wins. Neither argument is changed. */
export function mergeDicts(base: Dict, override: Dict, options: MergeOptions = {}): Dict {
  const { recursive = true, listMerge = 'replace' } = options;
  // Of two equal dicts Ansible takes the second as it is: in its order, and without joining lists.
  if (base.size === override.size && pyEquals(base, override)) return new Map(override);
  const merged = new Map(base);
  for (const [givenKey, value] of override) {
    const key = canonicalKey(merged, givenKey);
    const existing = merged.get(key);
    if (recursive && isDict(existing) && isDict(value)) merged.set(key, mergeDicts(existing, value, options));
    else if (Array.isArray(existing) && Array.isArray(value)) merged.set(key, mergeLists(existing, value, listMerge));
    else merged.set(key, value);
  }
  return merged;
}

function mergeLists(base: Value[], override: Value[], how: ListMerge): Value[] {
  if (how === 'replace') return override;
  if (how === 'keep') return base;
  const kept = how.endsWith('_rp') ? base.filter((item) => !override.some((other) => pyEquals(item, other))) : base;
  return how.startsWith('append') ? [...kept, ...override] : [...override, ...kept];
}
