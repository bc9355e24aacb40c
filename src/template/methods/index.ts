import { PyBytes } from '../../values/bytes.js';
import { PyFunction } from '../../values/callable.js';
import { LazyDict, Tuple, type Value } from '../../values/value.js';
import { dictMethods, mappingMethods } from './dict.js';
import { bytesMethods, encodeMethods } from './encoding.js';
import { listMethods, sequenceMethods } from './list.js';
import type { Methods } from './method.js';
import { floatMethods, integerMethods } from './number.js';
import { textSearchMethods } from './text-search.js';
import { textShapeMethods } from './text-shape.js';

function table<Self>(methods: Methods<Self>): (self: Self, name: string) => PyFunction | undefined {
  const byName = new Map(Object.entries(methods));
  return (self, name) => {
    const method = byName.get(name);
    return method && new PyFunction(name, (args, keywords) => method(self, args, keywords));
  };
}

const ofText = table({ ...textSearchMethods, ...textShapeMethods, ...encodeMethods });
const ofDict = table({ ...mappingMethods, ...dictMethods });
const ofMapping = table(mappingMethods);
const ofList = table({ ...sequenceMethods, ...listMethods });
const ofTuple = table(sequenceMethods);
const ofBytes = table(bytesMethods);
const ofInteger = table(integerMethods);
const ofFloat = table(floatMethods);

/** The Python method of this name, bound to its owner. */
export function findMethod(owner: Value, name: string): PyFunction | undefined {
  if (owner instanceof Map) return ofDict(owner, name);
  if (typeof owner === 'string') return ofText(owner, name);
  if (Array.isArray(owner)) return owner instanceof Tuple ? ofTuple(owner, name) : ofList(owner, name);
  if (owner instanceof LazyDict) return ofMapping(owner, name);
  if (owner instanceof PyBytes) return ofBytes(owner, name);
  if (typeof owner === 'bigint') return ofInteger(owner, name);
  return typeof owner === 'number' ? ofFloat(owner, name) : undefined;
}
