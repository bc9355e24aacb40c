import { createHash } from 'node:crypto';
import type { Architecture } from '../../spec/versions/catalog.js';
import { DownloadError, withRetries, type DownloadOptions } from '../../../core/http/download.js';
import type { ImageReference } from './reference.js';
import { documentOf, parseDocument, type RegistrySession } from './session.js';

export interface Descriptor {
  readonly mediaType: string;
  readonly digest: string;
  readonly size: number;
}

export interface Platform {
  readonly os?: string;
  readonly architecture?: string;
}

/** The manifest of an image for one platform. */
export interface ImageManifest {
  readonly descriptor: Descriptor;
  readonly bytes: Buffer;
  readonly config: Descriptor;
  readonly layers: readonly Descriptor[];
}

interface Document {
  readonly mediaType: string;
  readonly manifests: readonly (Descriptor & { readonly platform?: Platform })[];
  readonly config: Descriptor;
  readonly layers: readonly Descriptor[];
}

const OCI_MANIFEST = 'application/vnd.oci.image.manifest.v1+json';
const ACCEPTED = [
  OCI_MANIFEST,
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.docker.distribution.manifest.v2+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
];

export function runsOn(platform: Platform | undefined, architecture: Architecture): boolean {
  return platform?.os === 'linux' && platform.architecture === architecture;
}

/** A digest becomes a file's name and part of a URL. */
function checked(descriptor: Descriptor | undefined): Descriptor {
  if (descriptor && /^sha256:[0-9a-f]{64}$/.test(descriptor.digest) && Number.isSafeInteger(descriptor.size))
    return descriptor;
  throw new DownloadError('its manifest is not that of an OCI or Docker image with SHA-256 digests');
}

export async function fetchManifest(
  session: RegistrySession,
  { name, version }: ImageReference,
  architecture: Architecture,
  { emit, signal }: Pick<DownloadOptions, 'emit' | 'signal'>,
): Promise<ImageManifest> {
  const read = (wanted: string): Promise<Partial<Document> & { bytes: Buffer; digest: string }> =>
    withRetries({ name, emit, signal }, async () => {
      const headers = { accept: ACCEPTED.join(', ') };
      const bytes = await documentOf(await session.get(session.urlOf('manifests', wanted), { headers, signal }));
      const digest = `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
      if (wanted.startsWith('sha256:') && digest !== wanted)
        throw new DownloadError(`the manifest ${wanted} came with the digest ${digest}`);
      return { ...parseDocument<Document>(bytes), bytes, digest };
    });
  let found = await read(version);
  if (found.manifests) {
    const entry = found.manifests.find(({ platform }) => runsOn(platform, architecture));
    if (!entry) throw new DownloadError(`it has no build for linux/${architecture}`);
    found = await read(checked(entry).digest);
  }
  const { mediaType = OCI_MANIFEST, bytes, digest, config, layers = [] } = found;
  const descriptor = { mediaType, digest, size: bytes.length };
  return { descriptor, bytes, config: checked(config), layers: layers.map(checked) };
}
