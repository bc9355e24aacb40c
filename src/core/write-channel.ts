import { channel } from 'node:diagnostics_channel';

export interface Write {
  readonly host: string;
  /** The command or the request. Never its input, which may hold a key. */
  readonly what: string;
}

/** Every write to a host, to etcd's membership or to the API is published here once it has been answered. */
const WRITE_CHANNEL = 'tsprov:write';

const writes = channel(WRITE_CHANNEL);

export function publishWrite(write: Write): void {
  writes.publish(write);
}
