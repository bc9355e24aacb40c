import { sh } from '../../transport/command.js';
import type { HostReader } from '../../transport/host.js';
import { nonEmptyLines, requireAnswers, tryReading } from '../../transport/probe.js';
import {
  existing,
  fromFiles,
  hintFrom,
  linesMatching,
  outputOf,
  searchFor,
  textOf,
  type Question,
} from '../../transport/question.js';
import { parseIpAddress, type IpVersion } from '../../values/ip.js';
import { ORIGINAL_MARK, KUBESPRAY_FILES, ADOPTED_MARK } from '../spec/adoption.js';
import {
  ETCD_ENV_FILE,
  KUBELET_CONFIG_FILE,
  KUBELET_ENV_FILE,
  KUBELET_KUBECONFIG,
  MANIFEST_DIR,
} from '../spec/layout.js';
import {
  API_PROXY_MANIFEST,
  ETCD_MANIFEST,
  APPROVER_TIMER_FILE,
  RENEWAL_TIMER_FILE,
  SNAPSHOT_TIMER_FILE,
  STATE_DIR,
} from '../spec/layout.js';
import { yamlObject } from '../spec/objects/yaml.js';
import type { HostSpec } from '../spec/spec.js';
import { affiliationCommands, parseAffiliation, type Affiliation } from './affiliation.js';
import { LIST_DROP_INS, parseDropIns, type DropIn } from './drop-ins.js';
import { parseVersions, versionCommands, type InstalledVersions } from './installed-versions.js';
import { parseAssignments } from './read.js';
import { parseResources, resourceCommands, type Resources } from './resources.js';
import { PRINT_USER, requireRoot } from './root.js';
import { LIST_JOBS, requireSystemdAnswer } from './systemd.js';

export interface InterfaceAddress {
  readonly device: string;
  readonly address: string;
  readonly prefix: number;
  readonly family: IpVersion;
  /** Lasting, global, and not on an interface that containers or the cluster made. */
  readonly isCandidate: boolean;
  readonly hasDefaultRoute: boolean;
}

/** What one look at a host shows, taken afresh in every run before anything is written. */
export interface Survey extends InstalledVersions {
  /** As `uname -m` prints it. */
  readonly machine: string;
  readonly glibc: string | undefined;
  readonly hostname: string;
  readonly hasSystemd: boolean;
  readonly packageManager: 'apt' | 'dnf' | undefined;
  /** Those of WANTED_COMMANDS that the host has. */
  readonly commands: ReadonlySet<string>;
  readonly addresses: readonly InterfaceAddress[];
  /** What the etcd and the kubelet that are installed listen on. */
  readonly boundAddresses: readonly string[];
  readonly sshPort: number;
  readonly nameservers: readonly string[];
  /** Those that its kubelet's configuration gives pods. */
  readonly podResolvers: readonly string[] | undefined;
  /** systemd-resolved's list of the real resolvers exists. */
  readonly hasResolvedUplink: boolean;
  /** tsprov has added search domains or servers to its resolver. */
  readonly hasResolverAdditions: boolean;
  readonly hasActiveSwap: boolean;
  readonly hasSwapUnits: boolean;
  readonly hasNetworkManager: boolean;
  /** Kernel modules that are loaded, or whose feature is there. */
  readonly kernelModules: ReadonlySet<string>;
  readonly dropIns: readonly DropIn[];
  readonly resources: Resources;
  readonly affiliation: Affiliation;
  readonly installed: {
    /** tsprov has written to this host before. */
    readonly byTsprov: boolean;
    /** It belongs to a cluster that tsprov has taken over. */
    readonly isAdopted: boolean;
    /** The other tool had set it up by then. */
    readonly isOriginal: boolean;
    readonly etcd: boolean;
    readonly etcdPod: boolean;
    readonly kubelet: boolean;
    readonly apiServer: boolean;
    readonly apiProxy: boolean;
    readonly memberName: string | undefined;
    readonly apiServerVersion: string | undefined;
    /** The API server's EncryptionConfiguration. */
    readonly encryptionFile: string | undefined;
    readonly snapshotTimer: boolean;
    readonly renewalTimer: boolean;
    readonly approverTimer: boolean;
  };
}

export type Ownership = Pick<Survey['installed'], 'byTsprov' | 'etcd' | 'kubelet'>;

/** Another tool has set up etcd or a kubelet here, and tsprov has not taken that over. */
export function awaitsAdoption({
  survey: { installed },
}: {
  readonly survey: { readonly installed: Ownership };
}): boolean {
  return !installed.byTsprov && (installed.etcd || installed.kubelet);
}

/** What is installed on the host is tsprov's to look after: it has written there, or is taking the cluster over. */
export function isLookedAfter({ survey, adoption }: HostSpec & { readonly survey: Survey }): boolean {
  return survey.installed.byTsprov || adoption !== undefined;
}

export const RESOLVED_UPLINK_FILE = '/run/systemd/resolve/resolv.conf';
const WANTED_COMMANDS =
  'apt-get dnf bash ip iptables conntrack ipset modprobe nft apparmor_parser chronyd ntpd ntpkeygen'.split(' ');
const CLUSTER_DEVICE =
  /^(lo$|cni|cali|flannel|vxlan|tunl|kube-|nodelocaldns|cilium|lxc|veth|docker|br-[0-9a-f]{12}|virbr|podman)/;

export async function surveyHost(remote: HostReader, host: HostSpec, certificateDir: string): Promise<Survey> {
  const { name, settings } = host;
  const marks = {
    systemd: '/run/systemd/system',
    uplink: RESOLVED_UPLINK_FILE,
    networkManager: '/etc/NetworkManager/NetworkManager.conf',
    resolverAdditions: `${STATE_DIR}/has/resolver`,
    bridgeFilter: '/proc/sys/net/bridge',
    tsprov: STATE_DIR,
    isAdopted: ADOPTED_MARK,
    isOriginal: ORIGINAL_MARK,
    etcdPod: ETCD_MANIFEST,
    haproxy: KUBESPRAY_FILES.haproxyPod,
    snapshotTimer: SNAPSHOT_TIMER_FILE,
    renewalTimer: RENEWAL_TIMER_FILE,
    approverTimer: APPROVER_TIMER_FILE,
    apiProxy: API_PROXY_MANIFEST,
    etcd: ETCD_ENV_FILE,
    kubelet: KUBELET_KUBECONFIG,
    apiServer: `${MANIFEST_DIR}/kube-apiserver.yaml`,
  };
  const { systemd, ...answers } = await tryReading(remote, {
    user: hintFrom('the user', PRINT_USER),
    systemd: LIST_JOBS,
    system: outputOf('the kind of machine', sh`uname -nm && { getconf GNU_LIBC_VERSION || :; }`),
    paths: existing(Object.values(marks), 'what is installed'),
    commands: searchFor(
      'the programs',
      sh`for name in ${WANTED_COMMANDS}; do ! command -v "$name" >/dev/null || echo "$name"; done`,
    ),
    addresses: outputOf('the addresses', sh`ip -o address show`),
    defaultRoutes: routeTable('default'),
    environment: textOf(ETCD_ENV_FILE, KUBELET_ENV_FILE),
    sshd: fromFiles(
      "sshd's settings",
      sh`sed -n 's/^[Pp]ort[[:space:]]*//p' /etc/ssh/sshd_config.d/*.conf /etc/ssh/sshd_config`,
    ),
    resolvers: textOf('/etc/resolv.conf'),
    swaps: textOf('/proc/swaps'),
    swapUnits: fromFiles(
      'the swap units',
      sh`ls /run/systemd/generator/swap.target.* /etc/systemd/system/swap.target.*`,
    ),
    modules: searchFor('the kernel modules', sh`ls /sys/module; grep -ow overlay /proc/filesystems`),
    dropIns: LIST_DROP_INS,
    ...versionCommands(settings),
    apiServerImage: linesMatching(' image: ', marks.apiServer),
    encryptionFlag: linesMatching('^[^#]*--encryption-provider-config=', marks.apiServer),
    kubeletConfig: textOf(KUBELET_CONFIG_FILE),
    ...resourceCommands(settings),
    ...affiliationCommands(host, certificateDir),
  });
  // Another user cannot read much of the rest.
  requireRoot(name, requireAnswers({ user: answers.user }).user, {
    cause: 'becoming root gave that user',
    fix: 'Correct ansible_become_exe and ansible_become_flags.',
  });
  requireSystemdAnswer(name, requireAnswers({ systemd }).systemd);
  const output = requireAnswers(answers);
  const resources = parseResources(output);
  const paths = new Set(nonEmptyLines(output.paths));
  const commands = new Set(nonEmptyLines(output.commands));
  const [hostname = '', machine = '', , glibc] = output.system.trim().split(/\s+/);
  const isSetUp = { etcd: paths.has(marks.etcd) || paths.has(marks.etcdPod), kubelet: paths.has(marks.kubelet) };
  const { versions, origins } = parseVersions(output, isSetUp);
  return {
    versions,
    origins,
    machine,
    glibc,
    hostname,
    hasSystemd: paths.has(marks.systemd),
    packageManager: commands.has('apt-get') ? 'apt' : commands.has('dnf') ? 'dnf' : undefined,
    commands,
    addresses: parseAddresses(output.addresses, output.defaultRoutes),
    boundAddresses: parseBoundAddresses(output.environment),
    sshPort: Number.parseInt(output.sshd) || 22,
    nameservers: Array.from(output.resolvers.matchAll(/^nameserver\s+(\S+)/gm), ([, address]) => address!),
    podResolvers: yamlObject<{ clusterDNS: string[] }>(output.kubeletConfig).clusterDNS,
    hasResolvedUplink: paths.has(marks.uplink),
    hasResolverAdditions: paths.has(marks.resolverAdditions),
    hasActiveSwap: nonEmptyLines(output.swaps).length > 1,
    hasSwapUnits: output.swapUnits.includes('.swap') || resources.swapAtBoot.length > 0,
    hasNetworkManager: paths.has(marks.networkManager),
    kernelModules: new Set([
      ...nonEmptyLines(output.modules),
      ...(paths.has(marks.bridgeFilter) ? ['br_netfilter'] : []),
    ]),
    dropIns: parseDropIns(output.dropIns),
    resources,
    affiliation: parseAffiliation(output),
    installed: {
      byTsprov: paths.has(marks.tsprov),
      isAdopted: paths.has(marks.isAdopted),
      isOriginal: paths.has(marks.isOriginal),
      ...isSetUp,
      etcdPod: paths.has(marks.etcdPod),
      apiServer: paths.has(marks.apiServer),
      apiProxy: paths.has(marks.apiProxy) || paths.has(marks.haproxy),
      memberName: /--name=([\w.-]+)/.exec(output.etcdPod)?.[1] ?? parseAssignments(output.environment).get('ETCD_NAME'),
      apiServerVersion: /:v(\d+\.\d+\.\d+)/.exec(output.apiServerImage)?.[1],
      encryptionFile: /-config=([^\s"']+)/.exec(output.encryptionFlag)?.[1],
      snapshotTimer: paths.has(marks.snapshotTimer),
      renewalTimer: paths.has(marks.renewalTimer),
      approverTimer: paths.has(marks.approverTimer),
    },
  };
}

/** Of both families. A kernel without IPv6 has no table for it. */
export function routeTable(...selector: readonly string[]): Question {
  const command = sh`ip -4 route show ${selector} && { [ ! -e /proc/net/if_inet6 ] || ip -6 route show ${selector}; }`;
  return outputOf('the routes', command);
}

/** Reads `ip -o address show`. */
export function parseAddresses(output: string, defaultRoutes: string): InterfaceAddress[] {
  const routed = new Set(Array.from(defaultRoutes.matchAll(/ dev (\S+)/g), ([, device]) => device));
  const rows = output.matchAll(/^\d+: (\S+)\s+inet6? ([\da-f.:]+)(?: peer [\da-f.:]+)?(?:\/(\d+))? (.*)$/gm);
  return Array.from(rows).flatMap(([, device = '', text = '', prefix, flags = '']) => {
    const address = parseIpAddress(text);
    if (!address) return [];
    const isLasting = flags.includes('scope global') && !/ (temporary|deprecated|dadfailed) /.test(flags);
    return {
      device,
      address: address.toString(),
      prefix: Number(prefix ?? (address.version === 4 ? 32 : 128)),
      family: address.version,
      isCandidate: isLasting && !CLUSTER_DEVICE.test(device),
      hasDefaultRoute: routed.has(device),
    };
  });
}

function parseBoundAddresses(environment: string): string[] {
  const listening = parseAssignments(environment).get('ETCD_LISTEN_PEER_URLS') ?? '';
  const nodeAddresses = /--node-ip=([\da-f.:,]+)/.exec(environment)?.[1]?.split(',') ?? [];
  return [
    ...Array.from(listening.matchAll(/\/\/\[?([\da-f.:]+?)\]?:\d+(?:,|$)/g), ([, address]) => address!),
    ...nodeAddresses,
  ];
}
