// Reads the B+ trees of a bbolt database, which is what an etcd snapshot is.
import { readSync } from 'node:fs';

const PAGE_HEADER = 16;
const ELEMENT = 16;
const BUCKET_HEADER = 16;
const BRANCH_FLAG = 1;
const META = { pageSize: 24, root: 32, transaction: 64, end: 72 };
/** Far more than any database has; a deeper tree has a loop. */
const MAX_DEPTH = 32;

type Entry = readonly [key: Buffer, value: Buffer];

export class BoltFile {
  private readonly pageSize: number;
  private readonly root: number;

  constructor(private readonly descriptor: number) {
    const first = this.read(0, META.end);
    this.pageSize = first.readUInt32LE(META.pageSize);
    const second = this.read(this.pageSize, META.end);
    const isSecondNewer = second.readBigUInt64LE(META.transaction) > first.readBigUInt64LE(META.transaction);
    this.root = Number((isSecondNewer ? second : first).readBigUInt64LE(META.root));
  }

  /** A top-level bucket's entries, in the order of their keys. */
  *entries(bucket: string): Generator<Entry> {
    for (const [key, value] of this.walk(this.page(this.root))) {
      if (key.toString() !== bucket) continue;
      const root = Number(value.readBigUInt64LE());
      // A small bucket has no page of its own.
      yield* this.walk(root === 0 ? value.subarray(BUCKET_HEADER) : this.page(root));
    }
  }

  private *walk(page: Buffer, depth: number = 0): Generator<Entry> {
    if (depth > MAX_DEPTH) throw new RangeError('its pages form a loop');
    for (let index = 0; index < page.readUInt16LE(10); index++) {
      const at = PAGE_HEADER + index * ELEMENT;
      if (page.readUInt16LE(8) & BRANCH_FLAG) {
        yield* this.walk(this.page(Number(page.readBigUInt64LE(at + 8))), depth + 1);
      } else {
        const start = at + page.readUInt32LE(at + 4);
        const middle = start + page.readUInt32LE(at + 8);
        yield [page.subarray(start, middle), page.subarray(middle, middle + page.readUInt32LE(at + 12))];
      }
    }
  }

  private page(id: number): Buffer {
    const page = this.read(id * this.pageSize, this.pageSize);
    const overflow = page.readUInt32LE(12);
    return overflow === 0 ? page : this.read(id * this.pageSize, (overflow + 1) * this.pageSize);
  }

  private read(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(this.descriptor, bytes, 0, length, position));
  }
}
