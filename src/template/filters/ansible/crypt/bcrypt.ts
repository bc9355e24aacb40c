// bcrypt, from Provos and Mazières, "A Future-Adaptable Password Scheme".

const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const BCRYPT64 = `./${BASE64.slice(0, 62)}`;
const SUBKEYS = 18;
const BOX_WORDS = 256;
const STATE_WORDS = SUBKEYS + 4 * BOX_WORDS;

let wordsOfPi: Int32Array | undefined;

/** The salt in its canonical spelling, then the hash. */
export function bcrypt(password: Buffer, saltText: string, cost: number): string {
  const salt = Buffer.from(transliterate(saltText, BCRYPT64, BASE64), 'base64');
  const keyWords = cycledWords(Buffer.concat([password, Buffer.of(0)]));
  const saltWords = cycledWords(salt);
  const state = (wordsOfPi ??= fractionOfPi()).slice();

  expandKey(state, keyWords, saltWords);
  for (let round = 0; round < 2 ** cost; round++) {
    expandKey(state, keyWords);
    expandKey(state, saltWords);
  }

  const text = Buffer.from('OrpheanBeholderScryDoubt');
  for (let offset = 0; offset < text.length; offset += 8) {
    const block = Int32Array.of(text.readInt32BE(offset), text.readInt32BE(offset + 4));
    for (let round = 0; round < 64; round++) encipher(state, block);
    block.forEach((word, index) => text.writeInt32BE(word, offset + 4 * index));
  }
  return encode(salt) + encode(text.subarray(0, 23));
}

function encode(bytes: Buffer): string {
  return transliterate(bytes.toString('base64'), BASE64, BCRYPT64);
}

function transliterate(text: string, from: string, to: string): string {
  return Array.from(text, (character) => to.charAt(from.indexOf(character))).join('');
}

function cycledWords(bytes: Buffer): Int32Array {
  const cycled = Buffer.alloc(4 * SUBKEYS, bytes);
  return Int32Array.from({ length: SUBKEYS }, (_, index) => cycled.readInt32BE(4 * index));
}

function expandKey(state: Int32Array, key: Int32Array, salt?: Int32Array): void {
  key.forEach((word, index) => (state[index]! ^= word));
  const block = new Int32Array(2);
  for (let index = 0; index < STATE_WORDS; index += 2) {
    if (salt) {
      block[0]! ^= salt[index % 4]!;
      block[1]! ^= salt[(index % 4) + 1]!;
    }
    encipher(state, block);
    state[index] = block[0]!;
    state[index + 1] = block[1]!;
  }
}

/** Blowfish on one block, in place. */
function encipher(state: Int32Array, block: Int32Array): void {
  let left = block[0]! ^ state[0]!;
  let right = block[1]!;
  for (let round = 1; round < SUBKEYS - 1; round += 2) {
    right ^= scramble(state, left) ^ state[round]!;
    left ^= scramble(state, right) ^ state[round + 1]!;
  }
  block[0] = right ^ state[SUBKEYS - 1]!;
  block[1] = left;
}

function scramble(state: Int32Array, word: number): number {
  const first = state[SUBKEYS + (word >>> 24)]!;
  const second = state[SUBKEYS + BOX_WORDS + ((word >>> 16) & 255)]!;
  const third = state[SUBKEYS + 2 * BOX_WORDS + ((word >>> 8) & 255)]!;
  const fourth = state[SUBKEYS + 3 * BOX_WORDS + (word & 255)]!;
  return (((first + second) ^ third) + fourth) | 0;
}

/** Blowfish starts from the binary digits of π, which Machin's formula gives. */
function fractionOfPi(): Int32Array {
  const bits = BigInt(32 * STATE_WORDS + 64);
  const arctangentOfInverse = (number: bigint): bigint => {
    let sum = 0n;
    for (let term = (1n << bits) / number, divisor = 1n; term !== 0n; divisor += 2n, term /= -number * number) {
      sum += term / divisor;
    }
    return sum;
  };
  const pi = 16n * arctangentOfInverse(5n) - 4n * arctangentOfInverse(239n);
  return Int32Array.from({ length: STATE_WORDS }, (_, index) =>
    Number(BigInt.asIntN(32, pi >> (bits - BigInt(32 * index + 32)))),
  );
}
