import { sh, type Command } from '../../transport/command.js';
import { nonEmptyLines } from '../../transport/probe.js';
import { CNI_BIN_DIR, STATE_DIR } from '../spec/layout.js';
import type { HostSettings } from '../spec/variables.js';

export const KUBELET_DIR = '/var/lib/kubelet';
/** kubeadm has the kubelet create this for the controller manager. */
export const VOLUME_PLUGIN_DIR = '/usr/libexec/kubernetes/kubelet-plugins/volume/exec';

/** A folder that the cluster writes to, as far as it exists, and its file system. */
export interface Folder {
  /** The path itself, or the nearest above it that exists. */
  readonly existing: string;
  readonly isWritable: boolean;
  readonly mountPoint: string;
  readonly mountOptions: readonly string[];
  readonly freeBytes: number;
  readonly totalBytes: number;
  /** Undefined on a file system that has no limit on files. */
  readonly freeInodes: number | undefined;
}

export function readFoldersCommand({ bin_dir, etcd_data_dir, containerd_storage_dir }: HostSettings): Command {
  const fixed = ['/etc', '/usr', STATE_DIR, KUBELET_DIR, CNI_BIN_DIR, VOLUME_PLUGIN_DIR];
  const paths = [bin_dir, etcd_data_dir, containerd_storage_dir, ...fixed];
  return sh`
ls -dL ${paths} >/dev/null
for path in ${paths}; do
  existing=$path
  until [ -e "\${existing:=/}" ]; do existing=\${existing%/*}; done
  [ -d "$existing" ] && [ -w "$existing" ] && writable=yes || writable=no
  printf '%s\\t' "$path" "$existing" $writable
  echo $(stat -f -c '%S %a %b %d %c' "$existing"; findmnt -nro VFS-OPTIONS,TARGET -T "$existing")
done`;
}

/** Another folder for the controller manager's volume plugins, where kubeadm's cannot be made, as on Flatcar. */
export function otherVolumePluginDir(folders: ReadonlyMap<string, Folder>): string | undefined {
  const usual = folders.get(VOLUME_PLUGIN_DIR);
  return !usual || usual.isWritable || usual.existing === VOLUME_PLUGIN_DIR
    ? undefined
    : `${KUBELET_DIR}/volumeplugins`;
}

/** By path. A folder that could not be measured is left out. */
export function parseFolders(output: string): Map<string, Folder> {
  const entries = nonEmptyLines(output).flatMap((line) => {
    const [path = '', existing = '', writable, measures = ''] = line.split('\t');
    // Of several mounts on one point, the last is on top.
    const match = /^(\d+) (\d+) (\d+) (\d+) (\d+)(?: .+)? (\S+) (\S+)$/.exec(measures);
    if (!match) return [];
    const [blockBytes = 0, free = 0, total = 0, freeInodes, inodes] = match.slice(1, 6).map(Number);
    const folder: Folder = {
      existing,
      isWritable: writable === 'yes',
      mountPoint: match[7]!,
      mountOptions: match[6]!.split(','),
      freeBytes: free * blockBytes,
      totalBytes: total * blockBytes,
      freeInodes: inodes ? freeInodes : undefined,
    };
    return [[path, folder] as const];
  });
  return new Map(entries);
}
