import PQueue from 'p-queue';
import { InputError } from '../core/errors.js';
import { DownloadError, withRetries } from '../core/http/download.js';
import { httpGet, type HttpResponse } from '../core/http/get.js';
import { decodeText, MAX_TEXT_FILE_BYTES } from '../core/text-file.js';
import { valueAt } from '../playbook/collections.js';
import { asList } from '../playbook/fields.js';
import { JsonSyntaxError, parseJson } from '../values/json.js';
import type { Value } from '../values/value.js';
import { isWebAddress } from './fetch.js';
import { withoutLogins, type Session } from './session.js';

const MAX_PAGES = 1000;
const NOT_FOUND = 404;

export interface ServerSettings {
  readonly name: string;
  readonly url: string;
  readonly token?: string | undefined;
  /** `username:password`. */
  readonly login?: string | undefined;
  /** Where `token`, or the client's secret, is exchanged for an access token. */
  readonly authUrl?: string | undefined;
  readonly clientId?: string | undefined;
  readonly clientSecret?: string | undefined;
  readonly ignoresCerts: boolean;
}

export function textAt(data: Value | undefined, ...keys: readonly string[]): string | undefined {
  const value = valueAt(data, ...keys);
  return typeof value === 'bigint' || (typeof value === 'string' && value !== '') ? String(value) : undefined;
}

/** Galaxy's HTTP API: its credentials, its versions and its pages. */
export class GalaxyServer {
  readonly label: string;
  private readonly requests = new PQueue({ concurrency: 8 });
  private authorization: Promise<string | undefined> | undefined;
  private index: Promise<{ url: string; versions: Value }> | undefined;

  constructor(
    readonly settings: ServerSettings,
    private readonly activity: Pick<Session, 'emit' | 'signal'>,
  ) {
    this.label = withoutLogins(settings.url);
    if (isWebAddress(settings.url)) return;
    const fix = 'Give an http or https URL, or a name from server_list.';
    throw new InputError(`The Galaxy server ${this.label} is not known`, { fix });
  }

  /** Credentials go to the server itself, and to no other that it points at. */
  readonly get: typeof httpGet = async (address, options) => {
    const isOwn = new URL(address).origin === new URL(this.settings.url).origin;
    const authorization = isOwn ? await (this.authorization ??= this.authorize()) : undefined;
    const headers = { ...options?.headers, ...(authorization && { authorization }) };
    return httpGet(address, { ...options, headers, skipVerify: this.settings.ignoresCerts });
  };

  /** The root of the first of these versions of the API that the server has. */
  async api(...wanted: readonly string[]): Promise<string | undefined> {
    const { url, versions } = await (this.index ??= this.readIndex());
    const path = wanted.map((version) => textAt(versions, version)).find(Boolean);
    return path && this.link(path.replace(/\/?$/, '/'), url);
  }

  /** Undefined if the server has no such thing. */
  document(url: string): Promise<Value | undefined> {
    const headers = { accept: 'application/json' };
    return this.requests.add(() => this.read(url, () => this.get(url, { headers, signal: this.activity.signal })));
  }

  /** The entries of all pages of a list. */
  async list(first: string): Promise<Value[]> {
    const entries: Value[] = [];
    for (let url = first, count = 0; count < MAX_PAGES; count++) {
      const page = await this.document(url);
      entries.push(...asList(valueAt(page, 'data') ?? valueAt(page, 'results')));
      const next = textAt(page, 'links', 'next') ?? textAt(page, 'next_link') ?? textAt(page, 'next');
      if (next === undefined) return entries;
      url = this.link(next, url);
    }
    throw this.fault(`lists more than the limit of ${MAX_PAGES} pages`);
  }

  /** An address that the server gave, which must not lead to this machine's files. */
  link(written: string, base: string): string {
    const url = URL.canParse(written, base) ? new URL(written, base).href : '';
    if (isWebAddress(url)) return url;
    throw this.fault(`points at ${written}, which is no http or https URL`);
  }

  fault(what: string, fix = 'Check its URL, and that this machine reaches it.'): InputError {
    return new InputError(`The Galaxy server ${this.label} ${what}`, { fix });
  }

  private async readIndex(): Promise<{ url: string; versions: Value }> {
    const root = this.settings.url.replace(/\/*$/, '/');
    for (const url of root.includes('/api/') ? [root] : [`${root}api/`, root]) {
      const versions = valueAt(await this.document(url), 'available_versions');
      if (versions) return { url, versions };
    }
    throw this.fault("does not answer with Galaxy's API");
  }

  private async authorize(): Promise<string | undefined> {
    const { token, login, authUrl, clientId = 'cloud-services', clientSecret, ignoresCerts } = this.settings;
    if (login !== undefined) return `Basic ${Buffer.from(login).toString('base64')}`;
    if (authUrl === undefined) return token && `Token ${token}`;
    const form = new URLSearchParams({
      client_id: clientId,
      ...(clientSecret && { client_secret: clientSecret }),
      ...(token ? { grant_type: 'refresh_token', refresh_token: token } : { grant_type: 'client_credentials' }),
    });
    const options = { form, skipVerify: ignoresCerts, signal: this.activity.signal, redirect: 'manual' } as const;
    const accessToken = textAt(await this.read(authUrl, () => httpGet(authUrl, options)), 'access_token');
    if (accessToken !== undefined) return `Bearer ${accessToken}`;
    throw this.fault(`got no access token from ${authUrl}`, 'Check auth_url and token.');
  }

  private async read(url: string, request: () => Promise<HttpResponse>): Promise<Value | undefined> {
    try {
      const bytes = await withRetries({ name: this.label, ...this.activity }, async () => bodyOf(await request()));
      return parseJson(decodeText(bytes, this.label));
    } catch (error) {
      if (error instanceof JsonSyntaxError) return undefined;
      if (!(error instanceof DownloadError)) throw error;
      if (error.status === NOT_FOUND) return undefined;
      const isRefusal = [400, 401, 403].includes(error.status ?? 0);
      const fix = 'Give it a valid token, with --token or in its [galaxy_server.NAME] section of ansible.cfg.';
      throw this.fault(`cannot be asked for ${new URL(url).pathname}: ${error.message}`, isRefusal ? fix : undefined);
    }
  }
}

async function bodyOf(response: HttpResponse): Promise<Buffer> {
  if (response.status !== 200) {
    response.body.destroy();
    throw DownloadError.ofAnswer(response);
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response.body as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_TEXT_FILE_BYTES) throw new DownloadError('the answer is larger than 32 MiB');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
