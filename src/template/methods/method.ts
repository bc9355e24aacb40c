import { binder, type Bound, type Keywords, type Signature } from '../../values/callable.js';
import type { Value } from '../../values/value.js';

export type Method<Self> = (self: Self, args: readonly Value[], keywords: Keywords) => Value;
export type Methods<Self> = Readonly<Record<string, Method<Self>>>;

/** Makes the function that defines the methods of one type. A body that returns nothing gives None. */
export function methodsOf<Self>(): <S extends Signature>(
  signature: S,
  body: (self: Self, args: Bound<S>) => Value | void,
) => Method<Self> {
  return (signature, body) => {
    const bind = binder(signature);
    return (self, args, keywords) => body(self, bind(args, keywords)) ?? null;
  };
}
