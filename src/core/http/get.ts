import { Readable } from 'node:stream';

export interface HttpResponse {
  readonly status: number;
  readonly length: number | undefined;
  /** Read it to its end, or destroy it. */
  readonly body: Readable;
  header(name: string): string | undefined;
}

export interface HttpOptions {
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal | undefined;
  readonly redirect?: 'follow' | 'manual';
  /** Makes the request a POST of this form. */
  readonly form?: URLSearchParams;
  /** Accepts any certificate. */
  readonly skipVerify?: boolean | undefined;
}

/** Only silence times out: a slow download that makes progress goes on. */
const silenceLimitMs = 60_000;

/** A GET that follows redirects and honours http_proxy, https_proxy, no_proxy and a `user:password@` in the URL. */
export async function httpGet(address: string, options: HttpOptions = {}): Promise<HttpResponse> {
  const { headers, signal, redirect = 'follow', skipVerify, form } = options;
  const { EnvHttpProxyAgent, fetch } = await import('undici');
  const url = new URL(address);
  const credentials = `${decodeURIComponent(url.username)}:${decodeURIComponent(url.password)}`;
  const login: Record<string, string> = url.username
    ? { authorization: `Basic ${Buffer.from(credentials).toString('base64')}` }
    : {};
  url.username = url.password = '';

  const dispatcher = new EnvHttpProxyAgent({
    headersTimeout: silenceLimitMs,
    bodyTimeout: silenceLimitMs,
    proxyTunnel: false,
    ...(skipVerify && { connect: { rejectUnauthorized: false }, requestTls: { rejectUnauthorized: false } }),
  });
  try {
    const request = { headers: { 'accept-encoding': 'identity', ...login, ...headers }, signal, redirect, dispatcher };
    const response = await fetch(url, { ...request, ...(form && { method: 'POST', body: form }) });
    const body = response.body ? Readable.fromWeb(response.body) : Readable.from([]);
    body.once('close', () => void dispatcher.destroy());
    const header = (name: string): string | undefined => response.headers.get(name) ?? undefined;
    return { status: response.status, length: Number(header('content-length')) || undefined, body, header };
  } catch (error) {
    await dispatcher.destroy();
    throw error;
  }
}
