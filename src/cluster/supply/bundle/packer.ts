import { InputError } from '../../../core/errors.js';
import type { Architecture, Download } from '../../spec/versions/catalog.js';
import type { ImageArchive } from '../artifacts/image-archives.js';
import { streamSha256 } from '../artifacts/sums.js';
import type { PulledImage } from '../registry/pull.js';
import { FORMAT, identityOf, INDEX_NAME, labelOf, memberName } from './format.js';
import type { ArchiveEntry, ArtifactEntry, BundleIndex, Entry } from './format.js';
import { bytesContent, fileContent, jsonContent, MAX_MEMBER_BYTES, tarContent, type Content } from './tar-format.js';

const blobName = (digest: string): string => `blobs/${digest.replace(':', '/')}`;

/**
 * What `ctr images import` takes. The name leads straight to one platform's manifest, also where it holds the digest
 * of an index: containerd looks an image up by its name, and may refuse an index whose other platforms are absent.
 */
async function ociArchive({ name, manifest, blobs }: PulledImage): Promise<Content> {
  const manifests = [{ ...manifest.descriptor, annotations: { 'io.containerd.image.name': name } }];
  const members = new Map([
    ['oci-layout', jsonContent({ imageLayoutVersion: '1.0.0' })],
    ['index.json', jsonContent({ schemaVersion: 2, manifests })],
    [blobName(manifest.descriptor.digest), bytesContent(manifest.bytes)],
  ]);
  for (const [digest, path] of blobs) members.set(blobName(digest), await fileContent(path));
  return tarContent(members);
}

/** Without repeats, and in an order that does not depend on which download ended first. */
function listed<E extends ArtifactEntry | ArchiveEntry>(entries: readonly E[]): E[] {
  const byKey = new Map(entries.map((entry) => [`${labelOf(entry)} ${entry.sha256}`, entry]));
  return [...byKey.keys()].sort().map((key) => byKey.get(key)!);
}

/** Puts a bundle together from files that stay where they are until it is written. */
export class Packer {
  private readonly artifacts: ArtifactEntry[] = [];
  private readonly archives: ArchiveEntry[] = [];
  private readonly contents = new Map<string, Content>();

  async addArtifact(artifact: Download, path: string): Promise<void> {
    this.artifacts.push({ ...identityOf(artifact), ...(await this.keep(await fileContent(path))) });
  }

  async addImage(image: PulledImage, architecture: Architecture): Promise<void> {
    const images = [{ name: image.name, digest: image.manifest.descriptor.digest }];
    this.archives.push({ name: image.name, architecture, images, ...(await this.keep(await ociArchive(image))) });
  }

  async addArchive({ name, path, size, images }: ImageArchive): Promise<void> {
    if (size > MAX_MEMBER_BYTES)
      throw new InputError('an archive in a bundle must be smaller than 8 GiB', {
        position: { file: path },
        code: 'artifact-unavailable',
        fix: 'Save its images in several archives.',
      });
    this.archives.push({ name, architecture: null, images, ...(await this.keep(await fileContent(path))) });
  }

  pack(): { index: BundleIndex; content: Content } {
    const index = { format: FORMAT, artifacts: listed(this.artifacts), archives: listed(this.archives) };
    const files = [...index.artifacts, ...index.archives].map(
      (entry) => [memberName(entry), this.contents.get(entry.sha256)!] as const,
    );
    return { index, content: tarContent(new Map([[INDEX_NAME, jsonContent(index)], ...files])) };
  }

  private async keep(content: Content): Promise<Pick<Entry, 'sha256' | 'size'>> {
    const sha256 = await streamSha256(content.read());
    this.contents.set(sha256, content);
    return { sha256, size: content.size };
  }
}
