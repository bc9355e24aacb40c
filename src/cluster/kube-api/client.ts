import { Agent, type RequestOptions } from 'node:http';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { FindingsError, messageOf } from '../../core/errors.js';
import { finding, type Finding } from '../../core/findings.js';
import { traceRequest } from '../../core/request-channel.js';
import { timeoutSignal, waitedMs } from '../../core/wait-clock.js';
import { publishWrite } from '../../core/write-channel.js';
import { ignore, untilAborted } from '../../transport/abort.js';
import { ConnectionLost } from '../../transport/errors.js';
import type { HostReader } from '../../transport/host.js';
import { Waits, type Wait } from '../../transport/waits.js';
import type { Cluster, ClusterHost } from '../hosts/cluster.js';
import { httpRequest, type HttpResponse } from '../hosts/http.js';
import { readFiles } from '../hosts/read.js';
import { dialTls, type TlsCredentials } from '../hosts/tls.js';
import { throughHost } from '../hosts/tunnel.js';
import { localApiServer, type Endpoint } from '../spec/addresses/endpoints.js';
import { KUBE_DIR } from '../spec/layout.js';
import { namesOf } from '../spec/spec.js';
import { parseKubeconfig } from './kubeconfig.js';
import { pauseBeforeRepeat, refusalOf } from '../../modules/kubernetes/api/refusal.js';

const HANDSHAKE_TIMEOUT_MS = 8000;
const SILENCE_SECONDS = 60;
const MAX_CONNECTIONS = 8;
/** Where sshd does not forward, each takes one of its ten sessions, which a request that is still connecting waits for. */
const MAX_IDLE_CONNECTIONS = 3;
const PAGE_SIZE = 500;
export const NOT_FOUND = 404;
const GONE = 410;

interface Page<T> {
  metadata?: { continue?: string };
  /** A kubelet that has no pods yet gives null. */
  items: T[] | null;
}

/** The API server refused a request or could not be asked. */
export class ApiError extends FindingsError {
  constructor(
    hostName: string,
    request: string,
    readonly reason: string,
    /** The HTTP status, or 0 where there was no answer. */
    readonly status: number,
    readonly causes: readonly string[] = [],
  ) {
    super([
      finding({
        code: status === 0 ? 'apiserver-down' : 'api-request-refused',
        hosts: status === 0 ? [hostName] : [],
        message: `the API server on ${hostName} ${status === 0 ? 'did not answer' : 'refused'} ${request}: ${reason}`,
        fix: 'Mend that cause and run the same command again.',
      }),
    ]);
  }
}

/** For `catch`: passes over these answers, and throws anything else on. */
export function unlessStatus(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof ApiError && statuses.includes(error.status))) throw error;
  };
}

/** Keeps connections open; each is TLS over a stream that starts on the host. */
class TunnelAgent extends Agent {
  constructor(private readonly open: () => Promise<Duplex>) {
    super({ keepAlive: true, maxSockets: MAX_CONNECTIONS, maxFreeSockets: MAX_IDLE_CONNECTIONS });
  }

  override createConnection(_options: unknown, done: (error: Error | null, stream: Duplex) => void): undefined {
    this.open().then(
      (stream) => done(null, stream),
      (error: Error) => done(error, undefined as never),
    );
  }
}

export interface ReadinessProblem {
  readonly reason: string;
  /** By their names in `/readyz`. */
  readonly failedChecks?: readonly string[];
}

/** One API server, as seen from a control-plane host, with that host's admin credentials. */
export class KubeClient {
  private readonly agent: Agent;

  private constructor(
    readonly hostName: string,
    open: () => Promise<Duplex>,
    private readonly signal: AbortSignal,
    private readonly remote: HostReader,
  ) {
    this.agent = new TunnelAgent(open);
  }

  static on(cluster: Cluster, host: ClusterHost, endpoint: Endpoint = localApiServer(cluster)): KubeClient {
    const open = async (): Promise<Duplex> =>
      dialTls(host.remote, endpoint, await readAdminCredentials(host), timeoutSignal(HANDSHAKE_TIMEOUT_MS));
    return new KubeClient(host.name, open, cluster.signal, host.remote);
  }

  async request(method: string, path: string, body?: object, type: string = 'application/json'): Promise<HttpResponse> {
    const { hostName: host, signal } = this;
    const what = `${method} ${path}`;
    const options = { method, path, headers: { 'content-type': type, accept: 'application/json, */*' } };
    const ask = (): Promise<HttpResponse> =>
      traceRequest({ host, kind: 'call', what }, () => this.exchange(options, body && JSON.stringify(body)));
    const isWrite = method !== 'GET' && !path.includes('dryRun=');
    const afterCut = isWrite ? () => Promise.reject(new ConnectionLost([`during ${what}`]).on(host)) : ask;
    try {
      const response = await throughHost(this.remote, ask, { afterCut, signal });
      if (isWrite) publishWrite({ host, what });
      return response;
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof FindingsError ? error : new ApiError(host, what, messageOf(error), 0);
    }
  }

  private exchange(options: RequestOptions, body: string | undefined): Promise<HttpResponse> {
    let movedAt = 0;
    const move = (): void => void (movedAt = waitedMs());
    const wait: Wait = {
      kind: 'work',
      pending: () => 'the API server to answer',
      seconds: SILENCE_SECONDS,
      movedAt: () => movedAt,
      overdue: (seconds) => new Error(`nothing came for ${seconds} s`),
    };
    return (this.remote.waits ?? new Waits(ignore)).during(wait, this.signal, (signal) =>
      untilAborted(httpRequest({ ...options, agent: this.agent, signal }, body, move), signal),
    );
  }

  /** Asks again while the server is busy, or after a passing error where a repeat does no harm. */
  async send<T>(method: string, path: string, body?: object, type?: string): Promise<T> {
    for (let repeats = 0; ; repeats++) {
      const response = await this.request(method, path, body, type);
      if (response.status < 300) return JSON.parse(response.body) as T;
      const refusal = refusalOf(response);
      const pause = pauseBeforeRepeat(method, refusal, repeats);
      if (pause === undefined)
        throw new ApiError(this.hostName, `${method} ${path}`, refusal.message, refusal.status, refusal.causes);
      await sleep(pause, undefined, { signal: this.signal });
    }
  }

  /** Undefined if the object does not exist. */
  get<T>(path: string): Promise<T | undefined> {
    return this.send<T>('GET', path).catch(unlessStatus(NOT_FOUND));
  }

  /** Reads in pages, so that no answer has to hold a large cluster. */
  async list<T>(path: string): Promise<T[]> {
    const firstPage = `${path}${path.includes('?') ? '&' : '?'}limit=${PAGE_SIZE}`;
    let page: Page<T> | undefined = await this.send<Page<T>>('GET', firstPage);
    const items = [...(page.items ?? [])];
    while (page.metadata?.continue) {
      const nextPage: string = `${firstPage}&continue=${encodeURIComponent(page.metadata.continue)}`;
      page = await this.send<Page<T>>('GET', nextPage).catch(unlessStatus(GONE));
      // etcd has dropped the revision that the first page was of.
      if (!page) return (await this.send<Page<T>>('GET', path)).items ?? [];
      items.push(...(page.items ?? []));
    }
    return items;
  }

  async patch(path: string, mergePatch: object): Promise<void> {
    await this.send('PATCH', path, mergePatch, 'application/merge-patch+json');
  }

  /** An object that is gone already is no error. */
  async delete(path: string): Promise<void> {
    await this.send('DELETE', path).catch(unlessStatus(NOT_FOUND));
  }

  /** Why the server is not ready, or undefined if it is. */
  async notReadyBecause(): Promise<string | undefined> {
    return (await this.readinessProblem())?.reason;
  }

  async readinessProblem(): Promise<ReadinessProblem | undefined> {
    try {
      const { status, body } = await this.request('GET', '/readyz');
      if (status === 200) return undefined;
      const failedChecks = Array.from(body.matchAll(/\[-\](\S+)/g), ([, check]) => check!);
      const reason = failedChecks.length > 0 ? `its checks ${failedChecks.join(', ')} fail` : `it answers ${status}`;
      return { reason, failedChecks };
    } catch (error) {
      if (error instanceof ApiError) return { reason: error.reason };
      throw error;
    }
  }

  close(): void {
    this.agent.destroy();
  }
}

async function readAdminCredentials({ remote }: ClusterHost): Promise<TlsCredentials> {
  // The first needs no role binding, so it works on a cluster that is seconds old.
  const files = await readFiles(remote, [`${KUBE_DIR}/super-admin.conf`, `${KUBE_DIR}/admin.conf`]);
  for (const text of files.values()) {
    const { authority, certificate, key } = parseKubeconfig(text);
    if (authority && certificate && key) return { ca: authority, cert: certificate, key };
  }
  throw new Error(`${KUBE_DIR}/admin.conf is missing or damaged`);
}

/** Runs `use` with any API server that is ready. Without one it gives `otherwise()`, or throws. */
export async function withApi<T>(
  cluster: Cluster,
  use: (api: KubeClient) => Promise<T>,
  otherwise?: () => T,
): Promise<T> {
  const evidence: string[] = [];
  const unseen: Finding[] = [];
  for (const host of cluster.controlPlanes) {
    const api = KubeClient.on(cluster, host);
    try {
      const problem = await api.notReadyBecause().catch((error: unknown) => {
        if (cluster.signal.aborted || !(error instanceof FindingsError)) throw error;
        unseen.push(...error.findings);
        return error.message;
      });
      if (problem === undefined) return await use(api);
      evidence.push(`${host.name}: ${problem}`);
    } finally {
      api.close();
    }
  }
  if (unseen.length > 0) throw new FindingsError(unseen);
  if (otherwise) return otherwise();
  const hosts = namesOf(cluster.controlPlanes);
  const fix = 'Run apply again, which waits for the control plane and names the cause.';
  throw new FindingsError([
    finding({ code: 'apiserver-down', hosts, message: 'no API server is ready', evidence, fix }),
  ]);
}
