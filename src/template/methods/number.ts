import { bitLength } from '../../values/numbers.js';
import { methodsOf, type Methods } from './method.js';

export const integerMethods: Methods<bigint> = {
  bit_length: methodsOf<bigint>()({}, (self) => BigInt(bitLength(self))),
  is_integer: methodsOf<bigint>()({}, () => true),
};

export const floatMethods: Methods<number> = {
  is_integer: methodsOf<number>()({}, (self) => Number.isInteger(self)),
};
