import { createHash, createPrivateKey, createPublicKey, sign } from 'node:crypto';
import { X509Certificate, type KeyObject } from 'node:crypto';
import { isIP } from 'node:net';
import type { asn1 as Asn1 } from 'node-forge';
import { children, encoders, serialNumber, time, type Forge } from '../../core/der.js';
import { generateKey, type KeyType } from './keys.js';

/** A certificate with its private key, both as PEM. */
export interface KeyPair {
  readonly certificate: string;
  readonly key: string;
}

export interface Subject {
  readonly commonName: string;
  readonly organization?: string;
}

export interface LeafProfile extends Subject {
  /** DNS names and IP addresses. */
  readonly names: readonly string[];
  readonly usage: 'server' | 'client' | 'both';
  readonly days: number;
  readonly keyType: KeyType;
  /** Kubernetes takes the subject for a user's name and group. */
  readonly isIdentity?: boolean;
}

export const DAY_MS = 86_400_000;
// A host whose clock is behind the controller's would otherwise refuse a new certificate.
export const BACKDATE_MS = 3_600_000;
const COMMON_NAME_LIMIT = 64;
const OID = {
  commonName: '2.5.4.3',
  organization: '2.5.4.10',
  sha256WithRsa: '1.2.840.113549.1.1.11',
  ecdsaWithSha256: '1.2.840.10045.4.3.2',
};

type Extension = Record<string, unknown>;

export function keyPem(key: KeyObject): string {
  return key.export({ type: key.asymmetricKeyType === 'rsa' ? 'pkcs1' : 'sec1', format: 'pem' }).toString();
}

export async function createAuthority(commonName: string, days: number, keyType: KeyType): Promise<KeyPair> {
  return build({ commonName }, await generateKey(keyType), days, undefined, [
    { name: 'basicConstraints', cA: true, critical: true },
    { name: 'keyUsage', critical: true, digitalSignature: true, keyEncipherment: true, keyCertSign: true },
  ]);
}

export async function issueLeaf(profile: LeafProfile, authority: KeyPair): Promise<KeyPair> {
  const altNames = profile.names.map((name) => (isIP(name) ? { type: 7, ip: name } : { type: 2, value: name }));
  return build(profile, await generateKey(profile.keyType), profile.days, authority, [
    { name: 'basicConstraints', cA: false, critical: true },
    { name: 'keyUsage', critical: true, digitalSignature: true, keyEncipherment: profile.keyType !== 'ecdsa' },
    { name: 'extKeyUsage', serverAuth: profile.usage !== 'client', clientAuth: profile.usage !== 'server' },
    ...(altNames.length > 0 ? [{ name: 'subjectAltName', altNames }] : []),
  ]);
}

/** Long host names are cut where only a label is needed; Kubernetes reads a node's identity from the whole name. */
export function shortCommonName(name: string): string {
  return name.slice(0, COMMON_NAME_LIMIT);
}

// forge encodes, and node:crypto signs: forge's own signing is slow and knows no ECDSA.
async function build(
  subject: Subject,
  key: KeyObject,
  days: number,
  authority: KeyPair | undefined,
  extensions: readonly Extension[],
): Promise<KeyPair> {
  const forge = (await import('node-forge')).default;
  const { asn1 } = forge;
  const { sequence, primitive, oid, tagged, fromDer, toDer } = encoders(forge);
  const signingKey = authority ? createPrivateKey(authority.key) : key;
  const algorithm =
    signingKey.asymmetricKeyType === 'rsa'
      ? sequence(oid(OID.sha256WithRsa), primitive(asn1.Type.NULL, ''))
      : sequence(oid(OID.ecdsaWithSha256));
  const subjectName = distinguishedName(forge, subject);
  const publicKey = createPublicKey(key).export({ type: 'spki', format: 'der' });
  const keyIdentifier = primitive(asn1.Type.OCTETSTRING, createHash('sha1').update(publicKey).digest('binary'));
  const identifiers = authority
    ? authorityKeyIdentifier(forge, authority.certificate)
    : [{ name: 'subjectKeyIdentifier', value: keyIdentifier }];
  const toBeSigned = sequence(
    tagged(0, primitive(asn1.Type.INTEGER, '\x02')),
    primitive(asn1.Type.INTEGER, serialNumber()),
    algorithm,
    // The issuer is copied as it is encoded: a re-encoded name would break the chain.
    authority ? certificateFields(forge, authority.certificate)[5]! : subjectName,
    sequence(time(forge, new Date(Date.now() - BACKDATE_MS)), time(forge, new Date(Date.now() + days * DAY_MS))),
    subjectName,
    fromDer(publicKey),
    tagged(3, encodeExtensions(forge, [...extensions, ...identifiers])),
  );
  const signature = sign('sha256', toDer(toBeSigned), signingKey);
  const signed = sequence(toBeSigned, algorithm, primitive(asn1.Type.BITSTRING, `\0${signature.toString('binary')}`));
  return { certificate: new X509Certificate(toDer(signed)).toString(), key: keyPem(key) };
}

/** Version, serial, algorithm, issuer, validity, subject, public key and extensions, still encoded. */
function certificateFields(forge: Forge, pem: string): Asn1.Asn1[] {
  return children(children(encoders(forge).fromDer(new X509Certificate(pem).raw))[0]!);
}

// OpenSSL tells two CAs of one name apart by this, which a bundle holds while a CA is rotated.
function authorityKeyIdentifier(forge: Forge, authorityPem: string): Extension[] {
  const { asn1 } = forge;
  const { sequence, oid } = encoders(forge);
  const wrapper = certificateFields(forge, authorityPem).find((field, index) => index > 6 && Number(field.type) === 3);
  const subjectKeyOid = oid('2.5.29.14').value;
  const extension =
    wrapper && children(children(wrapper)[0]!).find((item) => children(item)[0]!.value === subjectKeyOid);
  if (!extension) return [];
  const identifier = asn1.fromDer(children(extension).at(-1)!.value as string).value;
  return [{ id: '2.5.29.35', value: sequence(asn1.create(asn1.Class.CONTEXT_SPECIFIC, 0, false, identifier)) }];
}

function distinguishedName(forge: Forge, { commonName, organization }: Subject): Asn1.Asn1 {
  const { asn1 } = forge;
  const { sequence, primitive, oid } = encoders(forge);
  // Go refuses a PrintableString, forge's default, that holds `_` or `@`.
  const attribute = (type: string, value: string): Asn1.Asn1 =>
    asn1.create(asn1.Class.UNIVERSAL, asn1.Type.SET, true, [
      sequence(oid(type), primitive(asn1.Type.UTF8, forge.util.encodeUtf8(value))),
    ]);
  return sequence(
    ...(organization ? [attribute(OID.organization, organization)] : []),
    attribute(OID.commonName, commonName),
  );
}

function encodeExtensions(forge: Forge, extensions: Extension[]): Asn1.Asn1 {
  const holder = forge.pki.createCertificate();
  holder.setExtensions(extensions);
  // Part of forge's API, but missing from its type declarations.
  const pki = forge.pki as unknown as { certificateExtensionToAsn1(extension: unknown): Asn1.Asn1 };
  return encoders(forge).sequence(...holder.extensions.map((extension) => pki.certificateExtensionToAsn1(extension)));
}
