import { createHash, X509Certificate, type KeyObject } from 'node:crypto';
import { expectText } from '../../../../values/callable.js';
import { IpAddress } from '../../../../values/ip.js';
import { toDict, type Plain, type PlainRecord } from '../../../../values/plain.js';
import { defineFilter } from '../../../plugins.js';
import { expectChoice, invalid } from '../arguments.js';
import { hexDigest } from '../encoding.js';
import { integerOf, oidOf, parseDer, tagged, type Element } from './der.js';
import { KEY_USAGES, OID_NAMES, OIDS } from './names.js';

type Extensions = ReadonlyMap<string, { readonly critical: boolean; readonly bytes: Buffer }>;

const FINGERPRINTS = 'md5 sha1 sha224 sha256 sha384 sha512 sha3_224 sha3_256 sha3_384 sha3_512 blake2b blake2s'.split(
  ' ',
);
const NAME_PREFIXES: Record<number, string> = { 1: 'email', 2: 'DNS', 6: 'URI' };
const IP_ADDRESS_TAG = 7;
const DIRECTORY_NAME_TAG = 4;
const STATUS_REQUEST = 5n;

const withColons = (hex: string): string => hex.replace(/..(?!$)/g, '$&:');
const nameOf = (oid: Element | undefined): string => OID_NAMES[oidOf(oid)] ?? oidOf(oid);
const compactTime = (time: string): string => new Date(time).toISOString().replace(/[-:T]|\.\d+/g, '');

function readCertificate(pem: string): X509Certificate {
  try {
    return new X509Certificate(pem);
  } catch {
    return invalid('the text is not a certificate in PEM format');
  }
}

function attributesOf(name: Element | undefined): [string, string][] {
  const attributes = name?.children.flatMap((group) => group.children) ?? [];
  return attributes.map(({ children: [oid, text] }) => [nameOf(oid), text?.bytes.toString() ?? '']);
}

function generalName({ tag, bytes, children }: Element): string {
  if (tag === IP_ADDRESS_TAG) return `IP:${new IpAddress(bytes.length === 4 ? 4 : 6, integerOf(bytes)).toString()}`;
  if (tag === DIRECTORY_NAME_TAG) {
    return `dirName:${attributesOf(children[0])
      .reverse()
      .map((attribute) => attribute.join('='))
      .join(',')}`;
  }
  const prefix = NAME_PREFIXES[tag] ?? invalid('the certificate has a kind of alternative name that is not supported');
  return `${prefix}:${bytes.toString()}`;
}

function fingerprints(bytes: Buffer): PlainRecord {
  const shake = (bits: number): string => createHash(`shake${bits}`, { outputLength: 32 }).update(bytes).digest('hex');
  const digests = FINGERPRINTS.map((name) => [name, withColons(hexDigest(name, bytes))] as const);
  return { ...Object.fromEntries(digests), shake_128: withColons(shake(128)), shake_256: withColons(shake(256)) };
}

function keyInfo(key: KeyObject): PlainRecord {
  const { n, e, x, y, crv = '' } = key.export({ format: 'jwk' });
  const integer = (text = ''): bigint => integerOf(Buffer.from(text, 'base64url'));
  const [type, data] = n
    ? ['RSA', { size: key.asymmetricKeyDetails?.modulusLength, modulus: integer(n), exponent: integer(e) }]
    : y
      ? [
          'ECC',
          {
            curve: crv.replace(/^P-(\d+)$/, 'secp$1r1'),
            x: integer(x),
            y: integer(y),
            exponent_size: Number(/\d+/.exec(crv)),
          },
        ]
      : [crv, {}];
  return {
    public_key: key.export({ type: 'spki', format: 'pem' }).toString(),
    public_key_type: type,
    public_key_data: data,
    public_key_fingerprints: fingerprints(key.export({ type: 'spki', format: 'der' })),
  };
}

function extensionsOf(body: Element): Extensions {
  const extensions = tagged(body, 3)?.children[0]?.children ?? [];
  return new Map(
    extensions.map(({ children }) => [
      oidOf(children[0]),
      { critical: children.length === 3 && children[1]?.bytes[0] !== 0, bytes: children.at(-1)!.bytes },
    ]),
  );
}

function contentOf(extensions: Extensions, oid: string): Element | undefined {
  const extension = extensions.get(oid);
  return extension && parseDer(extension.bytes);
}

function basicConstraints({ children }: Element): string[] {
  const [isCa, pathLength] = children.map(({ bytes }) => integerOf(bytes));
  return [isCa ? 'CA:TRUE' : 'CA:FALSE', ...(pathLength === undefined ? [] : [`pathlen:${pathLength}`])];
}

function usageInfo(extensions: Extensions): PlainRecord {
  const describe = (name: string, oid: string, read: (content: Element) => Plain): PlainRecord => {
    const content = contentOf(extensions, oid);
    return { [name]: content ? read(content) : null, [`${name}_critical`]: extensions.get(oid)?.critical ?? false };
  };
  return {
    ...describe('key_usage', OIDS.keyUsage, ({ bytes }) =>
      KEY_USAGES.filter((_, bit) => (bytes[1 + (bit >> 3)] ?? 0) & (0x80 >> (bit % 8))).sort(),
    ),
    ...describe('extended_key_usage', OIDS.extendedKeyUsage, ({ children }) => children.map(nameOf).sort()),
    ...describe('basic_constraints', OIDS.basicConstraints, basicConstraints),
    ...describe('ocsp_must_staple', OIDS.tlsFeature, ({ children }) =>
      children.some(({ bytes }) => integerOf(bytes) === STATUS_REQUEST),
    ),
    ...describe('subject_alt_name', OIDS.subjectAltName, ({ children }) => children.map(generalName)),
  };
}

function identifierInfo(extensions: Extensions): PlainRecord {
  const identifier = (element?: Element): Plain => (element ? withColons(element.bytes.toString('hex')) : null);
  const authority = contentOf(extensions, OIDS.authorityKeyIdentifier);
  const authoritySerial = tagged(authority, 2);
  return {
    subject_key_identifier: identifier(contentOf(extensions, OIDS.subjectKeyIdentifier)),
    authority_key_identifier: identifier(tagged(authority, 0)),
    authority_cert_issuer: tagged(authority, 1)?.children.map(generalName) ?? null,
    authority_cert_serial_number: authoritySerial ? integerOf(authoritySerial.bytes) : null,
  };
}

function accessUri(extensions: Extensions, method: string): string | null {
  const access = contentOf(extensions, OIDS.authorityInfoAccess)?.children.find(
    ({ children }) => oidOf(children[0]) === method,
  );
  return access?.children[1]?.bytes.toString() ?? null;
}

export const certificateInfo = defineFilter(
  { name_encoding: 'ignore' },
  (input, { name_encoding }) => {
    expectChoice(name_encoding, ['ignore'], 'name_encoding');
    const certificate = readCertificate(expectText(input));
    const body = parseDer(certificate.raw).children[0]!;
    const [, signature, issuer, , subject] = body.children.filter((field) => !field.isTagged);
    const extensions = extensionsOf(body);
    return toDict({
      signature_algorithm: nameOf(signature?.children[0]),
      subject: new Map(attributesOf(subject)),
      subject_ordered: attributesOf(subject),
      issuer: new Map(attributesOf(issuer)),
      issuer_ordered: attributesOf(issuer),
      version: (tagged(body, 0)?.children[0]?.bytes[0] ?? 0) + 1,
      ...usageInfo(extensions),
      not_before: compactTime(certificate.validFrom),
      not_after: compactTime(certificate.validTo),
      expired: new Date(certificate.validTo) < new Date(),
      ...keyInfo(certificate.publicKey),
      fingerprints: fingerprints(certificate.raw),
      ...identifierInfo(extensions),
      serial_number: BigInt(`0x${certificate.serialNumber.replace('-', '')}`),
      extensions_by_oid: Object.fromEntries(
        Array.from(extensions, ([oid, { critical, bytes }]) => [oid, { critical, value: bytes.toString('base64') }]),
      ),
      ocsp_uri: accessUri(extensions, OIDS.ocsp),
      issuer_uri: accessUri(extensions, OIDS.caIssuers),
    });
  },
  { volatile: true },
);
