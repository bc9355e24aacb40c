import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { PassThrough, pipeline, type Duplex, type Readable } from 'node:stream';
import { connect, type ConnectionOptions } from 'node:tls';
import type { HostReader } from '../../../transport/host.js';
import type { StreamedContent } from '../write-file.js';

export interface Exchange {
  readonly url: URL;
  readonly method: string;
  readonly headers: Readonly<Record<string, string | string[]>>;
  readonly body: Buffer | StreamedContent | undefined;
  readonly proxy: URL | undefined;
  readonly tls: ConnectionOptions;
  /** Seconds without progress. */
  readonly timeout: number;
  readonly signal: AbortSignal;
}

export interface Reply {
  readonly head: Pick<IncomingMessage, 'statusCode' | 'statusMessage' | 'headers'>;
  /** To be read to its end, or destroyed. */
  readonly body: Readable;
}

export function basicAuthorization(login: string): string {
  return `Basic ${Buffer.from(login).toString('base64')}`;
}

export function loginIn({ username, password }: URL): string | undefined {
  return username ? `${decodeURIComponent(username)}:${decodeURIComponent(password)}` : undefined;
}

function endpoint(url: URL): { address: string; port: number } {
  return {
    address: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port) || (url.protocol === 'https:' ? 443 : 80),
  };
}

/** One request and its reply, over a connection made from the host. */
export async function exchange(host: HostReader, details: Exchange): Promise<Reply> {
  const { url, method, body, proxy } = details;
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error('timed out')), details.timeout * 1000).unref();
  const signal = AbortSignal.any([details.signal, stalled.signal]);
  const { address, port } = endpoint(proxy ?? url);
  const channel = await host.dial(address, port, signal);
  const close = (): void => {
    clearTimeout(timer);
    channel.destroy();
  };
  try {
    const secure = url.protocol === 'https:';
    const socket = secure ? await secureChannel(channel, details, signal) : channel;
    const forwarded = proxy && !secure;
    const headers = { Host: url.host, Connection: 'close', ...(forwarded && proxyHeaders(proxy)), ...details.headers };
    const path = (forwarded ? url.origin : '') + url.pathname + url.search;
    const outgoing = request({ createConnection: () => socket, method, path, headers, signal });
    if (body) outgoing.setHeader('Content-Length', Buffer.isBuffer(body) ? body.length : body.size);
    if (!body || Buffer.isBuffer(body)) outgoing.end(body);
    else
      pipeline(
        body.open().on('data', () => timer.refresh()),
        outgoing,
        () => {},
      );
    // A later error also ends the reply's stream, which reports it.
    outgoing.on('error', () => {});
    const [head] = (await once(outgoing, 'response')) as [IncomingMessage];
    const stream = pipeline(head, new PassThrough(), close);
    head.on('data', () => timer.refresh());
    return { head, body: stream };
  } catch (error) {
    close();
    throw signal.aborted ? signal.reason : error;
  }
}

function proxyHeaders(proxy: URL): Record<string, string> {
  const login = loginIn(proxy);
  return login ? { 'Proxy-Authorization': basicAuthorization(login) } : {};
}

async function secureChannel(channel: Duplex, { url, proxy, tls }: Exchange, signal: AbortSignal): Promise<Duplex> {
  const { address, port } = endpoint(url);
  if (proxy) {
    const path = `${url.hostname}:${port}`;
    const headers = { Host: path, ...proxyHeaders(proxy) };
    const tunnel = request({ createConnection: () => channel, method: 'CONNECT', path, headers }).end();
    const [reply] = (await once(tunnel, 'connect', { signal })) as [IncomingMessage];
    if (reply.statusCode !== 200)
      throw new Error(`Tunnel connection failed: ${reply.statusCode} ${reply.statusMessage}`);
  }
  const socket = connect({ servername: isIP(address) ? undefined : address, ...tls, socket: channel, host: address });
  await once(socket, 'secureConnect', { signal });
  return socket;
}
