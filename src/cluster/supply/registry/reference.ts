import { InputError } from '../../../core/errors.js';
import { fullImageName } from '../artifacts/image-archives.js';

export interface ImageReference {
  readonly registry: string;
  readonly repository: string;
  /** The digest if there is one, else the tag. */
  readonly version: string;
  readonly isDigest: boolean;
  /** What containerd looks the image up by: in full, and without the tag beside a digest. */
  readonly name: string;
}

const REFERENCE =
  /^([\w.-]+(?::\d+)?)\/([a-z0-9][\w.-]*(?:\/[a-z0-9][\w.-]*)*)(?::(\w[\w.-]{0,127}))?(?:@(sha256:[0-9a-f]{64}))?$/;

/** Each image once, however it is spelled. */
export function parseImages(images: readonly string[]): ImageReference[] {
  return [...new Map(images.map(parseImage).map((image) => [image.name, image])).values()];
}

export function parseImage(image: string): ImageReference {
  const [, registry, path, tag = 'latest', digest] = REFERENCE.exec(fullImageName(image)) ?? [];
  if (!registry || !path)
    throw new InputError(`${image} is not the name of an image`, {
      code: 'image-unavailable',
      fix: 'Write it as REGISTRY/NAME:TAG or REGISTRY/NAME@sha256:DIGEST.',
    });
  const repository = registry === 'docker.io' && !path.includes('/') ? `library/${path}` : path;
  const name = `${registry}/${repository}${digest ? `@${digest}` : `:${tag}`}`;
  return { registry, repository, version: digest ?? tag, isDigest: digest !== undefined, name };
}
