import { createHash } from 'node:crypto';
import { ModuleFailure } from '../../../engine/module.js';

export interface PublicKey {
  /** In upper-case hexadecimal. */
  readonly fingerprint: string;
  readonly isSubkey: boolean;
}

const PRIMARY_KEY = 6;
const SUBKEY = 14;
const ARMOR = /-----BEGIN PGP PUBLIC KEY BLOCK-----(.*?)-----END PGP PUBLIC KEY BLOCK-----/gs;

export function isArmored(data: Buffer): boolean {
  return data.includes('-----BEGIN PGP PUBLIC KEY BLOCK-----');
}

/** The packets of a keyring, whether it is binary or text. */
export function dearmor(data: Buffer): Buffer {
  if (!isArmored(data)) return data;
  const blocks = Array.from(data.toString().matchAll(ARMOR), ([, block = '']) => {
    const lines = block.split('\n').map((line) => line.trim());
    return Buffer.from(lines.filter((line) => !line.includes(':') && !/^=\S{4}$/.test(line)).join(''), 'base64');
  });
  return Buffer.concat(blocks);
}

/** A packet's tag, and the extent of its body (RFC 4880, section 4.2). */
function readHeader(packets: Buffer, offset: number): { tag: number; start: number; length: number } {
  const first = packets.readUInt8(offset);
  if (first < 0x80) throw new RangeError('not a packet');
  if (first < 0xc0) {
    const size = 2 ** (first & 3);
    return { tag: (first >> 2) & 15, start: offset + 1 + size, length: packets.readUIntBE(offset + 1, size) };
  }
  const [tag, length] = [first & 0x3f, packets.readUInt8(offset + 1)];
  if (length < 192) return { tag, start: offset + 2, length };
  if (length < 224)
    return { tag, start: offset + 3, length: (length - 192) * 256 + packets.readUInt8(offset + 2) + 192 };
  return { tag, start: offset + 6, length: packets.readUInt32BE(offset + 2) };
}

function keyIn(tag: number, body: Buffer): PublicKey | undefined {
  if ((tag !== PRIMARY_KEY && tag !== SUBKEY) || body[0] !== 4) return undefined;
  const hash = createHash('sha1').update(Buffer.of(0x99, body.length >> 8, body.length & 0xff));
  return { fingerprint: hash.update(body).digest('hex').toUpperCase(), isSubkey: tag === SUBKEY };
}

function* keysIn(packets: Buffer): Generator<PublicKey> {
  for (let offset = 0; offset < packets.length;) {
    const { tag, start, length } = readHeader(packets, offset);
    offset = start + length;
    if (offset > packets.length) throw new RangeError('cut short');
    const key = keyIn(tag, packets.subarray(start, offset));
    if (key) yield key;
  }
}

/** The version 4 keys of a keyring; fails the task if it has none, or is damaged. */
export function publicKeys(data: Buffer, origin: string): [PublicKey, ...PublicKey[]] {
  try {
    const [first, ...others] = keysIn(dearmor(data));
    if (first) return [first, ...others];
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw new ModuleFailure(`Not a public key: ${origin}`);
}

/** An ID or a fingerprint as people paste it, with `0x` or blanks. */
export function normalKeyId(id: string): string {
  return id.replace(/^0x|\s/gi, '').toUpperCase();
}
