import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Etcd3, IOptions } from 'etcd3';
import { InputError, messageOf } from '../../../core/errors.js';
import { traceRequest } from '../../../core/request-channel.js';
import { withDeadline } from '../../../transport/abort.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import { readFiles } from '../../hosts/read.js';
import { dialTls, type TlsCredentials } from '../../hosts/tls.js';
import { throughHost } from '../../hosts/tunnel.js';
import { localEtcd, type Endpoint } from '../../spec/addresses/endpoints.js';
import { etcdAuthorityPaths, etcdLeafPaths, type EtcdPlace } from '../../spec/layout.js';

/** The paths of a client's CA, certificate and key on the host. */
export type CredentialFiles = Readonly<Record<keyof TlsCredentials, string>>;

export function etcdCredentialFiles(use: 'admin' | 'node', host: EtcdPlace): CredentialFiles {
  const { certificate, key } = etcdLeafPaths(use, host);
  return { ca: etcdAuthorityPaths(host).certificate, cert: certificate, key };
}

export interface EtcdAccess {
  /** etcdctl's by default. */
  readonly files?: CredentialFiles;
  /** The host's own member by default. */
  readonly endpoint?: Endpoint;
  /** For the handshake, and for each call. */
  readonly timeoutMs?: number;
  /** For calls that may take longer than that. */
  readonly callMs?: number;
  /** Ends a long call when the member no longer answers pings. Not for a stream, behind which those would queue. */
  readonly pings?: boolean;
  /** For calls that are not to be repeated after a lost connection. */
  readonly isOnce?: boolean;
  /** Completes "etcd to ...". */
  readonly what?: string;
  readonly signal?: AbortSignal;
}

/** The connection ended under a call, which says nothing of whether the member or the path to it failed. */
export class ConnectionClosed extends Error {}

/** etcd's own authentication has turned the certificate's user away. */
export async function isDenial(error: unknown): Promise<boolean> {
  return error instanceof (await import('etcd3')).EtcdPermissionDeniedError;
}

const DEFAULT_TIMEOUT_MS = 4000;
const CHANNEL = {
  'grpc.enable_http_proxy': 0,
  'grpc.max_receive_message_length': -1,
  // With HTTP/2's own 64 KiB, a snapshot comes at 0.6 MB/s from a host that is 50 ms away.
  'grpc-node.flow_control_window': 2 ** 20,
};
/** etcd hangs up on a client that pings more often than every five seconds. */
const PINGS = { 'grpc.keepalive_time_ms': 10_000, 'grpc.keepalive_timeout_ms': 30_000 };

type FaultPolicy = NonNullable<NonNullable<IOptions['faultHandling']>['global']>;

// etcd3's own policies repeat membership changes blindly, and its breaker hides the first error.
const tryOnce = { execute: (call: () => unknown) => Promise.resolve().then(call) } as unknown as FaultPolicy;

/** Runs `use` with an etcd3 client whose connection starts on the host. A FindingsError is no fault of the member. */
export function withEtcd<T>(host: ClusterHost, access: EtcdAccess, use: (client: Etcd3) => Promise<T>): Promise<T> {
  const noRepeat = access.isOnce && { afterCut: (error: unknown) => Promise.reject(error) };
  return throughHost(host.remote, () => withClient(host, access, use), { ...noRepeat, signal: access.signal });
}

/**
 * TLS is done here, and etcd3 gets a private unix socket: gRPC would hide why a handshake failed, and cannot verify
 * an IP address through a tunnel.
 */
async function withClient<T>(host: ClusterHost, access: EtcdAccess, use: (client: Etcd3) => Promise<T>): Promise<T> {
  const { endpoint = localEtcd(host), timeoutMs = DEFAULT_TIMEOUT_MS, callMs = timeoutMs, signal } = access;
  const files = access.files ?? etcdCredentialFiles('admin', host);
  const [credentials, { Etcd3 }] = await Promise.all([readCredentials(host, files), import('etcd3')]);
  const options = { ...credentials, ALPNProtocols: ['h2'] };
  const reason = (): Error => new DOMException('the member did not answer in time', 'TimeoutError');
  const secured = await withDeadline({ milliseconds: timeoutMs, reason, parent: signal }, (deadline) =>
    dialTls(host.remote, endpoint, options, deadline),
  );
  let tlsError: Error | undefined;
  secured.on('error', (error: Error) => (tlsError = error));

  const folder = await mkdtemp(join(tmpdir(), 'tsprov-etcd-'));
  const path = join(folder, 's');
  const server = createServer((local) => {
    server.close();
    local.on('error', () => secured.destroy());
    secured.on('close', () => local.destroy());
    if (secured.destroyed) local.destroy();
    else local.pipe(secured).pipe(local);
  });
  const client = new Etcd3({
    hosts: `unix:${path}`,
    grpcOptions: { ...CHANNEL, ...(access.pings && PINGS) },
    defaultCallOptions: ({ isStream }) => (isStream ? {} : { deadline: Date.now() + callMs }),
    faultHandling: { global: tryOnce, host: () => tryOnce },
  });
  const hangUp = (): void => void secured.destroy();
  signal?.addEventListener('abort', hangUp);
  try {
    signal?.throwIfAborted();
    await once(server.listen(path), 'listening');
    return await traceRequest({ host: host.name, kind: 'call', what: `etcd to ${access.what ?? 'answer'}` }, () =>
      use(client),
    );
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof InputError || !(secured.destroyed || secured.readableEnded)) throw error;
    throw new ConnectionClosed(messageOf(tlsError ?? error), { cause: error });
  } finally {
    signal?.removeEventListener('abort', hangUp);
    client.close();
    server.close();
    secured.destroy();
    await rm(folder, { recursive: true, force: true });
  }
}

export async function readCredentials({ remote }: ClusterHost, named: CredentialFiles): Promise<TlsCredentials> {
  const paths = [named.ca, named.cert, named.key];
  const files = await readFiles(remote, paths);
  const [ca, cert, key] = paths.map((path) => files.get(path));
  if (!ca || !cert || !key) throw new Error(`${paths.filter((path) => !files.get(path)).join(', ')} missing`);
  return { ca, cert, key };
}
