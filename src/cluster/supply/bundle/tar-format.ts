// Plain tar files. The controller's `tar` can neither stream one into another nor tell where a member lies.
import { createReadStream } from 'node:fs';
import { open, stat } from 'node:fs/promises';

/** Bytes of a known length that can be read more than once. */
export interface Content {
  readonly size: number;
  read(): AsyncIterable<Buffer> | Iterable<Buffer>;
}

export interface TarMember {
  readonly name: string;
  readonly type: 'file' | 'folder' | 'other';
  /** Where its content begins in the tar file. */
  readonly start: number;
  readonly size: number;
}

/** A header has eleven octal digits for the size. */
export const MAX_MEMBER_BYTES = 8 ** 11 - 1;

const BLOCK = 512;
const FIELD = { name: 0, mode: 100, owner: 108, group: 116, size: 124, time: 136, sum: 148, type: 156, magic: 257 };

const padded = (size: number): number => Math.ceil(size / BLOCK) * BLOCK;
const octal = (value: number, digits: number): string => value.toString(8).padStart(digits, '0');

export function bytesContent(bytes: Buffer): Content {
  return { size: bytes.length, read: () => [bytes] };
}

export function jsonContent(value: object): Content {
  return bytesContent(Buffer.from(`${JSON.stringify(value, null, 2)}\n`));
}

export async function fileContent(path: string): Promise<Content> {
  return { size: (await stat(path)).size, read: () => createReadStream(path, { highWaterMark: 1 << 20 }) };
}

export function memberContent(path: string, { start, size }: TarMember): Content {
  const range = { start, end: start + size - 1, highWaterMark: 1 << 20 };
  return { size, read: () => (size > 0 ? createReadStream(path, range) : []) };
}

/** The sum of a header counts its own field as spaces. */
function headerSum(header: Buffer): number {
  return Buffer.from(header)
    .fill(' ', FIELD.sum, FIELD.type)
    .reduce((sum, byte) => sum + byte, 0);
}

function headerOf(name: string, size: number): Buffer {
  const header = Buffer.alloc(BLOCK);
  const [mode, owner, time] = [octal(0o644, 7), octal(0, 7), octal(0, 11)];
  const fields = { name, mode, owner, group: owner, size: octal(size, 11), time, type: '0', magic: 'ustar\u000000' };
  for (const [field, text] of Object.entries(fields)) header.write(text, FIELD[field as keyof typeof FIELD]);
  header.write(octal(headerSum(header), 7), FIELD.sum);
  return header;
}

/** The same members always give the same bytes. A name has 100 characters at most. */
export function tarContent(members: ReadonlyMap<string, Content>): Content {
  return {
    size: [...members.values()].reduce((total, { size }) => total + BLOCK + padded(size), 2 * BLOCK),
    async *read() {
      for (const [name, content] of members) {
        yield headerOf(name, content.size);
        yield* content.read();
        yield Buffer.alloc(padded(content.size) - content.size);
      }
      yield Buffer.alloc(2 * BLOCK);
    },
  };
}

/** The members up to the end of the file, or to the first header that is damaged. */
export async function* tarMembers(path: string): AsyncGenerator<TarMember> {
  const file = await open(path);
  try {
    for (let start = BLOCK; ;) {
      const { buffer: header } = await file.read(Buffer.alloc(BLOCK), 0, BLOCK, start - BLOCK);
      const text = (from: number, to: number): string => header.toString('utf8', from, to).split('\0')[0]!;
      const size = Number.parseInt(text(FIELD.size, FIELD.time), 8);
      if (Number.parseInt(text(FIELD.sum, FIELD.type), 8) !== headerSum(header) || !(size >= 0)) return;
      const flag = text(FIELD.type, FIELD.type + 1);
      const type = flag === '0' ? 'file' : flag === '5' ? 'folder' : 'other';
      yield { name: text(FIELD.name, FIELD.mode), type, start, size };
      start += padded(size) + BLOCK;
    }
  } finally {
    await file.close();
  }
}
