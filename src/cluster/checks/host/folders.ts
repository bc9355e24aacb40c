import { finding, type Finding, type PlainCode } from '../../../core/findings.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import { KUBELET_DIR, type Folder } from '../../hosts/folders.js';
import { CNI_BIN_DIR, STATE_DIR } from '../../spec/layout.js';
import type { ClusterSpec } from '../../spec/spec.js';
import { eachHost } from '../live.js';

const MEBIBYTE = 1 << 20;
const LEAST_INODES = 100;
/** With less of the disk free, the kubelet evicts pods. */
const EVICTION_SHARE = 0.1;

/** What the cluster puts in one folder. */
interface Use {
  readonly path: string;
  readonly variable?: string;
  /** The least that has still to fit there. With 0, the folder is only read. */
  readonly mebibytes: number;
  readonly holdsPrograms?: boolean;
}

type Measured = Use & { readonly folder: Folder };

function usesOf(cluster: ClusterSpec, host: ClusterHost, isNode: boolean): Use[] {
  const { settings, isEtcd, isControlPlane } = host;
  const { installed, versions } = host.survey;
  const programs = (isEtcd && !installed.etcd ? 40 : 0) + (isNode && !installed.kubelet ? 120 : 0);
  const wanted = {
    ...(isEtcd && !installed.etcdPod && { etcd_version: settings.etcd_version }),
    ...(isNode && { kube_version: cluster.settings.kube_version }),
    ...(isNode && { containerd_version: settings.containerd_version, runc_version: settings.runc_version }),
  };
  const isUpgraded = Object.entries(versions).some(
    ([variable, found]) => found !== (wanted[variable as keyof typeof wanted] ?? found),
  );
  const images = installed.kubelet ? 10 : isControlPlane ? 400 : 100;
  // etcd sets aside two log files of 64 MB when it starts, and another whenever one is full.
  const ofEtcd = [{ path: settings.etcd_data_dir, variable: 'etcd_data_dir', mebibytes: installed.etcd ? 64 : 128 }];
  const ofNode = [
    { path: CNI_BIN_DIR, mebibytes: installed.kubelet ? 0 : 40, holdsPrograms: true },
    { path: settings.containerd_storage_dir, variable: 'containerd_storage_dir', mebibytes: images },
    { path: KUBELET_DIR, mebibytes: 10 },
  ];
  if (!isEtcd && !isNode) return [];
  return [
    { path: settings.bin_dir, variable: 'bin_dir', mebibytes: programs || (isUpgraded ? 20 : 0), holdsPrograms: true },
    ...['/etc', STATE_DIR].map((path) => ({ path, mebibytes: 1 })),
    ...(isEtcd ? ofEtcd : []),
    ...(isNode ? ofNode : []),
  ];
}

const inMebibytes = (bytes: number): string => `${Math.floor(bytes / MEBIBYTE)} MiB`;

/** One finding for some folders of one file system. */
function about(host: ClusterHost, uses: readonly Measured[], code: PlainCode, message: string, fix: string): Finding {
  const variables = uses.flatMap(({ variable }) => variable ?? []);
  return finding({
    code,
    hosts: [host.name],
    message,
    evidence: [`${uses[0]!.folder.mountPoint} is mounted ${uses[0]!.folder.mountOptions.join()}`],
    fix: variables.length > 0 ? `${fix}, or choose another ${variables.join(' and ')}.` : `${fix}.`,
    source: variables[0] ? host.source(variables[0]) : null,
  });
}

const pathsOf = (uses: readonly Use[]): string => uses.map(({ path }) => path).join(', ');

function accessFindings(host: ClusterHost, uses: readonly Measured[]): Finding[] {
  const { mountPoint, mountOptions } = uses[0]!.folder;
  const unwritable = uses.filter(({ mebibytes, folder }) => mebibytes > 0 && !folder.isWritable);
  const unrunnable = uses.filter(({ holdsPrograms }) => holdsPrograms && mountOptions.includes('noexec'));
  const findings: Finding[] = [];
  if (unwritable.length > 0) {
    const { existing } = unwritable[0]!.folder;
    const remount =
      mountPoint === '/usr' && unwritable.some(({ variable }) => variable === 'bin_dir')
        ? 'Where /usr is read-only by design, as on Flatcar, set bin_dir: /opt/bin. Otherwise mount it read-write'
        : `Mount ${mountPoint} read-write (dmesg tells if a disk error made it read-only)`;
    const [reason, fix] = mountOptions.includes('ro')
      ? [`${mountPoint} is read-only`, remount]
      : [
          `${existing} is not a folder that root may write to`,
          `Move ${existing} aside or make it writable (see lsattr -d)`,
        ];
    const message = `${host.name} cannot write to ${pathsOf(unwritable)}: ${reason}`;
    findings.push(about(host, unwritable, 'filesystem-read-only', message, fix));
  }
  if (unrunnable.length > 0) {
    const message = `${host.name} cannot run programs in ${pathsOf(unrunnable)}: ${mountPoint} is mounted noexec`;
    findings.push(about(host, unrunnable, 'filesystem-noexec', message, `Mount ${mountPoint} without noexec`));
  }
  return findings;
}

function spaceFinding(host: ClusterHost, all: readonly Measured[]): Finding | undefined {
  const uses = all.filter(({ mebibytes, folder }) => mebibytes > 0 && folder.isWritable && folder.totalBytes > 0);
  if (uses.length === 0) return undefined;
  const { mountPoint, freeBytes, totalBytes, freeInodes } = uses[0]!.folder;
  const needed = uses.reduce((sum, { mebibytes }) => sum + mebibytes * MEBIBYTE, 0);
  const report = (code: PlainCode, state: string): Finding =>
    about(host, uses, code, `${mountPoint} on ${host.name} has ${state}`, `Make room on ${mountPoint}`);
  const free = `${inMebibytes(freeBytes)} free`;
  if (freeBytes < needed)
    return report('disk-full', `${free}, and ${pathsOf(uses)} must have at least ${inMebibytes(needed)}`);
  if (freeInodes !== undefined && freeInodes < LEAST_INODES)
    return report('disk-full', `${freeInodes} inodes left for ${pathsOf(uses)}`);
  const evicts = uses.some(({ path }) => path === KUBELET_DIR) && !host.settings.kubelet_config_extra_args.evictionHard;
  if (!evicts || freeBytes >= totalBytes * EVICTION_SHARE) return undefined;
  const state = `${free} of ${inMebibytes(totalBytes)}; below a tenth, the kubelet evicts pods`;
  return { ...report('disk-nearly-full', state), severity: 'warning' };
}

export const folderCheck = eachHost('folders', (host, { cluster, withKubernetes }) => {
  const byMount = new Map<string, Measured[]>();
  for (const use of usesOf(cluster, host, withKubernetes && host.isNode)) {
    const folder = host.survey.resources.folders.get(use.path);
    if (folder) byMount.set(folder.mountPoint, [...(byMount.get(folder.mountPoint) ?? []), { ...use, folder }]);
  }
  return [...byMount.values()].flatMap((uses) => accessFindings(host, uses).concat(spaceFinding(host, uses) ?? []));
});
