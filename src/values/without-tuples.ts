import { isDict, Tuple, type Dict, type Value } from './value.js';

function holdsTuple(value: Value): boolean {
  if (Array.isArray(value)) return value instanceof Tuple || value.some(holdsTuple);
  return isDict(value) && [...value.values()].some(holdsTuple);
}

/** Ansible reads a stored variable, such as a fact or a loop's item, with lists in place of its tuples. */
export function withoutTuples(value: Dict): Dict;
export function withoutTuples(value: Value): Value;
export function withoutTuples(value: Value): Value {
  if (!holdsTuple(value)) return value;
  if (Array.isArray(value)) return value.map((item) => withoutTuples(item));
  return isDict(value) ? new Map(Array.from(value, ([key, item]) => [key, withoutTuples(item)])) : value;
}
