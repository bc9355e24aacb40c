import crypto from 'node:crypto';

// The MD5 and SHA-2 schemes of crypt(3), from Ulrich Drepper's "Unix crypt using SHA-256 and SHA-512".

export const CRYPT_ALPHABET = './0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';

const NOTHING = Buffer.alloc(0);
/** The inputs of a round depend on its number modulo 2, 3 and 7. */
const ROUND_CYCLE = 42;

/** The order in which each scheme writes the bytes of its digest. */
const BYTE_ORDERS = {
  md5: [0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 4, 10, 5, 11],
  sha256: [...rotatedTriples(10, 2), 31, 30],
  sha512: [...rotatedTriples(21, 1), 63],
};
type Algorithm = keyof typeof BYTE_ORDERS;

function rotatedTriples(count: number, rotation: number): number[] {
  return Array.from({ length: 3 * count }, (_, index) => {
    const triple = Math.floor(index / 3);
    return triple + count * ((index + triple * rotation) % 3);
  });
}

export function md5Crypt(password: Buffer, salt: Buffer, magic: string): string {
  const alternate = digest('md5', password, salt, password);
  const bits = lengthBits(password, Buffer.of(0), password.subarray(0, 1));
  const start = digest('md5', password, Buffer.from(magic), salt, Buffer.alloc(password.length, alternate), ...bits);
  return encode('md5', stretch('md5', start, password, salt, 1000));
}

export function shaCrypt(algorithm: 'sha256' | 'sha512', password: Buffer, salt: Buffer, rounds: number): string {
  const alternate = digest(algorithm, password, salt, password);
  const bits = lengthBits(password, alternate, password);
  const start = digest(algorithm, password, salt, Buffer.alloc(password.length, alternate), ...bits);
  const derive = (bytes: Buffer, copies: number): Buffer =>
    Buffer.alloc(bytes.length, digest(algorithm, ...Array.from({ length: copies }, () => bytes)));
  const derivedSalt = derive(salt, 16 + start.readUInt8(0));
  return encode(algorithm, stretch(algorithm, start, derive(password, password.length), derivedSalt, rounds));
}

function digest(algorithm: Algorithm, ...parts: Buffer[]): Buffer {
  return crypto.hash(algorithm, Buffer.concat(parts), 'buffer');
}

function lengthBits(password: Buffer, forOne: Buffer, forZero: Buffer): Buffer[] {
  const parts: Buffer[] = [];
  for (let length = password.length; length > 0; length >>= 1) parts.push(length & 1 ? forOne : forZero);
  return parts;
}

function stretch(algorithm: Algorithm, start: Buffer, password: Buffer, salt: Buffer, rounds: number): Buffer {
  const inputs = Array.from({ length: ROUND_CYCLE }, (_, round) => {
    const middle = [round % 3 ? salt : NOTHING, round % 7 ? password : NOTHING];
    return Buffer.concat(round % 2 ? [password, ...middle, start] : [start, ...middle, password]);
  });
  // Node makes a string three times as fast as a Buffer.
  let current = start.toString('latin1');
  for (let round = 0; round < rounds; round++) {
    const input = inputs[round % ROUND_CYCLE]!;
    input.write(current, round % 2 ? input.length - current.length : 0, 'latin1');
    current = crypto.hash(algorithm, input, 'binary');
  }
  return Buffer.from(current, 'latin1');
}

function encode(algorithm: Algorithm, bytes: Buffer): string {
  const ordered = Buffer.from(BYTE_ORDERS[algorithm].map((index) => bytes.readUInt8(index)));
  let text = '';
  for (let offset = 0; offset < ordered.length; offset += 3) {
    const length = Math.min(3, ordered.length - offset);
    const group = ordered.readUIntBE(offset, length);
    for (let digit = 0; digit <= length; digit++) text += CRYPT_ALPHABET.charAt((group >> (6 * digit)) & 63);
  }
  return text;
}
