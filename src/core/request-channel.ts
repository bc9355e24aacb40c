import { tracingChannel } from 'node:diagnostics_channel';

export interface HostRequest {
  readonly host: string;
  readonly kind: 'read' | 'write' | 'dial' | 'lock' | 'call';
  /** The command, the endpoint or the call. Never its input, which may hold a key. */
  readonly what: string;
}

/** Whatever is asked of a host, or of etcd or the API through one, is traced here from its start to its answer. */
const requests = tracingChannel<unknown, HostRequest>('tsprov:request');

export function traceRequest<T>(request: HostRequest, send: () => Promise<T>): Promise<T> {
  return requests.tracePromise(send, request) as unknown as Promise<T>;
}
