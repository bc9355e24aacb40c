import { createHash, generateKeyPair, type KeyObject } from 'node:crypto';
import { promisify } from 'node:util';
import type { Arguments } from '../../engine/argument-spec.js';
import { defineModule, ModuleFailure } from '../../engine/module.js';
import type { PlainRecord } from '../../values/plain.js';
import { words } from '../support/system-tools.js';
import { toDer } from './der.js';
import {
  convergePemFile,
  openKey,
  pemFileArguments,
  readPemFiles,
  removePemFile,
  textOf,
  type Replacement,
} from './pem-files.js';
import { needsNewKey, REGENERATE, type KeyState } from './regeneration.js';
import { parsedIfPossible, publicKeyOf } from './signed.js';

const CURVES = words(`secp224r1 secp256k1 secp256r1 secp384r1 secp521r1 secp192r1 brainpoolP256r1 brainpoolP384r1
  brainpoolP512r1 sect163k1 sect163r2 sect233k1 sect233r1 sect283k1 sect283r1 sect409k1 sect409r1 sect571k1 sect571r1`);
const OPENSSL_CURVES: Readonly<Record<string, string>> = { secp256r1: 'prime256v1', secp192r1: 'prime192v1' };

const keyArguments = {
  ...pemFileArguments,
  type: { type: 'str', default: 'RSA', choices: ['DSA', 'ECC', 'Ed25519', 'Ed448', 'RSA', 'X25519', 'X448'] },
  size: { type: 'int', default: 4096 },
  curve: { type: 'str', choices: CURVES },
  passphrase: { type: 'str', secret: true },
  cipher: { type: 'str', default: 'auto', choices: ['auto'] },
  format: { type: 'str', default: 'auto_ignore', choices: ['pkcs1', 'pkcs8', 'auto', 'auto_ignore'] },
  format_mismatch: { type: 'str', default: 'regenerate', choices: ['regenerate', 'convert'] },
  regenerate: { type: 'str', default: 'full_idempotence', choices: REGENERATE },
} as const;

type KeyArguments = Arguments<typeof keyArguments>;

const kindOf = ({ type }: KeyArguments): string => (type === 'ECC' ? 'ec' : type.toLowerCase());
const curveOf = ({ curve = '' }: KeyArguments): string => OPENSSL_CURVES[curve] ?? curve;
const hasSize = ({ type }: KeyArguments): boolean => type === 'RSA' || type === 'DSA';

function isAsAsked({ asymmetricKeyType: kind, asymmetricKeyDetails: details }: KeyObject, args: KeyArguments): boolean {
  if (kind !== kindOf(args)) return false;
  return hasSize(args) ? details?.modulusLength === args.size : kind !== 'ec' || details?.namedCurve === curveOf(args);
}

/** Only RSA and curves have a form of their own that Node writes. */
function isPkcs8({ format, type }: KeyArguments): boolean {
  const hasOwnForm = type === 'RSA' || type === 'ECC';
  if (format === 'pkcs1' && !hasOwnForm)
    throw new ModuleFailure(`format pkcs1 is not supported for ${type}: use pkcs8`);
  return format === 'pkcs8' || !hasOwnForm;
}

async function generate(args: KeyArguments): Promise<KeyObject> {
  const options = { modulusLength: args.size, divisorLength: args.size > 1024 ? 256 : 160, namedCurve: curveOf(args) };
  return (await promisify(generateKeyPair)(kindOf(args) as 'rsa', options)).privateKey;
}

function pemOf(key: KeyObject, args: KeyArguments): string {
  const type = isPkcs8(args) ? 'pkcs8' : args.type === 'RSA' ? 'pkcs1' : 'sec1';
  const lock = args.passphrase ? { cipher: 'aes-256-cbc', passphrase: args.passphrase } : {};
  return key.export({ type, format: 'pem', ...lock }).toString();
}

const HASHES = words(
  'md5 sha1 sha224 sha256 sha384 sha512 sha3_224 sha3_256 sha3_384 sha3_512 blake2b blake2s shake_128 shake_256',
);

function fingerprints(key: KeyObject): PlainRecord {
  const der = toDer(publicKeyOf(key));
  const sum = (name: string): string => {
    const algorithm = name.replace('shake_', 'shake').replace('_', '-').replace('2b', '2b512').replace('2s', '2s256');
    const hash = createHash(algorithm, name.startsWith('shake') ? { outputLength: 32 } : {});
    return hash
      .update(der)
      .digest('hex')
      .replace(/..(?!$)/g, '$&:');
  };
  return Object.fromEntries(HASHES.map((name) => [name, sum(name)]));
}

export const opensslPrivatekeyModule = defineModule({
  name: 'community.crypto.openssl_privatekey',
  summary: 'Makes a private key in PEM.',
  arguments: keyArguments,
  requiredIf: [['type', 'ECC', ['curve']]],
  async inspect(args, context) {
    const stated = { type: args.type, size: args.size, curve: args.type === 'ECC' ? args.curve : undefined };
    if (args.state === 'absent') {
      const removal = await removePemFile(context, args);
      return { ...removal, diffs: [], result: { ...stated, ...removal.result, fingerprint: {} } };
    }
    if (hasSize(args) && (args.size < 1024 || args.size > 16_384))
      throw new ModuleFailure(`size must be from 1024 to 16384, not ${args.size}`);
    const [file] = await readPemFiles(context.host, args);
    const text = textOf(file);
    const key = parsedIfPossible((pem) => openKey(pem, args.passphrase), text);
    const isOtherFormat =
      isPkcs8(args) !== /BEGIN (ENCRYPTED )?PRIVATE KEY/.test(text ?? '') && args.format !== 'auto_ignore';
    const fits = key && isAsAsked(key, args);
    const converts = fits && isOtherFormat && args.format_mismatch === 'convert';
    const found: KeyState =
      text === undefined
        ? 'absent'
        : !key
          ? 'unreadable'
          : fits && (converts || !isOtherFormat)
            ? 'fitting'
            : 'different';

    const describe = (own: KeyObject | undefined, pem: string | undefined): PlainRecord => ({
      fingerprint: own ? fingerprints(own) : {},
      privatekey: args.return_content ? (pem ?? null) : undefined,
    });
    const written = (own: KeyObject): Replacement => {
      const pem = pemOf(own, args);
      return { text: pem, result: describe(own, pem) };
    };
    const make = needsNewKey(found, args)
      ? async () => written(await generate(args))
      : converts
        ? () => written(key)
        : undefined;
    const plan = convergePemFile(file, { ...args, mode: args.mode ?? '0600' }, make);
    return { ...plan, result: { ...stated, filename: file.path, ...describe(key, text) } };
  },
});
