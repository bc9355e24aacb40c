import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import type { Server } from './hosts.js';

function passLate(from: Socket, to: Socket, milliseconds: number): void {
  // Timers of one length fire in order, so the bytes keep theirs.
  from.on('data', (chunk) => setTimeout(() => to.write(chunk), milliseconds));
  from.on('close', () => setTimeout(() => to.end(), milliseconds));
  from.on('error', () => from.destroy());
}

/** A port on loopback that leads to `target`, and adds that much to each round trip. */
export async function delayingRelay(target: Server, roundTripMs: number): Promise<Server & { close(): void }> {
  const listener = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: target.address, port: target.port, noDelay: true });
    passLate(near, far, roundTripMs / 2);
    passLate(far, near, roundTripMs / 2);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return { address: '127.0.0.1', port: (listener.address() as AddressInfo).port, close: () => listener.close() };
}
