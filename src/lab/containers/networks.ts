import { randomInt } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { messageOf } from '../../core/errors.js';
import type { Engine } from '../engine.js';
import { LabError } from '../errors.js';

export interface HostAddresses {
  readonly address: string;
  readonly address6?: string | undefined;
}

export interface LabNetwork {
  /** The engine's name for it. */
  readonly id: string;
  /** The first three bytes of its /24. */
  readonly prefix: string;
  readonly prefix6?: string | undefined;
}

/** Clear of Docker's own pools and of kubespray's pod and service ranges. */
const pools = ['10.77', '10.213', '172.30', '192.168'];

export function addressesOn({ prefix, prefix6 }: LabNetwork, hostIndex: number): HostAddresses {
  const number = 11 + hostIndex;
  return { address: `${prefix}.${number}`, address6: prefix6 && `${prefix6}::${number}` };
}

export function gatewayOf({ prefix }: LabNetwork): string {
  return `${prefix}.1`;
}

/** An ordinary bridge, since an internal one drops pod traffic, in a range that this machine does not use. */
export async function createNetwork(
  engine: Engine,
  id: string,
  ipv6: boolean,
  labels: Record<string, string>,
): Promise<LabNetwork> {
  for (const prefix of freePrefixes(usedRanges())) {
    // The "::" that follows takes in a last group of zero, as programs print it.
    const prefix6 = `fd77:${prefix.replace(/\.0$/, '').replaceAll('.', ':')}`;
    const network = { id, prefix, prefix6: ipv6 ? prefix6 : undefined };
    const Config = [{ Subnet: `${prefix}.0/24`, Gateway: gatewayOf(network) }];
    if (ipv6) Config.push({ Subnet: `${network.prefix6}::/64`, Gateway: `${network.prefix6}::1` });
    try {
      await engine.createNetwork({ Name: id, Labels: labels, EnableIPv6: ipv6, IPAM: { Driver: 'default', Config } });
      return network;
    } catch (error) {
      // Another lab may have taken the range a moment ago.
      if (!/overlap/i.test(messageOf(error))) throw error;
    }
  }
  throw new LabError(`no /24 is free in ${pools.join(', ')}`, 'remove unused networks with `docker network prune`');
}

export interface AddressRange {
  readonly base: number;
  readonly mask: number;
}

export function* freePrefixes(used: readonly AddressRange[]): Generator<string> {
  const start = randomInt(256);
  for (const pool of pools) {
    for (let step = 0; step < 256; step++) {
      const prefix = `${pool}.${(start + step) % 256}`;
      const candidate = addressNumber(`${prefix}.0`);
      if (used.every(({ base, mask }) => ((base ^ candidate) & mask & 0xffffff00) !== 0)) yield prefix;
    }
  }
}

export function addressNumber(address: string): number {
  return Buffer.from(address.split('.').map(Number)).readUInt32BE();
}

function usedRanges(): AddressRange[] {
  const attached = Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(({ family }) => family === 'IPv4')
    .map(({ address, netmask }) => ({ base: addressNumber(address), mask: addressNumber(netmask) }));
  return existsSync('/proc/net/route')
    ? [...attached, ...parseRoutes(readFileSync('/proc/net/route', 'utf8'))]
    : attached;
}

/** Leaves out default routes, including the pair of /1 routes that a VPN uses as one. */
export function parseRoutes(table: string): AddressRange[] {
  const fromHex = (hex: string): number => Buffer.from(hex, 'hex').readUInt32LE();
  const rows = table.trim().split('\n').slice(1);
  return rows
    .map((row) => row.split(/\s+/))
    .map((columns) => ({ base: fromHex(columns[1]!), mask: fromHex(columns[7]!) }))
    .filter(({ mask }) => mask > 0x80000000);
}
