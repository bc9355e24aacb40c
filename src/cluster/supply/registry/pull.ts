import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { FindingsError } from '../../../core/errors.js';
import { finding } from '../../../core/findings.js';
import type { Architecture } from '../../spec/versions/catalog.js';
import { defaultCacheDir } from '../artifacts/cache-dir.js';
import { appearWhole, sumAfterTransfer } from '../artifacts/cache-files.js';
import { download, DownloadError, explainFailure } from '../../../core/http/download.js';
import { withLock } from '../artifacts/lock.js';
import type { StoreOptions } from '../artifacts/store.js';
import { fileSha256 } from '../artifacts/sums.js';
import { endpointsOf, type RegistrySettings } from './endpoints.js';
import { fetchManifest, runsOn, type Descriptor, type ImageManifest, type Platform } from './manifests.js';
import type { ImageReference } from './reference.js';
import { parseDocument, RegistrySession } from './session.js';

export interface PulledImage {
  readonly name: string;
  readonly manifest: ImageManifest;
  /** The paths of its configuration and layers in the cache, by digest. */
  readonly blobs: ReadonlyMap<string, string>;
}

const MAX_IMAGE_BYTES = 4 * 2 ** 30;

/** Brings an image into the cache from the first of its mirrors, or its registry, that has it whole. */
export async function pullImage(
  image: ImageReference,
  architecture: Architecture,
  settings: RegistrySettings,
  options: StoreOptions = {},
): Promise<PulledImage> {
  const evidence: string[] = [];
  const statuses = new Set<number | undefined>();
  for (const endpoint of endpointsOf(image, settings)) {
    try {
      return await pullFrom(new RegistrySession(endpoint, image.repository), image, architecture, options);
    } catch (error) {
      options.signal?.throwIfAborted();
      const { message, status } = explainFailure(error);
      statuses.add(status);
      evidence.push(`${endpoint.url.replace(/\/\/.*@/, '//')}: ${message}`);
    }
  }
  const message = `cannot pull ${image.name} for ${architecture}`;
  throw new FindingsError([
    finding({ code: 'image-unavailable', subject: 'other', message, evidence, fix: fixFor(statuses) }),
  ]);
}

function fixFor(statuses: ReadonlySet<number | undefined>): string {
  if (statuses.has(401) || statuses.has(403))
    return "Check the image's name, and its registry's login in containerd_registry_auth.";
  return statuses.has(429)
    ? 'Try again later, log in with containerd_registry_auth, or name a mirror in containerd_registries_mirrors.'
    : "Check the image's name and this machine's network or https_proxy, or name a mirror in containerd_registries_mirrors.";
}

async function pullFrom(
  session: RegistrySession,
  image: ImageReference,
  architecture: Architecture,
  options: StoreOptions,
): Promise<PulledImage> {
  const manifest = await fetchManifest(session, image, architecture, options);
  const { config, layers } = manifest;
  if (layers.reduce((bytes, { size }) => bytes + size, config.size) > MAX_IMAGE_BYTES)
    throw new DownloadError(`it is larger than the limit of ${MAX_IMAGE_BYTES / 2 ** 30} GiB`);
  const configFile = await cachedBlob(session, config, image.name, options);
  const platform = parseDocument<Platform>(await readFile(configFile));
  if (!runsOn(platform, architecture))
    throw new DownloadError(`it is built for ${platform.os}/${platform.architecture}`);
  const blobs = new Map([[config.digest, configFile]]);
  for (const layer of layers) blobs.set(layer.digest, await cachedBlob(session, layer, image.name, options));
  return { name: image.name, manifest, blobs };
}

function cachedBlob(
  session: RegistrySession,
  { digest, size }: Descriptor,
  name: string,
  options: StoreOptions,
): Promise<string> {
  const { cacheDir = defaultCacheDir(), emit, signal } = options;
  const sha256 = digest.slice('sha256:'.length);
  const path = resolve(cacheDir, 'blobs', sha256);
  return withLock(`${path}.lock`, { signal }, async () => {
    if (existsSync(path) && (await fileSha256(path)) === sha256) return path;
    await appearWhole(`${path}.part`, path, async (unfinished) => {
      const transfer = { name, emit, signal, maxBytes: Math.max(size, 1 << 20), get: session.get };
      const url = session.urlOf('blobs', digest);
      const found = await sumAfterTransfer(unfinished, sha256, () => download(url, unfinished, transfer));
      if (found !== sha256) throw new DownloadError(`the blob ${digest} came with the digest sha256:${found}`);
    });
    return path;
  });
}
