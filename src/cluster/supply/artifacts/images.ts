import { posix } from 'node:path';
import type { ActivitySink } from '../../../core/events.js';
import { sh, type Command } from '../../../transport/command.js';
import type { Host, HostReader } from '../../../transport/host.js';
import type { HostSettings } from '../../spec/variables.js';
import type { ArchivedImage, ImageArchive } from './image-archives.js';
import { progressStream, requireSuccess, sendEach } from './push.js';

export { imageArchives, type ArchivedImage, type ImageArchive } from './image-archives.js';

/** Whether only a control-plane host can have a use for the archive. */
export function isControlPlaneArchive({ images }: ImageArchive): boolean {
  return images.every(({ name }) => /\/kube-(apiserver|controller-manager|scheduler)[:@]/.test(name));
}

export function isEtcdArchive({ images }: ImageArchive): boolean {
  return images.every(({ name }) => /\/coreos\/etcd[:@]/.test(name));
}

/** Whether it holds only Kubernetes' own images, of another release. */
export function isOfOtherRelease({ images }: ImageArchive, version: string): boolean {
  const releases = images.map(
    ({ name }) => /\/kube-(?:apiserver|controller-manager|scheduler|proxy):v(.+)$/.exec(name)?.[1],
  );
  return releases.every((release) => release !== undefined && release !== version);
}

function ctr(binDir: string): Command {
  return sh`${posix.join(binDir, 'ctr')} --namespace k8s.io`;
}

/** The archives with an image that the host lacks or has with other content: all, until containerd runs. */
export async function missingImages(
  host: HostReader,
  archives: readonly ImageArchive[],
  binDir: string,
): Promise<ImageArchive[]> {
  return archives.length === 0 ? [] : lackingArchives(archives, await listImages(host, binDir));
}

/** Empty until containerd runs. Without its socket, ctr would wait ten seconds. */
export async function listImages(host: HostReader, binDir: string): Promise<string> {
  return (await host.read(sh`[ -S /run/containerd/containerd.sock ] && ${ctr(binDir)} images list`)).stdout;
}

/** `listing` is the output of `ctr images list`, where an image is also listed under its configuration's digest. */
export function lackingArchives(archives: readonly ImageArchive[], listing: string): ImageArchive[] {
  const rows = listing.split('\n').map((row) => row.split(/\s+/));
  const targets = new Map(rows.map(([name, , digest]) => [name, digest]));
  const isPresent = ({ name, digest }: ArchivedImage): boolean =>
    targets.has(name) && [digest, targets.get(digest)].includes(targets.get(name));
  return archives.filter(({ images }) => !images.every(isPresent));
}

/** Streams each archive into containerd. Nothing is stored on the host on the way. */
export async function importImages(
  host: Host,
  archives: readonly ImageArchive[],
  { bin_dir: binDir, containerd_snapshotter: snapshotter }: Pick<HostSettings, 'bin_dir' | 'containerd_snapshotter'>,
  emit?: ActivitySink,
  signal?: AbortSignal,
): Promise<void> {
  await sendEach(archives, async (archive) => {
    const decompress = /^[^/]*\.t?gz$/.test(archive.name) ? sh`gzip -dc |` : sh``;
    const stdin = progressStream(archive, emit);
    try {
      const pending = (): string => `containerd to import ${archive.name}`;
      const command = sh`${decompress} CONTAINERD_SNAPSHOTTER=${snapshotter} ${ctr(binDir)} images import -`;
      const result = await host.run(command, { stdin, signal, pending });
      requireSuccess(result, `containerd cannot import ${archive.start ? archive.name : archive.path}`);
    } finally {
      stdin.destroy();
    }
  });
}
