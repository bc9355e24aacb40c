import { request, type IncomingHttpHeaders, type IncomingMessage, type RequestOptions } from 'node:http';
import { timeoutSignal } from '../../core/wait-clock.js';
import type { HostReader } from '../../transport/host.js';
import { dialTls } from './tls.js';
import { ifServiceFails, throughHost } from './tunnel.js';

export interface HttpResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

const HEALTH_TIMEOUT_MS = 3000;

export async function httpRequest(
  options: RequestOptions,
  body?: string,
  onBytes: () => void = () => {},
): Promise<HttpResponse> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(options, resolve).on('error', reject).end(body);
  });
  let received = '';
  for await (const chunk of response.setEncoding('utf8')) {
    received += chunk as string;
    onBytes();
  }
  return { status: response.statusCode ?? 0, headers: response.headers, body: received };
}

/** Whether a program on the host's loopback answers `/healthz`. These ports have self-signed certificates or none. */
export function isHealthzOk(
  remote: HostReader,
  port: number,
  scheme: 'http' | 'https',
  accepted: readonly number[] = [200],
): Promise<boolean> {
  const address = '127.0.0.1';
  const ask = async (): Promise<boolean> => {
    const signal = timeoutSignal(HEALTH_TIMEOUT_MS);
    const stream = await (scheme === 'http'
      ? remote.dial(address, port, signal)
      : dialTls(remote, { address, port }, { rejectUnauthorized: false }, signal));
    const asking = httpRequest({ path: '/healthz', createConnection: () => stream, signal });
    return accepted.includes((await asking.finally(() => stream.destroy())).status);
  };
  return throughHost(remote, ask).catch(ifServiceFails(() => false));
}
