import { createHash, randomInt } from 'node:crypto';
import { PyError } from './errors.js';
import { absolute } from './numbers.js';
import { typeName } from './text.js';
import type { Value } from './value.js';

const STATE_WORDS = 624;

/** Python's `random.Random(seed)`, to the bit; with None for a seed, the system's secure generator. */
export class PyRandom {
  private readonly nextWord: () => number;

  constructor(seed: Value = null) {
    this.nextWord = seed === null ? () => randomInt(2 ** 32) : mersenneTwister(seedWords(seed));
  }

  /** From 0 up to, but without, `limit`. */
  below(limit: bigint): bigint {
    const bits = limit.toString(2).length;
    for (;;) {
      let candidate = 0n;
      for (let filled = 0; filled < bits; filled += 32) {
        candidate |= BigInt(this.nextWord() >>> Math.max(0, 32 - (bits - filled))) << BigInt(filled);
      }
      if (candidate < limit) return candidate;
    }
  }

  choice<Item>(items: readonly Item[]): Item {
    if (items.length === 0) throw new PyError('IndexError', 'Cannot choose from an empty sequence');
    return items[Number(this.below(BigInt(items.length)))]!;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const result = [...items];
    for (let last = result.length - 1; last > 0; last--) {
      const other = Number(this.below(BigInt(last + 1)));
      [result[last], result[other]] = [result[other]!, result[last]!];
    }
    return result;
  }
}

/** The seed as a number, in 32-bit words from the lowest. */
function seedWords(seed: Value): number[] {
  let number: bigint;
  if (typeof seed === 'string') {
    number = BigInt(`0x${Buffer.from(seed).toString('hex')}${createHash('sha512').update(seed).digest('hex')}`);
  } else if (typeof seed === 'bigint' || typeof seed === 'boolean') number = absolute(BigInt(seed));
  else throw new PyError('TypeError', `the seed must be text or a whole number, not ${typeName(seed)}`);

  const words: number[] = [];
  do words.push(Number(BigInt.asUintN(32, number)));
  while ((number >>= 32n) > 0n);
  return words;
}

/** MT19937, seeded from an array as Matsumoto and Nishimura describe. */
function mersenneTwister(key: readonly number[]): () => number {
  const state = new Uint32Array(STATE_WORDS);
  const spread = (index: number, factor: number): number =>
    Math.imul(state[index - 1]! ^ (state[index - 1]! >>> 30), factor);
  state[0] = 19650218;
  for (let index = 1; index < STATE_WORDS; index++) state[index] = spread(index, 1812433253) + index;

  let cursor = 1;
  const stir = (factor: number, addend: number): void => {
    state[cursor] = (state[cursor]! ^ spread(cursor, factor)) + addend;
    if (++cursor < STATE_WORDS) return;
    state[0] = state[STATE_WORDS - 1]!;
    cursor = 1;
  };
  for (let round = 0; round < Math.max(STATE_WORDS, key.length); round++) {
    stir(1664525, key[round % key.length]! + (round % key.length));
  }
  for (let round = 1; round < STATE_WORDS; round++) stir(1566083941, -cursor);
  state[0] = 0x80000000;

  let position = 0;
  return () => {
    const joined = (state[position]! & 0x80000000) | (state[(position + 1) % STATE_WORDS]! & 0x7fffffff);
    let word = state[(position + 397) % STATE_WORDS]! ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    state[position] = word;
    position = (position + 1) % STATE_WORDS;
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  };
}
