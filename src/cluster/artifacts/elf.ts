import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';

const machines: Readonly<Record<number, string>> = {
  3: '386',
  21: 'ppc64le',
  22: 's390x',
  40: 'arm',
  62: 'amd64',
  183: 'arm64',
  243: 'riscv64',
};

/** The processor that a Linux program was built for, or undefined for any other file. */
export async function elfArchitecture(path: string): Promise<string | undefined> {
  const header = await buffer(createReadStream(path, { end: 19 }));
  if (header.length < 20 || header.toString('latin1', 0, 4) !== '\x7fELF') return undefined;
  const isBigEndian = header[5] === 2;
  const machine = isBigEndian ? header.readUInt16BE(18) : header.readUInt16LE(18);
  return machines[machine] ?? `ELF machine ${machine}`;
}
