import { createRequire } from 'node:module';
import type * as Forge from 'node-forge';

/** One element of a DER structure. */
export interface Element {
  readonly tag: number;
  /** Whether the tag is one of the structure's own, such as `[0]`. */
  readonly isTagged: boolean;
  readonly children: readonly Element[];
  readonly bytes: Buffer;
}

const CONTEXT_SPECIFIC = 0x80;
const BMP_STRING = 30;

function asn1(): typeof Forge.asn1 {
  return (createRequire(import.meta.url)('node-forge') as typeof Forge).asn1;
}

export function parseDer(bytes: Buffer): Element {
  const fromDer = asn1().fromDer as unknown as (bytes: string, options: object) => Forge.asn1.Asn1;
  return toElement(fromDer(bytes.toString('latin1'), { decodeBitStrings: false }));
}

function toElement({ type, tagClass, value }: Forge.asn1.Asn1): Element {
  const [children, bytes] =
    typeof value === 'string'
      ? [[], Buffer.from(value, Number(type) === BMP_STRING ? 'utf8' : 'latin1')]
      : [value, Buffer.alloc(0)];
  return { tag: type, isTagged: Number(tagClass) === CONTEXT_SPECIFIC, children: children.map(toElement), bytes };
}

export function tagged(parent: Element | undefined, tag: number): Element | undefined {
  return parent?.children.find((child) => child.isTagged && child.tag === tag);
}

export function oidOf(element: Element | undefined): string {
  return asn1().derToOid(element?.bytes.toString('latin1') ?? '');
}

export function integerOf(bytes: Buffer): bigint {
  return BigInt(`0x0${bytes.toString('hex')}`);
}
