import { createHash } from 'node:crypto';
import { ModuleFailure } from '../../engine/module.js';
import {
  bytesOf,
  children,
  fromDer,
  hexOf,
  implicit,
  integer,
  octets,
  oid,
  oidOf,
  primitive,
  sequence,
  toDer,
  TRUE,
  Type,
  type Item,
} from './der.js';
import { generalName, oidNamed } from './names.js';

export interface Extension {
  readonly id: string;
  readonly isCritical: boolean;
  /** Encoded. */
  readonly value: Buffer;
}

export const EXTENSIONS = {
  subjectKey: '2.5.29.14',
  keyUsage: '2.5.29.15',
  alternativeNames: '2.5.29.17',
  basicConstraints: '2.5.29.19',
  nameConstraints: '2.5.29.30',
  authorityKey: '2.5.29.35',
  extendedKeyUsage: '2.5.29.37',
  mustStaple: '1.3.6.1.5.5.7.1.24',
};

/** In the order of their bits. */
const KEY_USAGES = [
  ['digitalSignature', 'Digital Signature'],
  ['nonRepudiation', 'Non Repudiation'],
  ['keyEncipherment', 'Key Encipherment'],
  ['dataEncipherment', 'Data Encipherment'],
  ['keyAgreement', 'Key Agreement'],
  ['keyCertSign', 'Certificate Sign'],
  ['cRLSign', 'CRL Sign'],
  ['encipherOnly', 'Encipher Only'],
  ['decipherOnly', 'Decipher Only'],
];

const PURPOSES = {
  '1.3.6.1.5.5.7.3.1': ['serverAuth', 'TLS Web Server Authentication'],
  '1.3.6.1.5.5.7.3.2': ['clientAuth', 'TLS Web Client Authentication'],
  '1.3.6.1.5.5.7.3.3': ['codeSigning', 'Code Signing'],
  '1.3.6.1.5.5.7.3.4': ['emailProtection', 'E-mail Protection'],
  '1.3.6.1.5.5.7.3.8': ['timeStamping', 'Time Stamping'],
  '1.3.6.1.5.5.7.3.9': ['OCSPSigning', 'OCSP Signing'],
  '1.3.6.1.5.5.7.3.17': ['ipsecIKE', 'ipsec Internet Key Exchange'],
  '2.5.29.37.0': ['anyExtendedKeyUsage', 'Any Extended Key Usage'],
};

export const extension = (id: string, value: Item, isCritical = false): Extension => ({
  id,
  isCritical,
  value: toDer(value),
});

export function keyUsage(names: readonly string[]): Item {
  const bits = names.map((name) => {
    const bit = KEY_USAGES.findIndex((spellings) => spellings.includes(name));
    if (bit < 0)
      throw new ModuleFailure(`Unknown key usage "${name}": use ${KEY_USAGES.map(([first]) => first).join(', ')}`);
    return bit;
  });
  const [last, mask] = [Math.max(...bits), bits.reduce((all, bit) => all | (0x8000 >> bit), 0)];
  return primitive(Type.BITSTRING, String.fromCharCode(7 - (last % 8), mask >> 8, ...(last > 7 ? [mask & 0xff] : [])));
}

export function extendedKeyUsage(names: readonly string[]): Item {
  return sequence(...names.map((name) => oid(oidNamed('extended key usage', PURPOSES, name))));
}

export function basicConstraints(written: readonly string[]): Item {
  const odd = written.find((each) => !/^(CA:(TRUE|FALSE)|pathlen:\d{1,9})$/i.test(each.trim()));
  if (odd !== undefined)
    throw new ModuleFailure(`Unknown basic constraint "${odd}": use CA:TRUE, CA:FALSE or pathlen:NUMBER`);
  const [isAuthority, length] = [/CA:TRUE/i.test(written.join()), /pathlen:(\d+)/i.exec(written.join())?.[1]];
  if (length && !isAuthority) throw new ModuleFailure('The basic constraint pathlen needs CA:TRUE');
  return sequence(...(isAuthority ? [TRUE] : []), ...(length ? [integer(Number(length))] : []));
}

export function nameConstraints(permitted: readonly string[], excluded: readonly string[]): Item {
  const subtrees = (names: readonly string[], tag: number): Item[] =>
    names.length > 0
      ? [
          implicit(
            tag,
            names.map((name) => sequence(generalName(name))),
          ),
        ]
      : [];
  return sequence(...[permitted, excluded].flatMap(subtrees));
}

/** The SHA-1 of the key's bits, as in RFC 5280. */
export function keyIdentifier(publicKey: Item): Buffer {
  return createHash('sha1')
    .update(bytesOf(children(publicKey)[1]!).subarray(1))
    .digest();
}

export function encodeExtensions(extensions: readonly Extension[]): Item {
  return sequence(
    ...extensions.map(({ id, isCritical, value }) => sequence(oid(id), ...(isCritical ? [TRUE] : []), octets(value))),
  );
}

export function decodeExtensions(list: Item | undefined): Extension[] {
  return (list ? children(list) : []).map(children).map((fields) => ({
    id: oidOf(fields[0]!),
    isCritical: fields.length === 3 && fields[1]!.value !== '\0',
    value: bytesOf(fields.at(-1)!),
  }));
}

/** Equal for two lists that differ only in their order, or in that of their names and purposes. */
export function meaningOf(extensions: readonly Extension[]): string {
  const isUnordered = (id: string): boolean => id === EXTENSIONS.alternativeNames || id === EXTENSIONS.extendedKeyUsage;
  const texts = extensions.map(({ id, isCritical, value }) => {
    const content = isUnordered(id)
      ? [...new Set(children(fromDer(value)).map(hexOf))].sort().join()
      : value.toString('hex');
    return `${id} ${isCritical} ${content}`;
  });
  return texts.sort().join('\n');
}
