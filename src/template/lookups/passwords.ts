import { randomUUID } from 'node:crypto';
import { linkSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf } from '../../core/errors.js';
import { readTextFile } from '../../core/text-file.js';
import { expectText } from '../../values/callable.js';
import { isTruthy } from '../../values/compare.js';
import { checkLimit } from '../../values/limits.js';
import { expandUser, statusOf } from '../../values/paths.js';
import { PyRandom } from '../../values/random.js';
import { pyStr } from '../../values/text.js';
import type { Value } from '../../values/value.js';
import { invalid } from '../filters/ansible/arguments.js';
import { hashPassword, randomSalt } from '../filters/ansible/crypt/password-hash.js';
import { booleanOption, defineInlineLookup, defineLookup, integerOption } from './define.js';

interface StoredPassword {
  readonly password: string;
  readonly salt?: string | undefined;
  readonly ident?: string | undefined;
}

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const UPPER = LOWER.toUpperCase();
const DIGITS = '0123456789';
const PUNCTUATION = '!"#$%&\'()*+,-./:;<=>?@[\\]^_`{|}~';
const WHITESPACE = ' \t\n\r\v\f';

/** The constants of Python's `string` module. */
const CHARACTER_SETS = new Map([
  ['ascii_letters', LOWER + UPPER],
  ['ascii_lowercase', LOWER],
  ['ascii_uppercase', UPPER],
  ['digits', DIGITS],
  ['hexdigits', `${DIGITS}abcdefABCDEF`],
  ['octdigits', DIGITS.slice(0, 8)],
  ['punctuation', PUNCTUATION],
  ['whitespace', WHITESPACE],
  ['printable', DIGITS + LOWER + UPPER + PUNCTUATION + WHITESPACE],
]);

function draw(random: PyRandom, alphabet: string, length: number): string[] {
  checkLimit('items in a list', length);
  const characters = Array.from(alphabet);
  return Array.from({ length }, () => random.choice(characters));
}

/** In text, sets are separated by commas, and two commas stand for the comma itself. */
function alphabetOf(chars: Value): string {
  const names = Array.isArray(chars)
    ? chars.map(pyStr)
    : [pyStr(chars).includes(',,') ? ',' : '', ...pyStr(chars).split(',')];
  return names
    .map((name) => CHARACTER_SETS.get(name) ?? name)
    .join('')
    .replace(/["']/g, '');
}

function readStored(path: string): StoredPassword {
  const [, password = '', salt, ident] =
    /^(.*?)(?: salt=(\S*)(?: ident=(\S*))?)?$/s.exec(readTextFile(path).trimEnd()) ?? [];
  return { password, salt, ident };
}

/** A new file is linked into place, so that of two runs that make it at once only the first succeeds. */
function store(path: string, { password, salt, ident }: StoredPassword, isNew: boolean): void {
  const draft = `${path}.${randomUUID()}`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${password}${salt ? ` salt=${salt}` : ''}${ident ? ` ident=${ident}` : ''}\n`, {
      mode: 0o600,
    });
    (isNew ? linkSync : renameSync)(draft, path);
  } catch (error) {
    if (!isNew || !statusOf(path)) invalid(`the password cannot be saved in ${path}: ${messageOf(error)}`);
  } finally {
    if (statusOf(draft)) rmSync(draft);
  }
}

export const password = defineInlineLookup(
  { length: 20n, chars: ['ascii_letters', 'digits', '.,:-_'], encrypt: null, ident: null, seed: null },
  (name, { length, chars, encrypt, ident, seed }, { templar }) => {
    if (name === '') invalid('the path of the password file is missing');
    const playbookFolder = templar.variable('playbook_dir') ?? templar.files.searchPath.at(-1) ?? '.';
    const path = resolve(pyStr(playbookFolder), expandUser(name));
    const isKept = path !== '/dev/null';
    const existing = isKept && statusOf(path) ? readStored(path) : undefined;
    const random = new PyRandom(seed === null ? null : pyStr(seed));
    let entry = existing ?? { password: draw(random, alphabetOf(chars), integerOption(length)).join('') };
    if (isTruthy(encrypt) && !entry.salt) {
      entry = { ...entry, salt: randomSalt(encrypt), ident: encrypt === 'bcrypt' ? pyStr(ident ?? '2b') : undefined };
    }
    if (isKept && entry !== existing) {
      store(path, entry, existing === undefined);
      entry = readStored(path);
    }
    if (!isTruthy(encrypt)) return [entry.password];
    return [
      hashPassword(Buffer.from(entry.password), encrypt, { salt: entry.salt ?? '', ident: entry.ident ?? ident }),
    ];
  },
  { termOverridesKeywords: true },
);

export const randomString = defineLookup(
  {
    length: 8n,
    upper: true,
    lower: true,
    numbers: true,
    special: true,
    min_upper: 0n,
    min_lower: 0n,
    min_numeric: 0n,
    min_special: 0n,
    override_special: '',
    override_all: '',
    ignore_similar_chars: false,
    similar_chars: 'il1LoO0',
    base64: false,
  },
  (_, options) => {
    const random = new PyRandom();
    const similar = booleanOption(options.ignore_similar_chars) ? expectText(options.similar_chars) : '';
    const kind = (alphabet: string, isWanted: Value, minimum: Value): { alphabet: string; required: string[] } => {
      const clear = Array.from(alphabet)
        .filter((character) => !similar.includes(character))
        .join('');
      return { alphabet: booleanOption(isWanted) ? clear : '', required: draw(random, clear, integerOption(minimum)) };
    };
    const kinds = isTruthy(options.override_all)
      ? [{ alphabet: pyStr(options.override_all), required: [] }]
      : [
          kind(UPPER, options.upper, options.min_upper),
          kind(LOWER, options.lower, options.min_lower),
          kind(DIGITS, options.numbers, options.min_numeric),
          kind(pyStr(options.override_special) || PUNCTUATION, options.special, options.min_special),
        ];
    const required = kinds.flatMap((each) => each.required);
    const rest = draw(
      random,
      kinds.map((each) => each.alphabet).join(''),
      integerOption(options.length) - required.length,
    );
    const text = random.shuffled([...required, ...rest]).join('');
    return [booleanOption(options.base64) ? Buffer.from(text).toString('base64') : text];
  },
  { unsupported: ['seed'] },
);
