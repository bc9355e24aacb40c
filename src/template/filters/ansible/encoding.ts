import { createHash, getHashes } from 'node:crypto';
import { PyBytes } from '../../../values/bytes.js';
import { expectText } from '../../../values/callable.js';
import { decodeBytes, encodeText } from '../../../values/codecs.js';
import { isTruthy } from '../../../values/compare.js';
import { pyStr } from '../../../values/text.js';
import { VaultString, type Value } from '../../../values/value.js';
import { encryptVault, isVaultText, VaultSecrets } from '../../../values/vault-secrets.js';
import { defineFilter, REQUIRED, type Filter } from '../../plugins.js';
import { invalid, simpleFilter } from './arguments.js';

const ANSIBLE_UUID_NAMESPACE = '361E6D51-FAEC-444A-9079-341386DA8E2E';
const OPENSSL_HASH_NAMES = new Map([
  ['blake2b', 'blake2b512'],
  ['blake2s', 'blake2s256'],
]);

export function bytesOf(value: Value, encoding = 'utf-8'): Buffer {
  return value instanceof PyBytes ? value.bytes : encodeText(pyStr(value), encoding);
}

/** `algorithm` is a name of Python's hashlib. */
export function hexDigest(algorithm: string, bytes: Buffer): string {
  const name = OPENSSL_HASH_NAMES.get(algorithm) ?? algorithm.toLowerCase().replace('_', '-');
  if (!getHashes().includes(name)) invalid(`unsupported hash type ${algorithm}`);
  return createHash(name).update(bytes).digest('hex');
}

function decodeBase64(text: string, urlsafe: boolean): Buffer {
  const significant = text.replace(urlsafe ? /[^\w+/=-]/g : /[^a-zA-Z\d+/=]/g, '');
  const [, digits = '', padding = ''] = /^=*([^=]*)(=*)/.exec(significant) ?? [];
  const leftOver = digits.length % 4;
  if (leftOver === 1 || (leftOver > 0 && leftOver + padding.length < 4)) invalid('Incorrect padding');
  return Buffer.from(digits, 'base64');
}

/** A version 5 UUID. */
function nameBasedUuid(name: Buffer, namespace: string): string {
  const digits = namespace.replace(/^urn:uuid:|[{}-]/g, '');
  if (!/^[\da-f]{32}$/i.test(digits)) invalid(`the namespace '${namespace}' is not a UUID`);
  const bytes = createHash('sha1').update(digits, 'hex').update(name).digest();
  bytes[6] = (bytes.readUInt8(6) & 0x0f) | 0x50;
  bytes[8] = (bytes.readUInt8(8) & 0x3f) | 0x80;
  return bytes.toString('hex', 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

const sha1 = simpleFilter((input) => hexDigest('sha1', bytesOf(input)));

export const encodingFilters: Record<string, Filter> = {
  b64encode: defineFilter({ encoding: 'utf-8', urlsafe: false }, (input, { encoding, urlsafe }) => {
    const text = bytesOf(input, expectText(encoding)).toString('base64');
    return isTruthy(urlsafe) ? text.replaceAll('+', '-').replaceAll('/', '_') : text;
  }),
  b64decode: defineFilter({ encoding: 'utf-8', urlsafe: false }, (input, { encoding, urlsafe }) =>
    decodeBytes(decodeBase64(bytesOf(input).toString('latin1'), isTruthy(urlsafe)), expectText(encoding)),
  ),
  hash: defineFilter({ hashtype: 'sha1' }, (input, { hashtype }) => hexDigest(expectText(hashtype), bytesOf(input))),
  md5: simpleFilter((input) => hexDigest('md5', bytesOf(input))),
  sha1,
  checksum: sha1,
  to_uuid: defineFilter({ namespace: ANSIBLE_UUID_NAMESPACE }, (input, { namespace }) =>
    nameBasedUuid(bytesOf(input), expectText(namespace)),
  ),
  vault: defineFilter(
    { secret: REQUIRED, salt: null, vault_id: 'filter_default', wrap_object: false },
    (input, { secret, salt, vault_id, wrap_object }) => {
      const plaintext = expectText(input);
      const key = { id: expectText(vault_id), password: bytesOf(expectText(secret, 'the secret')) };
      const ciphertext = encryptVault(bytesOf(plaintext), key, pyStr(salt ?? ''));
      return isTruthy(wrap_object) ? new VaultString(ciphertext, () => plaintext) : ciphertext;
    },
    { volatile: true },
  ),
  unvault: defineFilter({ secret: REQUIRED, vault_id: 'filter_default' }, (input, { secret, vault_id }) => {
    const text = input instanceof VaultString ? input.ciphertext : expectText(input);
    const secrets = new VaultSecrets([
      { id: expectText(vault_id), password: bytesOf(expectText(secret, 'the secret')) },
    ]);
    return isVaultText(text) ? decodeBytes(secrets.decrypt(text), 'utf-8') : text;
  }),
};
