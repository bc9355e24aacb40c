import { bcrypt } from './bcrypt.js';
import { md5Crypt, shaCrypt } from './digest-crypt.js';

/** A hash whose settings have been checked, in a form that can be sent to a thread. */
export interface HashJob {
  readonly algorithm: 'md5' | 'sha256' | 'sha512' | 'bcrypt';
  /** What the hash is written after: the scheme and its cost. */
  readonly prefix: string;
  readonly salt: string;
  /** For bcrypt, the cost. */
  readonly rounds: number;
}

export function computeHash(password: Buffer, { algorithm, prefix, salt, rounds }: HashJob): string {
  if (algorithm === 'bcrypt') return prefix + bcrypt(password, salt, rounds);
  const bytes = Buffer.from(salt);
  const hash = algorithm === 'md5' ? md5Crypt(password, bytes, prefix) : shaCrypt(algorithm, password, bytes, rounds);
  return `${prefix}${salt}$${hash}`;
}

/** Whether it takes longer than a thread takes to start. */
export function isSlow({ algorithm, rounds }: HashJob): boolean {
  return rounds > (algorithm === 'bcrypt' ? 8 : 50_000);
}
