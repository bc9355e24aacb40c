import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { artifactFor, type ArtifactName, type Platform } from '../../../src/cluster/spec/versions/catalog.js';
import { toValue, type PlainRecord } from '../../../src/values/plain.js';
import { scratchFiles } from '../../support/scratch-files.js';

export const sha256 = (content: Buffer | string) => createHash('sha256').update(content).digest('hex');

export function artifactWith(name: ArtifactName, variables: PlainRecord, platform: Partial<Platform> = {}) {
  const variable = (key: string) => (key in variables ? toValue(variables[key]) : undefined);
  return artifactFor(name, { architecture: 'amd64', glibc: '2.36', ...platform }, variable);
}

/** The header of a Linux program, followed by `body`. */
export function program(body: string, architecture: 'amd64' | 'arm64' = 'amd64') {
  const header = Buffer.alloc(20);
  header.write('\x7fELF\x02\x01', 'latin1');
  header.writeUInt16LE(architecture === 'amd64' ? 62 : 183, 18);
  return Buffer.concat([header, Buffer.from(body)]);
}

export function tarball(files: Record<string, Buffer | string>, { gzip = true, members = Object.keys(files) } = {}) {
  return execFileSync('tar', [gzip ? '-czf' : '-cf', '-', '-C', scratchFiles(files), ...members]);
}

type Handler = (request: IncomingMessage, response: ServerResponse) => void;

/** Serves files as GitHub does: by a redirect to a signed URL, which honours ranges. */
export class Publisher {
  readonly files = new Map<string, Buffer | string>();
  /** Each answers one request for a file's bytes in place of the server. */
  readonly faults: Handler[] = [];
  /** The requests for files' bytes. */
  readonly requests: { path: string; range?: string; authorization?: string }[] = [];
  private readonly server = createServer((request, response) => this.answer(request, response));
  url = '';

  async start() {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  async stop() {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
  }

  private answer(request: IncomingMessage, response: ServerResponse): void {
    const { pathname: path, search } = new URL(request.url!, this.url);
    const content = this.files.get(path);
    if (content === undefined) return void response.writeHead(404).end();
    if (!search) return void response.writeHead(302, { location: `${path}?signature=1` }).end();

    const { range, authorization } = request.headers;
    this.requests.push({ path, range, authorization });
    const fault = this.faults.shift();
    if (fault) return fault(request, response);
    const rest = Buffer.from(content).subarray(Number(/\d+/.exec(range ?? '0')));
    if (range && rest.length === 0) return void response.writeHead(416).end();
    response.writeHead(range ? 206 : 200, { 'content-length': rest.length }).end(rest);
  }
}
