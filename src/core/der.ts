// ASN.1 for certificates. forge is handed in, since it is slow to load and most runs need none.
import { randomBytes } from 'node:crypto';
import type { asn1 as Asn1 } from 'node-forge';

export type Forge = typeof import('node-forge');

/** Else forge takes a key or a signature that happens to look like ASN.1 apart. Its type declarations lack the option. */
const BITS_AS_THEY_ARE = { decodeBitStrings: false } as unknown as boolean;

export interface Encoders {
  sequence: (...items: Asn1.Asn1[]) => Asn1.Asn1;
  primitive: (type: Asn1.Type, bytes: string) => Asn1.Asn1;
  oid: (dotted: string) => Asn1.Asn1;
  tagged: (tag: number, item: Asn1.Asn1) => Asn1.Asn1;
  fromDer: (der: Buffer) => Asn1.Asn1;
  toDer: (item: Asn1.Asn1) => Buffer;
}

export function encoders({ asn1 }: Forge): Encoders {
  const primitive: Encoders['primitive'] = (type, bytes) => asn1.create(asn1.Class.UNIVERSAL, type, false, bytes);
  return {
    primitive,
    sequence: (...items) => asn1.create(asn1.Class.UNIVERSAL, asn1.Type.SEQUENCE, true, items),
    oid: (dotted) => primitive(asn1.Type.OID, asn1.oidToDer(dotted).getBytes()),
    tagged: (tag, item) => asn1.create(asn1.Class.CONTEXT_SPECIFIC, tag, true, [item]),
    fromDer: (der) => asn1.fromDer(der.toString('binary'), BITS_AS_THEY_ARE),
    toDer: (item) => Buffer.from(asn1.toDer(item).getBytes(), 'binary'),
  };
}

export function children(item: Asn1.Asn1): Asn1.Asn1[] {
  return item.value as Asn1.Asn1[];
}

export function time(forge: Forge, date: Date): Asn1.Asn1 {
  const { asn1 } = forge;
  const digits = `${date.toISOString().replace(/\D/g, '').slice(0, 14)}Z`;
  const { primitive } = encoders(forge);
  return date.getUTCFullYear() < 2050
    ? primitive(asn1.Type.UTCTIME, digits.slice(2))
    : primitive(asn1.Type.GENERALIZEDTIME, digits);
}

/** Positive and without a leading zero byte, as Go demands. */
export function serialNumber(): string {
  const bytes = randomBytes(16);
  bytes[0] = (bytes[0]! & 0x3f) | 0x40;
  return bytes.toString('binary');
}
