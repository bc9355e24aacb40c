import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { FindingsError, messageOf } from '../../../core/errors.js';
import { ModuleFailure, type ModuleContext } from '../../../engine/module.js';
import { dumpJson, parseJson } from '../../../values/json.js';
import { pyStr } from '../../../values/text.js';
import type { Dict, Value } from '../../../values/value.js';
import { exchange } from '../../support/http/exchange.js';
import { fieldAt, listAt, textAt } from '../fields.js';
import { readAccess, type Access, type AccessArguments } from './kubeconfig.js';
import { pauseBeforeRepeat, refusalOf } from './refusal.js';
import { versionPath } from './version-path.js';

const SILENCE_SECONDS = 120;
export const [FORBIDDEN, NOT_FOUND, CONFLICT, UNSUPPORTED_TYPE] = [403, 404, 409, 415];

export class Refused extends ModuleFailure {
  constructor(
    message: string,
    readonly status: number,
    reason: string | undefined,
  ) {
    super(message, { status, error: status, reason });
  }
}

/** For `catch`: passes over these answers, and throws anything else on. */
export function unlessRefused(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof Refused && statuses.includes(error.status))) throw error;
  };
}

export interface Resource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly isNamespaced: boolean;
  /** Of one object, or without a name of the collection. */
  readonly path: (namespace: string | undefined, name?: string) => string;
}

export interface Call {
  readonly body?: Value | undefined;
  readonly type?: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
}

/** One task's talk with the API server, over connections that start on the task's host. */
export class ApiSession {
  private readonly kinds = new Map<string, Value[]>();

  private constructor(
    private readonly context: ModuleContext,
    private readonly access: Access,
  ) {}

  static async open(context: ModuleContext, args: AccessArguments): Promise<ApiSession> {
    return new ApiSession(context, await readAccess(context, args));
  }

  async send(method: string, path: string, { body, type = 'application/json', query = {} }: Call = {}): Promise<Dict> {
    const { host, signal } = this.context;
    const { server, proxy, tls } = this.access;
    const url = new URL(server.pathname.replace(/\/$/, '') + path, server.origin);
    for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
    const headers = {
      ...this.access.headers,
      Accept: 'application/json',
      'Content-Type': type,
      'User-Agent': 'OpenAPI-Generator/tsprov',
    };
    const content = body === undefined ? undefined : Buffer.from(dumpJson(body, { ensureAscii: false }));
    for (let repeats = 0; ; repeats++) {
      const { head, answer } = await exchange(host, {
        url,
        method,
        headers,
        body: content,
        proxy,
        tls,
        timeout: SILENCE_SECONDS,
        signal,
      })
        .then(async (reply) => ({ head: reply.head, answer: await text(reply.body) }))
        .catch((error: unknown) => {
          if (signal.aborted || error instanceof FindingsError) throw error;
          throw new ModuleFailure(
            `The API server ${server.origin} did not answer ${method} ${path}: ${messageOf(error)}`,
          );
        });
      const status = head.statusCode ?? 0;
      if (status < 300) return parseJson(answer) as Dict;
      const refusal = refusalOf({ status, headers: head.headers, body: answer });
      const pause = pauseBeforeRepeat(method, refusal, repeats);
      if (pause === undefined)
        throw new Refused(`The API server refused ${method} ${path}: ${refusal.message}`, status, head.statusMessage);
      await sleep(pause, undefined, { signal });
    }
  }

  /** Undefined if the object does not exist. */
  get(path: string): Promise<Dict | undefined> {
    return this.send('GET', path).catch(unlessRefused(NOT_FOUND));
  }

  /** The items of a list lack their kind, so it is added. */
  async list(
    { apiVersion, kind, path }: Resource,
    namespace: string | undefined,
    query: Call['query'],
  ): Promise<Dict[]> {
    const items: Value[] = [];
    let next: string | undefined;
    do {
      const page = await this.send('GET', path(namespace), { query: { ...query, limit: '500', continue: next } });
      items.push(...listAt(page, 'items'));
      next = textAt(page, 'metadata', 'continue');
    } while (next);
    return items.map((item) => (item as Dict).set('apiVersion', apiVersion).set('kind', kind));
  }

  /** Finds a kind, also by its plural, singular or short name. A version without a group is sought in every group. */
  async find(apiVersion: string, name: string): Promise<Resource | undefined> {
    const own = await this.findIn(apiVersion, name);
    if (own || apiVersion.includes('/')) return own;
    const versions = listAt(await this.send('GET', '/apis'), 'groups').flatMap((group) => listAt(group, 'versions'));
    const candidates = versions
      .filter((each) => textAt(each, 'version') === apiVersion)
      .map((each) => textAt(each, 'groupVersion')!);
    // An aggregated API that is down has no say.
    const found = await Promise.all(candidates.map((each) => this.findIn(each, name).catch(unlessRefused(503))));
    const [only, other] = found.filter((each) => each !== undefined);
    if (other)
      throw new ModuleFailure(`Both ${only!.apiVersion} and ${other.apiVersion} have ${name}: name one as api_version`);
    return only;
  }

  private async findIn(apiVersion: string, name: string): Promise<Resource | undefined> {
    const isMeant = (entry: Value): boolean =>
      ['kind', 'name', 'singularName'].some((key) => textAt(entry, key) === name) ||
      listAt(entry, 'shortNames').map(pyStr).includes(name);
    // What is not there may have been defined since.
    if (!this.kinds.get(apiVersion)?.some(isMeant)) {
      const listed = listAt(await this.get(versionPath(apiVersion)), 'resources');
      this.kinds.set(
        apiVersion,
        listed.filter((entry) => !textAt(entry, 'name')?.includes('/')),
      );
    }
    const entry = this.kinds.get(apiVersion)!.find(isMeant);
    if (!entry) return undefined;
    const isNamespaced = fieldAt(entry, 'namespaced') === true;
    return {
      apiVersion,
      kind: textAt(entry, 'kind')!,
      isNamespaced,
      path: (namespace, objectName) =>
        [
          versionPath(apiVersion),
          ...(isNamespaced && namespace ? ['namespaces', segment(namespace)] : []),
          textAt(entry, 'name'),
          ...(objectName === undefined ? [] : [segment(objectName)]),
        ].join('/'),
    };
  }
}

/** A URL resolves dots, so a request for such a name would hit the collection or its namespace. */
function segment(name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new ModuleFailure(`'${name}' cannot name an object or a namespace`);
  return encodeURIComponent(name);
}
