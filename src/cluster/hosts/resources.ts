// What a machine offers to the cluster, and what its services were told about it.
import { posix } from 'node:path';
import { sh } from '../../transport/command.js';
import { nonEmptyLines } from '../../transport/probe.js';
import { enter, searchFor, textOf, type Question } from '../../transport/question.js';
import { parseBoolean } from '../../values/boolean.js';
import { KUBE_DIR, KUBELET_ENV_FILE, kubePairPaths, STATE_DIR } from '../spec/layout.js';
import type { HostSettings } from '../spec/variables.js';
import { KUBELET_DIR, parseFolders, readFoldersCommand, type Folder } from './folders.js';
import { parseListeners, READ_LISTENERS, type Listener } from './listeners.js';
import { parseSystem, systemCommands, type System, type SystemSection } from './system.js';

export const CONTAINERD_CONFIG_FILE = '/etc/containerd/config.toml';

const UNIT_DIR = '/etc/systemd/system';
/** The host role's, which turns swap off before each start of the kubelet. */
const SWAPOFF_LINK = 'kubelet.service.wants/tsprov-swapoff.service';
const SWAP_OFF_MARK = `${STATE_DIR}/has/swap-off`;
/** The names of services that turn swap on by themselves, such as zramswap and dphys-swapfile. */
const SWAP_SERVICE = /^[^/]+\.wants\/(zramswap|(armbian-)?zram-config|dphys-swapfile|systemd-swap)\.service$/;

/** Where a kubelet has the certificate that it serves with. */
export interface ServingFiles {
  /** `requested` is from the cluster, with `serverTLSBootstrap`; `supplied` is the user's. */
  readonly origin: 'self-signed' | 'requested' | 'supplied';
  readonly certificate: string;
  /** Left out where it is the user's. */
  readonly key?: string;
}

export interface Resources {
  /** Equal for two logins to one machine, and different for containers that share a kernel. */
  readonly identity: string | undefined;
  readonly memoryMebibytes: number | undefined;
  readonly cores: number | undefined;
  readonly cgroups: { readonly version: 1 | 2; readonly controllers: readonly string[] };
  readonly listeners: readonly Listener[];
  readonly folders: ReadonlyMap<string, Folder>;
  /** The lines of fstab and the units that turn swap on at the next boot. */
  readonly swapAtBoot: readonly string[];
  readonly swapWasTurnedOff: boolean;
  readonly hasSwapoffUnit: boolean;
  readonly system: System;
  /** What the kubelet's files on the host say. */
  readonly kubelet: {
    readonly nodeName: string | undefined;
    readonly acceptsSwap: boolean;
    readonly cgroupDriver: string | undefined;
    readonly serving: ServingFiles;
  };
  /** That of containerd's file, where the kubelet uses containerd and the file settles it. */
  readonly runtimeCgroupDriver: string | undefined;
}

export type ResourceSection =
  | 'identity'
  | 'size'
  | 'cgroups'
  | 'listeners'
  | 'folders'
  | 'fstab'
  | 'swapServices'
  | 'kubelet'
  | 'runtime'
  | SystemSection;

export function resourceCommands(settings: HostSettings): Record<ResourceSection, Question> {
  return {
    // Interfaces come and go with pods.
    identity: searchFor(
      'the identity',
      sh`cat /proc/sys/kernel/random/boot_id && readlink /proc/self/ns/net && cat /sys/class/net/*/address 2>/dev/null`,
    ),
    size: searchFor('the memory and the cores', sh`grep MemTotal /proc/meminfo; echo "Cores: $(nproc)"`),
    cgroups: searchFor('the cgroups', sh`cat /sys/fs/cgroup/cgroup.controllers || cat /proc/cgroups`),
    listeners: READ_LISTENERS,
    folders: searchFor("the cluster's folders", readFoldersCommand(settings)),
    fstab: searchFor(
      '/etc/fstab',
      sh`[ ${UNIT_DIR}/swap.target -ef /dev/null ] || { cat /etc/fstab; echo; ${enter(UNIT_DIR)}; ls -d swap.target.*/*.swap; }`,
    ),
    swapServices: searchFor(
      'the swap services',
      sh`${enter(UNIT_DIR)}; ls -d *.wants/*swap*.service *.wants/*zram*.service ${SWAP_OFF_MARK}`,
    ),
    // Flags come first, as they win over the file.
    kubelet: searchFor(
      "the kubelet's settings",
      sh`cat ${KUBELET_ENV_FILE}; cat ${KUBE_DIR}/kubelet-config.yaml || cat ${KUBELET_DIR}/config.yaml`,
    ),
    runtime: textOf(CONTAINERD_CONFIG_FILE),
    ...systemCommands(settings),
  };
}

export function parseResources(output: Readonly<Record<ResourceSection, string>>): Resources {
  const memoryKibibytes = Number(/^MemTotal:\s*(\d+)/m.exec(output.size)?.[1]);
  const kubelet = output.kubelet.replace(/^\s*#.*/gm, '');
  const services = [...new Set(nonEmptyLines(output.swapServices))];
  const hasSwapoffUnit = services.includes(SWAPOFF_LINK);
  return {
    identity: output.identity || undefined,
    memoryMebibytes: Math.floor(memoryKibibytes / 1024) || undefined,
    cores: Number(/^Cores: (\d+)/m.exec(output.size)?.[1]) || undefined,
    cgroups: parseCgroups(output.cgroups),
    listeners: parseListeners(output.listeners),
    folders: parseFolders(output.folders),
    swapAtBoot: [
      ...nonEmptyLines(output.fstab).filter(isSwapAtBoot),
      ...services.filter((path) => !hasSwapoffUnit && SWAP_SERVICE.test(path)),
    ],
    swapWasTurnedOff: services.includes(SWAP_OFF_MARK),
    hasSwapoffUnit,
    system: parseSystem(output),
    kubelet: {
      nodeName: /--hostname-override=([\w.-]+)/.exec(kubelet)?.[1],
      acceptsSwap: /(?:--fail-swap-on=|^failSwapOn: *)(\w+)/m.exec(kubelet)?.[1]?.toLowerCase() === 'false',
      cgroupDriver: /(?:--cgroup-driver=|^cgroupDriver: *["']?)(\w+)/m.exec(kubelet)?.[1],
      serving: servingFiles(kubelet),
    },
    runtimeCgroupDriver: kubelet.includes('containerd.sock') ? containerdDriver(output.runtime) : undefined,
  };
}

function servingFiles(kubelet: string): ServingFiles {
  const supplied = /(?:--tls-cert-file[= ]|^tlsCertFile: *["']?)([^\s"']+)/m.exec(kubelet)?.[1];
  if (supplied) return { origin: 'supplied', certificate: posix.resolve(KUBE_DIR, supplied) };
  const folder = /--cert-dir[= ](\/[^\s"']+)/.exec(kubelet)?.[1] ?? `${KUBELET_DIR}/pki`;
  const asks = /(?:--rotate-server-certificates=?|^serverTLSBootstrap: *)(\w*)/m.exec(kubelet)?.[1];
  if (asks === undefined || !(parseBoolean(asks || 'true') ?? false))
    return { origin: 'self-signed', ...kubePairPaths(folder, 'kubelet') };
  const current = `${folder}/kubelet-server-current.pem`;
  return { origin: 'requested', certificate: current, key: current };
}

function parseCgroups(output: string): Resources['cgroups'] {
  if (!output.startsWith('#subsys_name')) return { version: 2, controllers: output.match(/\w+/g) ?? [] };
  return { version: 1, controllers: Array.from(output.matchAll(/^(\w+)\s+\d+\s+\d+\s+1$/gm), ([, name]) => name!) };
}

function isSwapAtBoot(line: string): boolean {
  const [device = '', , type, options = ''] = line.trim().split(/\s+/);
  if (device.startsWith('swap.target.')) return true;
  return !device.startsWith('#') && type === 'swap' && !options.split(',').includes('noauto');
}

function containerdDriver(configuration: string): string | undefined {
  const settings = Array.from(configuration.matchAll(/^\s*SystemdCgroup\s*=\s*"?(\w+)/gim), ([, value]) => value);
  if (configuration === '' || /^\s*imports\s*=\s*\[\s*["']/m.test(configuration)) return undefined;
  return settings.includes('true') ? 'systemd' : 'cgroupfs';
}
