import { randomInt } from 'node:crypto';
import { addAbortSignal } from 'node:stream';
import { messageOf } from '../../../core/errors.js';
import { timeoutSignal } from '../../../core/wait-clock.js';
import type { HostReader } from '../../../transport/host.js';
import { parseIpAddress, type IpAddress } from '../../../values/ip.js';
import { ifServiceFails, throughHost } from '../../hosts/tunnel.js';

const DNS_PORT = 53;
const TIMEOUT_MS = 2000;
const RECORD_TYPE = { 4: 1, 6: 28 };
const HEADER_BYTES = 12;

function shorts(...values: number[]): Buffer {
  return Buffer.from(values.flatMap((value) => [value >> 8, value & 0xff]));
}

/** One question in class IN, with the length prefix that DNS over TCP has. */
export function dnsQuery(name: string, type: number): Buffer {
  const labels = [...name.split('.'), ''].flatMap((label) => [Buffer.of(label.length), Buffer.from(label)]);
  const message = Buffer.concat([shorts(randomInt(0x10000), 0, 1, 0, 0, 0), ...labels, shorts(type, 1)]);
  return Buffer.concat([shorts(message.length), message]);
}

/** Whether the reply succeeded and has a record whose data is the address. */
export function repliesWith(message: Buffer, address: IpAddress): boolean {
  const bytes = address.version === 4 ? Buffer.from(address.words()) : shorts(...address.words());
  const succeeded = message.length > HEADER_BYTES && (message[3]! & 0x0f) === 0 && message.readUInt16BE(6) > 0;
  return succeeded && message.includes(Buffer.concat([shorts(bytes.length), bytes]), HEADER_BYTES);
}

/** Asks `server` from the host, over TCP. Gives what went wrong, or undefined if `name` resolves to `expected`. */
export function dnsProblem(
  remote: HostReader,
  server: string,
  name: string,
  expected: string,
): Promise<string | undefined> {
  const address = parseIpAddress(expected)!;
  let signal: AbortSignal;
  const ask = async (): Promise<string | undefined> => {
    signal = timeoutSignal(TIMEOUT_MS);
    const stream = addAbortSignal(signal, await remote.dial(server, DNS_PORT, signal));
    stream.write(dnsQuery(name, RECORD_TYPE[address.version]));
    let reply = Buffer.alloc(0);
    for await (const chunk of stream) {
      reply = Buffer.concat([reply, chunk as Buffer]);
      if (reply.length >= 2 && reply.length >= 2 + reply.readUInt16BE(0)) break;
    }
    if (reply.length === 0) throw new Error('the connection was closed without an answer');
    return repliesWith(reply.subarray(2), address) ? undefined : `${name} does not resolve to ${expected}`;
  };
  return throughHost(remote, ask).catch(ifServiceFails((error) => (signal.aborted ? 'no answer' : messageOf(error))));
}
