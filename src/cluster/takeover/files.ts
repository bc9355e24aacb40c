import { adoptedKubeletFiles } from '../components/kubelet/adopted.js';
import { hasMirrorFiles, adoptedContainerdFiles, adoptedMirrorFile } from '../components/runtime/adopted.js';
import { fileDiff, onHost, type Change } from '../hosts/change.js';
import { hostNamed, type Cluster, type ClusterHost } from '../hosts/cluster.js';
import { readFiles } from '../hosts/read.js';
import { writeFiles, type HostFile } from '../hosts/write.js';
import { KUBESPRAY_FILES, type Adoption } from '../spec/adoption.js';

export const ADOPTED_PARTS = ['containerd', 'kubelet'] as const;

/** By this file kubespray knows a node that has joined, and does not reset it. */
const JOINED_MARK = '/var/lib/kubelet/config.yaml';

async function containerdFiles(cluster: Cluster, host: ClusterHost, adoption: Adoption): Promise<HostFile[]> {
  const registries = hasMirrorFiles(adoption) ? host.settings.containerd_registries_mirrors : [];
  const paths = registries.map(({ prefix }) => `/etc/containerd/certs.d/${prefix}/hosts.toml`);
  const installed = await readFiles(host.remote, paths);
  const mirrors = paths.flatMap((path, index) => {
    const content = adoptedMirrorFile(registries[index]!, installed.get(path));
    return content === undefined ? [] : { path, content, mode: '0640' };
  });
  return [...adoptedContainerdFiles(cluster, host, adoption), ...mirrors];
}

function kubeletFiles(cluster: Cluster, host: ClusterHost, adoption: Adoption): HostFile[] {
  const files = adoptedKubeletFiles(cluster, host, adoption);
  return adoption.own.kubelet ? files : [{ ...files[0]!, path: JOINED_MARK }, ...files];
}

/** Edits what the inventory states into the files that a program has. A file that means the same stays as it is. */
export async function inspectAdoptedFiles(
  cluster: Cluster,
  host: ClusterHost,
  part: (typeof ADOPTED_PARTS)[number],
): Promise<Change> {
  const adoption = host.adoption!;
  const files = await (part === 'kubelet' ? kubeletFiles : containerdFiles)(cluster, host, adoption);
  // The others may hold logins.
  const shown = (['kubelet', 'kubeletFlags', 'containerdUnit'] as const).flatMap((name) =>
    files
      .filter(({ path }) => path === KUBESPRAY_FILES[name])
      .map(({ path, content }) => fileDiff(host.name, path, adoption.own[name], content)),
  );
  return {
    steps: files.map(({ path }) => onHost(`write what the inventory states into ${path}`, host.name)),
    diffs: shown,
    files: files.map(({ path, content }) => ({ host: host.name, path, content })),
    apply: (target) => writeFiles(hostNamed(target, host.name), files),
  };
}
