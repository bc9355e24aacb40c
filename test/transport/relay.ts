import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

interface Slowness {
  /** Of what the client sends. The relay takes it all at once, as a bloated buffer on a real path does. */
  readonly bytesPerSecond?: number;
  /** How long the server takes to accept the connection of that number. */
  readonly acceptMs?: (index: number) => number;
}

/** A port on loopback that leads to the server slowly. */
export async function slowRelay(
  { address = '127.0.0.1', port }: { address?: string; port: number },
  { bytesPerSecond = Infinity, acceptMs = () => 0 }: Slowness,
) {
  const sockets: Socket[] = [];
  let accepted = 0;
  const keep = (socket: Socket) => (sockets.push(socket), socket.on('error', () => socket.destroy()));
  const relay = async (near: Socket) => {
    keep(near);
    await sleep(acceptMs(accepted++), undefined, { ref: false });
    if (near.destroyed) return;
    const far = keep(connect(port, address));
    far.pipe(near);
    let queue = Promise.resolve();
    near.on('close', () => far.destroy());
    near.on('data', (chunk) => {
      queue = queue.then(async () => {
        for (let at = 0; at < chunk.length && !far.destroyed; at += 8192) {
          const piece = chunk.subarray(at, at + 8192);
          far.write(piece);
          await sleep((1000 * piece.length) / bytesPerSecond);
        }
      });
    });
  };
  const listener = createServer((near) => void relay(near));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const cut = () => sockets.splice(0).forEach((socket) => socket.destroy());
  return { port: listener.address().port as number, cut, close: () => (listener.close(), cut()) };
}
