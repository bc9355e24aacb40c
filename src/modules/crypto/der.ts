import forge, { type asn1 as Asn1 } from 'node-forge';
import { children, encoders, time } from '../../core/der.js';

export type Item = Asn1.Asn1;

export { children };
export const { sequence, primitive, oid, tagged, fromDer, toDer } = encoders(forge);
export const { Type } = forge.asn1;

const { asn1 } = forge;

export const bytesOf = (item: Item): Buffer => Buffer.from(item.value as string, 'binary');
export const hexOf = (item: Item): string => toDer(item).toString('hex');
export const oidOf = (item: Item): string => asn1.derToOid(forge.util.createBuffer(item.value as string));
export const octets = (bytes: Buffer): Item => primitive(Type.OCTETSTRING, bytes.toString('binary'));
export const integer = (value: number): Item => primitive(Type.INTEGER, asn1.integerToDer(value).getBytes());
export const set = (...items: Item[]): Item => asn1.create(asn1.Class.UNIVERSAL, Type.SET, true, items);
export const timeItem = (date: Date): Item => time(forge, date);
export const TRUE = primitive(Type.BOOLEAN, '\xff');

/** A value under a tag that takes the place of its own type's. */
export function implicit(tag: number, value: Buffer | Item[]): Item {
  const isList = Array.isArray(value);
  return asn1.create(asn1.Class.CONTEXT_SPECIFIC, tag, isList, isList ? value : value.toString('binary'));
}

export function withTag(items: readonly Item[], tag: number): Item | undefined {
  return items.find(({ tagClass, type }) => tagClass === asn1.Class.CONTEXT_SPECIFIC && Number(type) === tag);
}

export function toPem(label: string, item: Item): string {
  return `-----BEGIN ${label}-----\n${toDer(item)
    .toString('base64')
    .replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`;
}

/** The first block with this label. Throws if there is none, or if it is damaged. */
export function fromPem(label: string, text: string): Item {
  const body = new RegExp(`-----BEGIN (?:NEW )?${label}-----([^-]+)-----END`).exec(text)?.[1];
  if (body === undefined) throw new Error(`it has no ${label}`);
  return fromDer(Buffer.from(body, 'base64'));
}
