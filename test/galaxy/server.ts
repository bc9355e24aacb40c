// A Galaxy server on loopback, after the published API: v1 for roles, and v2 or v3 for collections.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { Header, type HeaderData } from 'tar';

export const sha256 = (content: string | Buffer) => createHash('sha256').update(content).digest('hex');

export type Member = string | HeaderData;

/** Writes whatever it is given, which no packer would. */
export function archive(members: Record<string, Member>): Buffer {
  const blocks = Object.entries(members).flatMap(([path, member]) => {
    const content = Buffer.from(typeof member === 'string' ? member : '');
    const fields = typeof member === 'string' ? {} : member;
    const header = new Header({ path, type: 'File', mode: 0o644, size: content.length, mtime: new Date(0), ...fields });
    header.encode();
    return [header.block!, content, Buffer.alloc(-content.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

/** `altered` is packed over the files after their sums are taken. */
export function collectionArchive(
  fullName: string,
  version: string,
  { dependencies = {}, files = { 'README.md': version } as Record<string, string>, altered = {} } = {},
): Buffer {
  const [namespace, name] = fullName.split('.');
  const entry = (name: string, content?: string) =>
    content === undefined
      ? { name, ftype: 'dir', chksum_type: null, chksum_sha256: null, format: 1 }
      : { name, ftype: 'file', chksum_type: 'sha256', chksum_sha256: sha256(content), format: 1 };
  const folders = [...new Set(['.', ...Object.keys(files).map(dirname)])];
  const entries = [...folders.map((path) => entry(path)), ...Object.entries(files).map((file) => entry(...file))];
  const list = JSON.stringify({ files: entries, format: 1 });
  const manifest = {
    collection_info: { namespace, name, version, dependencies },
    file_manifest_file: entry('FILES.json', list),
    format: 1,
  };
  const made = Object.fromEntries(folders.slice(1).map((path) => [path, { type: 'Directory', mode: 0o755 }]));
  return archive({ 'MANIFEST.json': JSON.stringify(manifest), 'FILES.json': list, ...made, ...files, ...altered });
}

export function roleArchive(version: string, meta = 'dependencies: []'): Buffer {
  return archive({ [`repo-${version}/meta/main.yml`]: meta, [`repo-${version}/tasks/main.yml`]: `# ${version}` });
}

export interface Content {
  /** By name and version, the dependencies. */
  readonly collections?: Record<string, Record<string, Record<string, string>>>;
  /** By name and version, meta/main.yml. */
  readonly roles?: Record<string, Record<string, string>>;
  /** By name under /files/. One takes the place of a release's archive, but not of its sum. */
  readonly files?: Record<string, Buffer>;
  /** The files of every collection. */
  readonly payload?: Record<string, string>;
  readonly api?: 'v2' | 'v3';
  readonly authorization?: string;
  /** Where the downloads are, if not here. */
  readonly downloads?: string;
}

const PAGE = 2;

export async function startGalaxy(content: Content) {
  const { collections = {}, roles = {}, api = 'v3' } = content;
  const archives = new Map<string, Buffer>();
  for (const [name, versions] of Object.entries(collections)) {
    for (const [version, dependencies] of Object.entries(versions))
      archives.set(
        `${name}-${version}.tar.gz`,
        collectionArchive(name, version, { dependencies, files: content.payload }),
      );
  }
  for (const [name, versions] of Object.entries(roles)) {
    for (const [version, meta] of Object.entries(versions))
      archives.set(`${name}-${version}.tar.gz`, roleArchive(version, meta));
  }
  const linkTo = (name: string, version: string) => `${content.downloads ?? url}/files/${name}-${version}.tar.gz`;

  function answer({ pathname, searchParams }: URL): Buffer | object | undefined {
    const page = (all: object[]) => {
      const offset = Number(searchParams.get('offset'));
      const next = offset + PAGE < all.length ? `${pathname}?offset=${offset + PAGE}` : null;
      const entries = all.slice(offset, offset + PAGE);
      if (pathname.includes('/v3/')) return { meta: { count: all.length }, links: { next }, data: entries };
      return { count: all.length, next: next && url + next, next_link: next, results: entries };
    };
    if (pathname === '/api/') return { available_versions: { v1: 'v1/', [api]: `${api}/` } };
    const [, file] = /^\/files\/(.+)/.exec(pathname) ?? [];
    if (file) return content.files?.[file] ?? archives.get(file);
    if (pathname === '/api/v1/roles/') {
      const [owner, name] = [searchParams.get('owner__username'), searchParams.get('name')];
      const id = Object.keys(roles).indexOf(`${owner}.${name}`) + 1;
      return page(id ? [{ id, name, github_user: owner, github_repo: name, github_branch: 'main' }] : []);
    }
    const [, id] = /^\/api\/v1\/roles\/(\d+)\/versions\/$/.exec(pathname) ?? [];
    if (id) {
      const [role, versions] = Object.entries(roles)[Number(id) - 1]!;
      return page(Object.keys(versions).map((name) => ({ name, download_url: linkTo(role, name) })));
    }
    const [, namespace, name, list, version] =
      new RegExp(`^/api/${api}/collections/(\\w+)/(\\w+)/(versions/)?(?:([^/]+)/)?$`).exec(pathname) ?? [];
    const versions = collections[`${namespace}.${name}`];
    if (!versions) return undefined;
    if (!list) return { name, namespace, created_at: '2020-01-01', updated_at: '2020-01-01', modified: '2020-01-01' };
    if (!version) return page(Object.keys(versions).map((each) => ({ version: each })));
    return {
      ...{ version, href: pathname, namespace: { name: namespace }, collection: { name }, signatures: [] },
      download_url: linkTo(`${namespace}.${name}`, version),
      artifact: { sha256: sha256(archives.get(`${namespace}.${name}-${version}.tar.gz`)!) },
      metadata: { dependencies: versions[version] },
    };
  }

  const requests: { path: string; authorization: string | undefined }[] = [];
  async function serve(request: IncomingMessage, response: ServerResponse) {
    const { authorization } = request.headers;
    requests.push({ path: request.url!, authorization });
    if (request.url === '/sso') {
      const refresh = new URLSearchParams(await text(request)).get('refresh_token');
      return response.end(JSON.stringify({ access_token: `for-${refresh}`, expires_in: 900 }));
    }
    if (content.authorization && authorization !== content.authorization) return response.writeHead(401).end('{}');
    const body = answer(new URL(request.url!, url));
    response.writeHead(body ? 200 : 404).end(Buffer.isBuffer(body) ? body : JSON.stringify(body ?? {}));
  }
  const server = createServer((request, response) => void serve(request, response));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests };
}
