import { DownloadError } from '../../../core/http/download.js';
import { httpGet, type HttpOptions, type HttpResponse } from '../../../core/http/get.js';
import type { Endpoint } from './endpoints.js';

type Answer = HttpResponse & { readonly isFromOrigin: boolean };

const MAX_REDIRECTS = 10;
const MAX_DOCUMENT_BYTES = 4 << 20;

/** The body of an answer that has to be a small document. */
export async function documentOf(response: HttpResponse, sender = 'the server'): Promise<Buffer> {
  const { status, body } = response;
  if (status !== 200) {
    body.destroy();
    throw DownloadError.ofAnswer(response, sender);
  }
  let document = Buffer.alloc(0);
  for await (const chunk of body) {
    document = Buffer.concat([document, chunk as Buffer]);
    if (document.length > MAX_DOCUMENT_BYTES)
      throw new DownloadError(`${sender} sent a document of over ${MAX_DOCUMENT_BYTES >> 20} MiB`);
  }
  return document;
}

export function parseDocument<T>(document: Buffer): Partial<T> {
  try {
    return { ...(JSON.parse(document.toString()) as T) };
  } catch {
    throw new DownloadError('what came is not JSON');
  }
}

/** The requests for one repository at one registry, which log in when they are asked to. */
export class RegistrySession {
  private authorization: Record<string, string> = {};

  constructor(
    private readonly endpoint: Endpoint,
    private readonly repository: string,
  ) {}

  urlOf(kind: 'manifests' | 'blobs', version: string): string {
    const { url, mirrorOf } = this.endpoint;
    return `${url}/${this.repository}/${kind}/${version}${mirrorOf ? `?ns=${mirrorOf}` : ''}`;
  }

  /** A token may expire between two layers, so each request may log in once. */
  readonly get = async (url: string, options: HttpOptions = {}): Promise<HttpResponse> => {
    const send = (): Promise<Answer> => this.follow(url, { ...this.endpoint.headers, ...this.authorization }, options);
    const response = await send();
    if (response.status !== 401 || !response.isFromOrigin) return response;
    response.body.destroy();
    this.authorization = await this.answer(response.header('www-authenticate') ?? '', options.signal);
    return send();
  };

  /** Registries redirect to storage of other owners, which gets none of the `confidential` headers. */
  private async follow(address: string, confidential: Record<string, string>, options: HttpOptions): Promise<Answer> {
    let url = new URL(address);
    const { origin } = url;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const isFromOrigin = url.origin === origin;
      const headers = { ...(isFromOrigin && confidential), ...options.headers };
      const { skipVerify } = this.endpoint;
      const response = await httpGet(url.href, { ...options, headers, skipVerify, redirect: 'manual' });
      const location = response.header('location');
      if (!location || Math.floor(response.status / 100) !== 3) return { ...response, isFromOrigin };
      response.body.destroy();
      url = new URL(location, url);
    }
    throw new DownloadError(`it redirects more than ${MAX_REDIRECTS} times`);
  }

  private async answer(challenge: string, signal: AbortSignal | undefined): Promise<Record<string, string>> {
    const { login, url } = this.endpoint;
    const basic: Record<string, string> = login ? { authorization: `Basic ${login}` } : {};
    if (!/^bearer /i.test(challenge)) return basic;
    const [realm = '', service] = ['realm', 'service'].map(
      (name) => new RegExp(`\\b${name}="?([^",]*)`, 'i').exec(challenge)?.[1],
    );
    const issuer = new URL(realm);
    if (login && url.startsWith('https:') && issuer.protocol !== 'https:')
      throw new DownloadError(`it wants the login sent to ${issuer.origin}, without TLS`);
    if (service) issuer.searchParams.set('service', service);
    issuer.searchParams.set('scope', `repository:${this.repository}:pull`);
    const answer = await documentOf(await this.follow(issuer.href, basic, { signal }), 'its token service');
    const { token, access_token: accessToken } = parseDocument<Record<string, string>>(answer);
    return { authorization: `Bearer ${token ?? accessToken}` };
  }
}
