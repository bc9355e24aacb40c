import { expectInteger } from '../../../../values/callable.js';
import { isTruthy } from '../../../../values/compare.js';
import { PyRandom } from '../../../../values/random.js';
import { pyStr } from '../../../../values/text.js';
import type { Value } from '../../../../values/value.js';
import { remembered } from '../../../effects.js';
import { defineFilter } from '../../../plugins.js';
import { chooseFrom, expectChoice, invalid } from '../arguments.js';
import { bytesOf } from '../encoding.js';
import { CRYPT_ALPHABET } from './digest-crypt.js';
import type { HashJob } from './hash-job.js';
import { hashOf } from './known-hashes.js';

export interface HashSettings {
  readonly salt: string;
  readonly rounds?: number | undefined;
  readonly ident?: Value | undefined;
}

interface Scheme {
  readonly saltLength: number;
  job(settings: HashSettings): HashJob;
}

const MAX_PASSWORD_BYTES = 4096;
/** The number of rounds that a hash without `rounds=` means. */
const IMPLICIT_SHA_ROUNDS = 5000;

function within(rounds: number, min: number, max: number): number {
  return rounds >= min && rounds <= max ? rounds : invalid(`rounds must be from ${min} to ${max}, not ${rounds}`);
}

function md5Scheme(magic: string): Scheme {
  return {
    saltLength: 8,
    job: ({ salt }) => ({ algorithm: 'md5', prefix: magic, salt, rounds: 1000 }),
  };
}

function shaScheme(algorithm: 'sha256' | 'sha512', magic: string, defaultRounds: number): Scheme {
  return {
    saltLength: 16,
    job({ salt, rounds = defaultRounds }) {
      const prefix = rounds === IMPLICIT_SHA_ROUNDS ? magic : `${magic}rounds=${rounds}$`;
      return { algorithm, prefix, salt, rounds: within(rounds, 1000, 10_000_000) };
    },
  };
}

const bcryptScheme: Scheme = {
  saltLength: 22,
  job({ salt, rounds = 12, ident }) {
    if (salt.length !== this.saltLength) invalid(`a bcrypt salt has exactly ${this.saltLength} characters`);
    const version = expectChoice(ident ?? '2b', ['2a', '2b', '2y'], 'ident');
    const prefix = `$${version}$${String(rounds).padStart(2, '0')}$`;
    return { algorithm: 'bcrypt', prefix, salt, rounds: within(rounds, 4, 18) };
  },
};

// The default rounds are those of Ansible with passlib.
const md5 = md5Scheme('$1$');
const sha256 = shaScheme('sha256', '$5$', 535_000);
const sha512 = shaScheme('sha512', '$6$', 656_000);
const SCHEMES: Record<string, Scheme> = {
  sha512,
  sha512_crypt: sha512,
  sha256,
  sha256_crypt: sha256,
  md5,
  md5_crypt: md5,
  apr_md5_crypt: md5Scheme('$apr1$'),
  bcrypt: bcryptScheme,
  blowfish: bcryptScheme,
};

export function randomSalt(scheme: Value, length = chooseFrom(SCHEMES, scheme, 'the hash type').saltLength): string {
  const random = new PyRandom();
  return Array.from({ length: Math.min(length, MAX_PASSWORD_BYTES) }, () =>
    random.choice(Array.from(CRYPT_ALPHABET)),
  ).join('');
}

export function hashPassword(password: Buffer, name: Value, settings: HashSettings): string {
  const scheme = chooseFrom(SCHEMES, name, 'the hash type');
  if (password.length > MAX_PASSWORD_BYTES) invalid(`a password may have at most ${MAX_PASSWORD_BYTES} bytes`);
  if (!/^[a-zA-Z\d./]*$/.test(settings.salt) || settings.salt.length > scheme.saltLength) {
    invalid(`a ${pyStr(name)} salt has at most ${scheme.saltLength} letters, digits, dots and slashes`);
  }
  return hashOf(password, scheme.job(settings));
}

export const passwordHash = defineFilter(
  { hashtype: 'sha512', salt: null, salt_size: null, rounds: null, ident: null },
  (input, { hashtype, salt, salt_size, rounds, ident }) => {
    const optional = (number: Value): number | undefined => (isTruthy(number) ? expectInteger(number) : undefined);
    return hashPassword(bytesOf(input), hashtype, {
      salt: isTruthy(salt)
        ? pyStr(salt)
        : remembered(`salt ${pyStr(hashtype)} ${pyStr(salt_size)}`, () => randomSalt(hashtype, optional(salt_size))),
      rounds: optional(rounds),
      ident,
    });
  },
  { volatile: 'remembered' },
);
