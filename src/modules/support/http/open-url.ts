import type { IncomingHttpHeaders } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { FindingsError, messageOf } from '../../../core/errors.js';
import type { ArgumentSpecs } from '../../../engine/argument-spec.js';
import { ModuleFailure } from '../../../engine/module.js';
import type { HostReader } from '../../../transport/host.js';
import { pyStr } from '../../../values/text.js';
import type { Dict } from '../../../values/value.js';
import type { StreamedContent } from '../write-file.js';
import { basicAuthorization, exchange, loginIn, type Exchange, type Reply } from './exchange.js';
import { readHostSettings, type TrustOptions } from './host-settings.js';

/** The options that `get_url` and `uri` share. */
export const urlArguments = {
  url: { type: 'str', required: true },
  headers: { type: 'dict' },
  unredirected_headers: { type: 'str[]' },
  http_agent: { type: 'str', default: 'ansible-httpget' },
  force: { type: 'bool', default: false },
  force_basic_auth: { type: 'bool', default: false },
  url_password: { type: 'str', aliases: ['password'], secret: true },
  validate_certs: { type: 'bool', default: true },
  client_cert: { type: 'path' },
  client_key: { type: 'path' },
  ciphers: { type: 'str[]' },
  decompress: { type: 'bool', default: true },
  use_proxy: { type: 'bool', default: true },
  use_netrc: { type: 'bool', default: true },
} as const satisfies ArgumentSpecs;

export interface UrlRequest extends TrustOptions {
  readonly url: string;
  readonly signal: AbortSignal;
  readonly method?: string;
  readonly headers?: Dict | undefined;
  readonly body?: Buffer | StreamedContent | undefined;
  readonly contentType?: string | undefined;
  /** Seconds since the epoch. */
  readonly modifiedSince?: number | undefined;
  readonly force?: boolean;
  readonly timeout?: number;
  readonly follow_redirects?: string;
  readonly unredirected_headers?: readonly string[] | undefined;
  readonly http_agent?: string;
  readonly url_username?: string | undefined;
  readonly url_password?: string | undefined;
  readonly force_basic_auth?: boolean;
  readonly ciphers?: readonly string[] | undefined;
  readonly decompress?: boolean;
}

export interface UrlResponse {
  readonly status: number;
  /** `OK (12 bytes)` or `HTTP Error 404: Not Found`. */
  readonly message: string;
  /** After redirects, without a login. */
  readonly url: string;
  readonly redirected: boolean;
  readonly headers: IncomingHttpHeaders;
  readonly cookies: ReadonlyMap<string, string>;
  /** To be read to its end, or destroyed. */
  readonly body: Readable;
}

/** No reply came. */
export class RequestFailure extends ModuleFailure {}

/** What makes each single request. Redirects, logins, cookies and the choice of a proxy are the same for all. */
export interface HttpClient {
  /** Whether it needs the content of the host's certificates and keys. */
  readonly readsTlsFiles: boolean;
  exchange(details: Exchange): Promise<Reply>;
}

/** A client leaves the request to another. */
export class ClientUnfit extends Error {}

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

export function withoutLogin(url: string): string {
  return url.replace(/^(\w+:\/\/)[^/]*@/, '$1');
}

export function cookieHeader(cookies: ReadonlyMap<string, string>): string {
  return Array.from(cookies, ([name, value]) => `${name}=${value}`).join('; ');
}

/** Requests a URL as the host would: through its network, its proxy and its trust store. */
export async function openUrl(
  host: HostReader,
  request: UrlRequest,
  client: HttpClient = { readsTlsFiles: true, exchange: (details) => exchange(host, details) },
): Promise<UrlResponse> {
  const cookies = new Map<string, string>();
  const first = parseUrl(request.url);
  let [url, current] = [first, request];
  for (let redirects = 0; ; redirects++) {
    const reply = await authenticated(
      host,
      client,
      url,
      current,
      url.hostname === first.hostname ? cookies : undefined,
    );
    const { statusCode = 0, headers } = reply.head;
    for (const line of url.hostname === first.hostname ? (headers['set-cookie'] ?? []) : []) {
      const [, name, value = ''] = /^([^=;]+)=([^;]*)/.exec(line) ?? [];
      if (name) cookies.set(name.trim(), value.trim());
    }
    if (!headers.location || redirects === MAX_REDIRECTS || !followsRedirect(statusCode, current)) {
      const shown = redirects > 0 ? url.href : request.url;
      return { ...describeReply(reply, request), url: withoutLogin(shown), redirected: redirects > 0, cookies };
    }
    reply.body.destroy();
    const next = parseUrl(headers.location, url);
    current = redirectedRequest(current, statusCode, next.hostname === url.hostname);
    url = next;
  }
}

function parseUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new RequestFailure(`unknown url type: '${withoutLogin(text)}'; use http or https`, { status: -1 });
}

function followsRedirect(
  status: number,
  { follow_redirects: policy = 'urllib2', method = 'GET' }: UrlRequest,
): boolean {
  if (!REDIRECTS.includes(status) || /^(no|none|false)$/i.test(policy)) return false;
  if (/^(all|yes|true)$/i.test(policy) || method === 'GET' || method === 'HEAD') return true;
  return policy === 'urllib2' && method === 'POST' && status < 307;
}

function redirectedRequest(request: UrlRequest, status: number, sameHost: boolean): UrlRequest {
  const { method = 'GET', unredirected_headers = [] } = request;
  const keepsBody = status >= 307;
  const dropped = [...unredirected_headers.map((name) => name.toLowerCase()), ...(keepsBody ? [] : ['content-type'])];
  const becomesGet = !keepsBody && method !== 'HEAD' && (status !== 301 || method === 'POST');
  return {
    ...request,
    method: becomesGet ? 'GET' : method,
    headers: new Map([...(request.headers ?? [])].filter(([name]) => !dropped.includes(pyStr(name).toLowerCase()))),
    ...(!keepsBody && { body: undefined, contentType: undefined }),
    ...((!sameHost || dropped.includes('authorization')) && { url_username: undefined }),
  };
}

function requestHeaders(request: UrlRequest, cookies: ReadonlyMap<string, string> | undefined): Record<string, string> {
  const { contentType, force, modifiedSince } = request;
  return {
    'Accept-Encoding': 'identity',
    'User-Agent': request.http_agent ?? 'ansible-httpget',
    ...(request.body && { 'Content-Type': contentType ?? 'application/x-www-form-urlencoded' }),
    ...(force && { 'Cache-Control': 'no-cache' }),
    ...(!force && modifiedSince && { 'If-Modified-Since': new Date(modifiedSince * 1000).toUTCString() }),
    ...(cookies?.size && { Cookie: cookieHeader(cookies) }),
    ...Object.fromEntries(Array.from(request.headers ?? [], ([name, value]) => [pyStr(name), pyStr(value)])),
  };
}

/** A login is sent only to a server that asks for it, unless it is forced or comes from `.netrc`. */
async function authenticated(
  host: HostReader,
  client: HttpClient,
  url: URL,
  request: UrlRequest,
  cookies: ReadonlyMap<string, string> | undefined,
): Promise<Reply> {
  const { method = 'GET', timeout = 10, body, signal } = request;
  const { proxy, ...settings } = await readHostSettings(host, url, request, client.readsTlsFiles);
  const tls = {
    ...settings.tls,
    rejectUnauthorized: request.validate_certs !== false,
    ciphers: request.ciphers?.join(':'),
  };
  const send = async (login: string | undefined): Promise<Reply> => {
    const headers = { ...(login && { Authorization: basicAuthorization(login) }), ...requestHeaders(request, cookies) };
    try {
      return await client.exchange({ url, method, headers, body, proxy, tls, timeout, signal });
    } catch (error) {
      if (signal.aborted || error instanceof FindingsError || error instanceof ClientUnfit) throw error;
      throw new RequestFailure(`Request failed: <urlopen error ${messageOf(error)}>`, {
        url: withoutLogin(request.url),
      });
    }
  };
  const login = request.url_username ? `${request.url_username}:${request.url_password ?? ''}` : loginIn(url);
  if (!login || request.force_basic_auth) return send(login ?? settings.login);
  const reply = await send(undefined);
  if (reply.head.statusCode !== 401 || !/\bbasic\b/i.test(reply.head.headers['www-authenticate'] ?? '')) return reply;
  reply.body.destroy();
  return send(login);
}

function describeReply(
  { head, body }: Reply,
  request: UrlRequest,
): Pick<UrlResponse, 'status' | 'message' | 'headers' | 'body'> {
  const { statusCode: status = 0, headers } = head;
  const compressed =
    request.decompress !== false && request.method !== 'HEAD' && headers['content-encoding'] === 'gzip';
  return {
    status,
    message:
      status < 300
        ? `OK (${headers['content-length'] ?? 'unknown'} bytes)`
        : `HTTP Error ${status}: ${head.statusMessage}`,
    headers,
    body: compressed ? pipeline(body, createGunzip(), () => {}) : body,
  };
}
