import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';

const SILENCE_MS = 1000;

/**
 * A port on loopback that leads to `target`. Once that has sent `afterBytes`, the client is not heard until the target
 * falls silent. `unanswered` is what came meanwhile: the most that a round trip carries.
 */
export async function stallingRelay(target: { address: string; port: number }, afterBytes: number) {
  const listener = createServer((client) => {
    const server = connect(target.port, target.address);
    let received = 0;
    let silence: NodeJS.Timeout | undefined;
    const resume = () => {
      silence = undefined;
      client.pipe(server);
    };
    server.on('data', ({ length }) => {
      if (silence) {
        relay.unanswered += length;
        silence.refresh();
      } else if (received < afterBytes && (received += length) >= afterBytes) {
        client.unpipe(server);
        silence = setTimeout(resume, SILENCE_MS);
      }
    });
    client.pipe(server).pipe(client);
    for (const socket of [client, server]) socket.on('error', () => socket.destroy());
  });
  await once(listener.listen(0, '127.0.0.1').unref(), 'listening');
  const relay = { address: '127.0.0.1', port: (listener.address() as AddressInfo).port, unanswered: 0 };
  return relay;
}
