import { InputError } from '../../core/errors.js';
import { valueAt } from '../../playbook/collections.js';
import { isDict, type Dict, type Value } from '../../values/value.js';
import { textAt, type GalaxyServer } from '../server.js';
import type { Session } from '../session.js';
import { isVersion, newestFirst } from './ranges.js';

/** A version of a collection on a server. */
export interface Listed {
  readonly name: string;
  readonly version: string;
  readonly server: GalaxyServer;
  readonly url: string;
}

export interface Release {
  readonly downloadUrl: string;
  readonly sha256: string | undefined;
  readonly dependencies: Dict;
}

/** Newest first. Of a version that several servers have, the first server's counts. */
export async function listVersions(
  name: string,
  servers: readonly GalaxyServer[],
  { emit }: Session,
): Promise<Listed[]> {
  const found = new Map<string, Listed>();
  const failures: InputError[] = [];
  for (const outcome of await Promise.allSettled(servers.map((server) => versionsOn(server, name)))) {
    if (outcome.status === 'rejected') {
      if (!(outcome.reason instanceof InputError)) throw outcome.reason;
      failures.push(outcome.reason);
    } else {
      for (const listed of outcome.value) if (!found.has(listed.version)) found.set(listed.version, listed);
    }
  }
  if (failures[0] && found.size === 0) throw failures[0];
  for (const { message } of failures) emit({ type: 'warning', message: `${message}. It is passed over for ${name}.` });
  return [...found.values()].sort((one, other) => newestFirst(one.version, other.version));
}

async function versionsOn(server: GalaxyServer, name: string): Promise<Listed[]> {
  const api = await server.api('v3', 'v2');
  if (api === undefined) return [];
  const url = `${api}collections/${name.replace('.', '/')}/versions/`;
  const entries = await server.list(`${url}?${api.endsWith('/v2/') ? 'page_size' : 'limit'}=100`);
  const versions = entries.map((entry) => textAt(entry, 'version') ?? '').filter(isVersion);
  return versions.map((version) => ({ name, version, server, url: `${url}${version}/` }));
}

export async function readRelease({ name, version, server, url }: Listed): Promise<Release> {
  const data = await server.document(url);
  const link = textAt(data, 'download_url');
  if (link === undefined) throw server.fault(`lists ${name} ${version}, but gives no download for it`);
  const dependencies = valueAt(data, 'metadata', 'dependencies');
  return {
    downloadUrl: server.link(link, url),
    sha256: textAt(data, 'artifact', 'sha256'),
    dependencies: isDict(dependencies) ? dependencies : new Map<Value, Value>(),
  };
}
