import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { sign, X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { sha256, tarball } from '../cluster/artifacts/publisher.js';
import { needProgram } from './programs.js';
import { scratchFiles } from './scratch-files.js';

export const LOGIN = { username: 'ops', password: 'p4ss:wörd' };
const PASSWORD_HASH = '$2b$04$IR2loU6UYGkYV92FMiQYOOMkiCgQAPqgbaCMZl4cX15/WuHPgDKEC';
const BASIC = `Basic ${Buffer.from(`${LOGIN.username}:${LOGIN.password}`).toString('base64')}`;

export async function serve(listener: RequestListener, address = '127.0.0.1') {
  const server = createServer(listener);
  await once(server.listen(0, address), 'listening');
  const stop = () => server.close().closeAllConnections();
  return { url: `http://${address}:${(server.address() as AddressInfo).port}`, server, stop };
}

async function selfSigned() {
  await needProgram('openssl');
  const folder = scratchFiles({});
  const [certificate, key] = [join(folder, 'certificate'), join(folder, 'key')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=registry'.split(' ');
  execFileSync('openssl', [...request, '-keyout', key, '-out', certificate], { stdio: 'ignore' });
  return { certificate, key };
}

/** Lets anybody pull what is under `public/`, and LOGIN the rest. */
async function tokenService() {
  const { certificate, key } = await selfSigned();
  const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
  const header = { alg: 'ES256', x5c: [new X509Certificate(readFileSync(certificate)).raw.toString('base64')] };
  const server = await serve(({ url, headers }, response) => {
    if (headers.authorization && headers.authorization !== BASIC) return void response.writeHead(401).end();
    const query = new URLSearchParams(url!.split('?')[1]);
    const [type, name, action] = query.get('scope')!.split(':');
    const access = headers.authorization || name!.startsWith('public/') ? [{ type, name, actions: [action] }] : [];
    const claims = { iss: 'test', aud: query.get('service'), exp: Math.round(Date.now() / 1000) + 300, access };
    const text = `${encode(header)}.${encode(claims)}`;
    const signature = sign('sha256', Buffer.from(text), { key: readFileSync(key), dsaEncoding: 'ieee-p1363' });
    response.end(JSON.stringify({ token: `${text}.${signature.toString('base64url')}` }));
  });
  return { ...server, token: { realm: server.url, service: 'registry', issuer: 'test', rootcertbundle: certificate } };
}

export type Registry = Awaited<ReturnType<typeof startRegistry>>;

/** Debian's docker-registry. One that shares the `storage` of an open one needs no login to be filled. */
export async function startRegistry(
  kind: 'open' | 'basic' | 'bearer' | 'tls' = 'open',
  storage = scratchFiles({}),
  address = '127.0.0.1',
) {
  await needProgram('docker-registry');
  const folder = scratchFiles({ htpasswd: `${LOGIN.username}:${PASSWORD_HASH}\n` });
  const tokens = kind === 'bearer' ? await tokenService() : undefined;
  const htpasswd = { realm: 'test', path: join(folder, 'htpasswd') };
  const configuration = {
    version: '0.1',
    log: { accesslog: { disabled: true } },
    storage: { filesystem: { rootdirectory: storage } },
    http: { addr: `${address}:0`, tls: kind === 'tls' ? await selfSigned() : undefined },
    auth: kind === 'basic' ? { htpasswd } : tokens && { token: tokens.token },
  };
  writeFileSync(join(folder, 'config.yml'), JSON.stringify(configuration));
  const child = spawn('docker-registry', ['serve', join(folder, 'config.yml')], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const ended = once(child, 'exit');
  let log = '';
  const host = await new Promise<string>((resolve, reject) => {
    child.stderr.on('data', (chunk) => {
      const found = /listening on ([\d.]+:\d+)/.exec((log += chunk));
      if (found) resolve(found[1]!);
    });
    ended.then(() => reject(new Error(log)), reject);
  });
  const url = `${kind === 'tls' ? 'https' : 'http'}://${host}`;
  async function stop() {
    child.kill();
    tokens?.stop();
    await ended;
  }
  return { host, url, storage, stop };
}

const described = (mediaType: string, bytes: Buffer) => ({
  mediaType,
  digest: `sha256:${sha256(bytes)}`,
  size: bytes.length,
});

export async function pushBlob({ url }: Registry, repository: string, body: Buffer) {
  const { headers } = await fetch(`${url}/v2/${repository}/blobs/uploads/`, { method: 'POST' });
  const response = await fetch(`${headers.get('location')}&digest=sha256:${sha256(body)}`, { method: 'PUT', body });
  assert.equal(response.status, 201, await response.text());
}

export async function pushManifest({ url }: Registry, repository: string, tag: string, manifest) {
  const body = Buffer.from(JSON.stringify({ schemaVersion: 2, ...manifest }));
  const headers = { 'content-type': manifest.mediaType };
  const response = await fetch(`${url}/v2/${repository}/manifests/${tag}`, { method: 'PUT', headers, body });
  assert.equal(response.status, 201, await response.text());
  return described(manifest.mediaType, body);
}

export const MEDIA_TYPES = {
  oci: ['config.v1+json', 'layer.v1.tar', 'manifest.v1+json', 'index.v1+json'].map(
    (kind) => `application/vnd.oci.image.${kind}`,
  ),
  docker: [
    'container.image.v1+json',
    'image.rootfs.diff.tar',
    'distribution.manifest.v2+json',
    'distribution.manifest.list.v2+json',
  ].map((kind) => `application/vnd.docker.${kind}`),
};

/** A tiny image, with an index if it has several processors. Gives the digest of its tag, and each one's layer. */
export async function pushImage(
  registry: Registry,
  image: string,
  architectures = ['amd64'],
  style: keyof typeof MEDIA_TYPES = 'oci',
) {
  const [repository, tag] = image.split(':') as [string, string];
  const [configType, layerType, mediaType, indexType] = MEDIA_TYPES[style];
  const [manifests, layers] = [[], {}];
  for (const architecture of architectures) {
    const layer = (layers[architecture] = tarball({ about: `${image} ${architecture}` }, { gzip: false }));
    const platform = { os: 'linux', architecture };
    const rootfs = { type: 'layers', diff_ids: [`sha256:${sha256(layer)}`] };
    const config = Buffer.from(JSON.stringify({ ...platform, rootfs }));
    for (const blob of [layer, config]) await pushBlob(registry, repository, blob);
    const manifest = { mediaType, config: described(configType, config), layers: [described(layerType, layer)] };
    manifests.push({ ...(await pushManifest(registry, repository, tag, manifest)), platform });
  }
  const index = { mediaType: indexType, manifests };
  const { digest } = manifests.length > 1 ? await pushManifest(registry, repository, tag, index) : manifests[0];
  return { digest, layers };
}
