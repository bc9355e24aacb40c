import { addressBits, IpAddress, IpNetwork, parseIpNetwork, type IpVersion } from '../../../../values/ip.js';
import { parsePythonInt } from '../../../../values/numbers.js';
import { pyRepr, pyStr } from '../../../../values/text.js';
import type { Value } from '../../../../values/value.js';
import { invalid } from '../arguments.js';

/** An input of the address filters. */
export interface Subject {
  readonly network: IpNetwork;
  /** Whether it was written without a prefix. */
  readonly isBare: boolean;
  /** What the filters that only select give back. */
  readonly text: string;
}

/** Reads an address or a network, in text or as a number. */
export function parseSubject(value: Value, version?: IpVersion): Subject | undefined {
  if (typeof value !== 'string' && (typeof value !== 'bigint' || value === 0n)) return undefined;
  const text = String(value);
  const isBare = !text.includes('/');
  const [, number, prefix] = /^(\d+)(\/\d+)?$/.exec(text) ?? [];
  if (number === undefined) {
    const network = parseIpNetwork(text);
    return network && { network, isBare, text };
  }
  const origin = new IpAddress(version ?? (BigInt(number) < 2n ** 32n ? 4 : 6), 0n);
  const address = origin.plus(BigInt(number));
  const network = address && parseIpNetwork(address.toString() + (prefix ?? ''));
  return network && { network, isBare, text: showNetwork(network) };
}

export function expectNetwork(value: Value): IpNetwork {
  return parseSubject(value)?.network ?? invalid(`${pyRepr(value)} is not an IP address or network`);
}

/** The filters take numbers in text too. */
export function wholeNumber(value: Value): bigint {
  return parsePythonInt(pyStr(value)) ?? invalid(`${pyRepr(value)} is not a whole number`);
}

/** As netaddr writes it: also the old IPv4-compatible addresses end in dotted form. */
export function showAddress(address: IpAddress): string {
  const isCompatible = address.version === 6 && address.value > 0xffffn && address.value < 2n ** 32n;
  return isCompatible ? `::${new IpAddress(4, address.value).toString()}` : address.toString();
}

export function showNetwork({ address, prefix }: IpNetwork): string {
  return `${showAddress(address)}/${prefix}`;
}

export function isNetworkAddress(network: IpNetwork): boolean {
  return network.size > 1n && network.address.value === network.first.value;
}

/** The first and last addresses that a host may have. */
export function usableRange(network: IpNetwork): [IpAddress, IpAddress] {
  return network.size > 2n ? [network.at(1n)!, network.at(-2n)!] : [network.first, network.last];
}

export function usableNeighbour(network: IpNetwork, offset: bigint): string | null {
  const [first, last] = usableRange(network);
  const address = network.size > 1n ? network.address.plus(offset) : undefined;
  return address && address.value >= first.value && address.value <= last.value ? showAddress(address) : null;
}

export function withPrefix(address: IpAddress, prefix: number | bigint): IpNetwork | undefined {
  return prefix >= 0 && prefix <= addressBits(address.version) ? new IpNetwork(address, Number(prefix)) : undefined;
}

export function hexDigits(address: IpAddress): string {
  return address.value.toString(16).padStart(addressBits(address.version) / 4, '0');
}
