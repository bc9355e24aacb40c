import { isIP } from 'node:net';
import { ModuleFailure } from '../../engine/module.js';
import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { words } from '../support/system-tools.js';

/** The kernel's TCP states, from number 1 on. */
export const TCP_STATES = words(
  'ESTABLISHED SYN_SENT SYN_RECV FIN_WAIT1 FIN_WAIT2 TIME_WAIT CLOSE CLOSE_WAIT LAST_ACK LISTEN CLOSING',
);

export interface TcpSocket {
  readonly local: string;
  readonly port: number;
  readonly peer: string;
  readonly state: string;
}

export async function listSockets(host: HostReader): Promise<TcpSocket[]> {
  const { stdout } = await host.read(sh`cat /proc/net/tcp /proc/net/tcp6`);
  return Array.from(stdout.matchAll(/^ *\d+: (\w+):(\w+) (\w+):\w+ (\w+)/gm), ([, local, port, peer, state]) => ({
    local: kernelAddress(local!),
    port: Number.parseInt(port!, 16),
    peer: kernelAddress(peer!),
    state: TCP_STATES[Number.parseInt(state!, 16) - 1] ?? '',
  }));
}

/** The addresses of `name` as the host sees it, written as `listSockets` writes them. */
export async function addressesOf(host: HostReader, name: string): Promise<string[]> {
  if (isIP(name)) return [canonical(name)];
  const { stdout } = await host.read(sh`getent ahosts ${name}`);
  const addresses = stdout.match(/^\S+/gm);
  if (!addresses) throw new ModuleFailure(`The name ${name} does not resolve on the host`);
  return addresses.map(canonical);
}

/** The kernel prints an address as little-endian words. */
function kernelAddress(hex: string): string {
  const bytes = Buffer.from(hex, 'hex').swap32();
  const isMapped = bytes.toString('hex').startsWith(`${'0'.repeat(20)}ffff`);
  if (bytes.length === 4 || isMapped) return bytes.subarray(-4).join('.');
  return canonical(bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:'));
}

function canonical(address: string): string {
  return address.includes(':') ? new URL(`tcp://[${address}]`).hostname.slice(1, -1) : address;
}
