import { createCipheriv, createHmac, pbkdf2Sync, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Envelope } from './envelope.js';

const BLOCK_BYTES = 16;
const KEY_ROUNDS = 10_000;

interface Keys {
  /** Counter mode is its own inverse. */
  crypt(data: Buffer): Buffer;
  sign(data: Buffer): Buffer;
}

function deriveKeys(password: Buffer, salt: Buffer): Keys {
  const material = pbkdf2Sync(password, salt, KEY_ROUNDS, 80, 'sha256');
  const [cipherKey, signingKey, counter] = [material.subarray(0, 32), material.subarray(32, 64), material.subarray(64)];
  return {
    crypt: (data) => createCipheriv('aes-256-ctr', cipherKey, counter).update(data),
    sign: (data) => createHmac('sha256', signingKey).update(data).digest(),
  };
}

export function seal(plaintext: Buffer, password: Buffer, salt: Buffer = randomBytes(32)): Omit<Envelope, 'id'> {
  const keys = deriveKeys(password, salt);
  // The format pads as PKCS #7 does, although counter mode needs no padding.
  const padding = BLOCK_BYTES - (plaintext.length % BLOCK_BYTES);
  const ciphertext = keys.crypt(Buffer.concat([plaintext, Buffer.alloc(padding, padding)]));
  return { salt, signature: keys.sign(ciphertext), ciphertext };
}

/** Undefined if the password is wrong or the data was changed. */
export function unseal({ salt, signature, ciphertext }: Envelope, password: Buffer): Buffer | undefined {
  const keys = deriveKeys(password, salt);
  if (!timingSafeEqual(keys.sign(ciphertext), signature)) return undefined;
  const padded = keys.crypt(ciphertext);
  return padded.subarray(0, padded.length - padded.at(-1)!);
}
