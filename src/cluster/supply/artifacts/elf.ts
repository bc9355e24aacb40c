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

export const ELF_HEADER_BYTES = 20;

/** The processor that a Linux program was built for, or undefined for any other file. */
export async function elfArchitecture(path: string): Promise<string | undefined> {
  return headerArchitecture(await buffer(createReadStream(path, { end: ELF_HEADER_BYTES - 1 })));
}

export function headerArchitecture(header: Buffer): string | undefined {
  if (header.length < ELF_HEADER_BYTES || header.toString('latin1', 0, 4) !== '\x7fELF') return undefined;
  const isBigEndian = header[5] === 2;
  const machine = isBigEndian ? header.readUInt16BE(18) : header.readUInt16LE(18);
  return machines[machine] ?? `ELF machine ${machine}`;
}
