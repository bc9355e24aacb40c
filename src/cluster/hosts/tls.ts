import { once } from 'node:events';
import { connect, type ConnectionOptions, type TLSSocket } from 'node:tls';
import type { HostReader } from '../../transport/host.js';
import type { Endpoint } from '../spec/addresses/endpoints.js';

export interface TlsCredentials {
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

/** As in Go, an intermediate CA is trusted without its root. */
export const ANCHOR_ANYWHERE = { allowPartialTrustChain: true };

/** A TLS connection as seen from the host, with TLS ending on the controller. */
export async function dialTls(
  remote: HostReader,
  { address, port }: Endpoint,
  options: ConnectionOptions,
  signal: AbortSignal,
): Promise<TLSSocket> {
  const stream = await remote.dial(address, port, signal);
  try {
    const socket = connect({ ...options, ...ANCHOR_ANYWHERE, socket: stream, host: address });
    socket.on('error', () => socket.destroy()).on('close', () => stream.destroy());
    await once(socket, 'secureConnect', { signal });
    return socket;
  } catch (error) {
    stream.destroy();
    throw signal.aborted ? new Error(`no TLS handshake from port ${port} in time`) : error;
  }
}
