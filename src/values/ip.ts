import { isIPv4, isIPv6 } from 'node:net';

export type IpVersion = 4 | 6;

export function addressBits(version: IpVersion): number {
  return version === 4 ? 32 : 128;
}

export class IpAddress {
  constructor(
    readonly version: IpVersion,
    readonly value: bigint,
  ) {}

  /** The address so many places further, or undefined past either end of the address space. */
  plus(offset: bigint): IpAddress | undefined {
    const value = this.value + offset;
    return value >> BigInt(addressBits(this.version)) === 0n ? new IpAddress(this.version, value) : undefined;
  }

  /** The four bytes of an IPv4 address, or the eight 16-bit words of an IPv6 address. */
  words(): number[] {
    const [count, bits] = this.version === 4 ? [4, 8] : [8, 16];
    return Array.from({ length: count }, (_, index) =>
      Number(BigInt.asUintN(bits, this.value >> BigInt(bits * (count - 1 - index)))),
    );
  }

  /** The canonical form (RFC 5952). */
  toString(): string {
    if (this.version === 4) return this.words().join('.');
    if (this.value >> 32n === 0xffffn) return `::ffff:${new IpAddress(4, BigInt.asUintN(32, this.value)).toString()}`;
    const full = this.words().map((word) => word.toString(16));
    return new URL(`http://[${full.join(':')}]`).hostname.slice(1, -1);
  }
}

/** An address with a prefix length. The address may have host bits set, as in `10.0.0.5/24`. */
export class IpNetwork {
  constructor(
    readonly address: IpAddress,
    readonly prefix: number,
  ) {}

  get version(): IpVersion {
    return this.address.version;
  }

  get size(): bigint {
    return 1n << BigInt(addressBits(this.version) - this.prefix);
  }

  get first(): IpAddress {
    return new IpAddress(this.version, this.address.value & -this.size);
  }

  get last(): IpAddress {
    return new IpAddress(this.version, this.address.value | (this.size - 1n));
  }

  get netmask(): IpAddress {
    return new IpAddress(this.version, BigInt.asUintN(addressBits(this.version), -this.size));
  }

  get hostmask(): IpAddress {
    return new IpAddress(this.version, this.size - 1n);
  }

  /** The address at an index, counted from the end if negative. */
  at(index: bigint): IpAddress | undefined {
    if (index >= this.size || index < -this.size) return undefined;
    return index < 0n ? this.last.plus(index + 1n) : this.first.plus(index);
  }

  contains(other: IpAddress | IpNetwork): boolean {
    const [first, last] = other instanceof IpNetwork ? [other.first, other.last] : [other, other];
    return other.version === this.version && first.value >= this.first.value && last.value <= this.last.value;
  }

  overlaps(other: IpNetwork): boolean {
    return this.contains(other) || other.contains(this);
  }

  /** The same range without host bits. */
  canonical(): IpNetwork {
    return new IpNetwork(this.first, this.prefix);
  }

  toString(): string {
    return `${this.address.toString()}/${this.prefix}`;
  }
}

/** Strict: no short forms, leading zeros or zone. */
export function parseIpAddress(text: string): IpAddress | undefined {
  if (isIPv4(text)) return new IpAddress(4, joinWords(text.split('.').map(Number), 8n));
  if (!isIPv6(text) || text.includes('%')) return undefined;
  const [head = [], tail = []] = new URL(`http://[${text}]`).hostname
    .slice(1, -1)
    .split('::')
    .map((half) => (half ? half.split(':').map((word) => parseInt(word, 16)) : []));
  const gap = Array.from({ length: 8 - head.length - tail.length }, () => 0);
  return new IpAddress(6, joinWords([...head, ...gap, ...tail], 16n));
}

/** `ADDRESS/LENGTH`, `ADDRESS/NETMASK`, `ADDRESS/HOSTMASK`, or a bare address as a network of one. */
export function parseIpNetwork(text: string): IpNetwork | undefined {
  const [addressText = '', suffix, extra] = text.split('/');
  const address = parseIpAddress(addressText);
  if (!address || extra !== undefined) return undefined;
  const bits = addressBits(address.version);
  if (suffix === undefined) return new IpNetwork(address, bits);
  const prefix = /^\d+$/.test(suffix) ? Number(suffix) : maskLength(suffix, address.version);
  return prefix !== undefined && prefix <= bits ? new IpNetwork(address, prefix) : undefined;
}

function maskLength(text: string, version: IpVersion): number | undefined {
  const mask = parseIpAddress(text);
  if (mask?.version !== version) return undefined;
  const digits = mask.value.toString(2).padStart(addressBits(version), '0');
  return (/^(1*)0*$/.exec(digits) ?? /^(0*)1*$/.exec(digits))?.[1]?.length;
}

function joinWords(words: readonly number[], bits: bigint): bigint {
  return words.reduce((value, word) => (value << bits) | BigInt(word), 0n);
}
