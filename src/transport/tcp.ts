import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { messageOf } from '../core/errors.js';
import { ignore } from './abort.js';
import { DialError, dialFailureIn } from './errors.js';

/** A TCP connection from the controller. Rejects with a DialError or the signal's reason. */
export async function connectTcp(address: string, port: number, signal: AbortSignal): Promise<Socket> {
  const socket = connect({ host: address, port, noDelay: true });
  try {
    await once(socket, 'connect', { signal });
    return socket;
  } catch (error) {
    socket.on('error', ignore).destroy();
    signal.throwIfAborted();
    const reason = dialFailureIn(`${(error as NodeJS.ErrnoException).code} ${messageOf(error)}`);
    throw new DialError(reason ?? 'no-route', address, port, reason ? undefined : messageOf(error));
  }
}
