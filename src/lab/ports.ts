import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Endpoint } from './record.js';

/** Chosen here and not by the engine, which would choose another at each restart. */
export async function freeLocalEndpoint(): Promise<Endpoint> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { address, port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return { address, port };
}

/** A forwarded port accepts before anything listens behind it, so only the greeting counts. */
async function greetsAsSshd({ address, port }: Endpoint): Promise<boolean> {
  const socket = connect(port, address).setTimeout(2000);
  const greeting = await new Promise<string>((resolve) => {
    socket.once('data', (data) => resolve(String(data)));
    for (const event of ['error', 'close', 'timeout']) socket.on(event, () => resolve(''));
  });
  socket.destroy();
  return greeting.startsWith('SSH-');
}

/** Whether sshd answered in time. The wait ends early once `isAlive` says that it no longer can. */
export async function waitForSshd(
  endpoint: Endpoint,
  isAlive: () => Promise<boolean> | boolean,
  { timeoutMs, signal }: { timeoutMs: number; signal?: AbortSignal | undefined },
): Promise<boolean> {
  const deadline = Date.now() + timeoutMs;
  while (!(await greetsAsSshd(endpoint))) {
    if (Date.now() > deadline || !(await isAlive())) return false;
    await sleep(100, undefined, { signal });
  }
  return true;
}
