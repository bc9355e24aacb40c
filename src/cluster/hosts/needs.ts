// What a node's system must offer to the cluster that the spec describes.
import { usesKubeProxy, type ClusterSpec } from '../spec/spec.js';
import type { SurveyedHost } from './cluster.js';
import { BASE_MODULES, IPVS_MODULES, type Kernel } from './system.js';

type Subject = Pick<SurveyedHost, 'survey' | 'settings'>;

const PACKAGES: Readonly<Record<string, Readonly<Record<'apt' | 'dnf', string>>>> = {
  iptables: { apt: 'iptables', dnf: 'iptables-nft' },
  conntrack: { apt: 'conntrack', dnf: 'conntrack-tools' },
  modprobe: { apt: 'kmod', dnf: 'kmod' },
  chronyd: { apt: 'chrony', dnf: 'chrony' },
};

export function missingCommands({ survey, settings }: Subject): string[] {
  const isNeeded = (command: string): boolean =>
    command !== 'chronyd' || (settings.ntp_enabled && !survey.commands.has('ntpd'));
  return Object.keys(PACKAGES).filter((command) => isNeeded(command) && !survey.commands.has(command));
}

/** chrony, unless the host has only an ntpd, which installing chrony would remove. */
export function timeService({ survey: { commands, packageManager } }: Subject): Record<'unit' | 'file', string> {
  const isDebian = packageManager === 'apt';
  if (commands.has('chronyd') || !commands.has('ntpd'))
    return isDebian
      ? { unit: 'chrony', file: '/etc/chrony/chrony.conf' }
      : { unit: 'chronyd', file: '/etc/chrony.conf' };
  if (isDebian && commands.has('ntpkeygen')) return { unit: 'ntpsec', file: '/etc/ntpsec/ntp.conf' };
  return { unit: isDebian ? 'ntp' : 'ntpd', file: '/etc/ntp.conf' };
}

export interface ModulePackage extends Kernel {
  readonly name: string;
}

/** `6.12.0-55.el10.aarch64+64k` has its modules in `kernel-64k-modules-extra-6.12.0-55.el10.aarch64`. */
function extraModulesOf(release: string): string {
  const [, version = release, variant] = /^(.+\.(?:x86_64|aarch64))\+([\w-]+)$/.exec(release) ?? [];
  return `kernel${variant ? `-${variant}` : ''}-modules-extra-${version}`;
}

/**
 * Red Hat's kin keep some modules in a package that their cloud images lack. Its bare name would give those of the
 * newest kernel. Each comes with the modules that its kernel, the running one or that of the next boot, is short of.
 */
export function modulePackages(cluster: ClusterSpec, { survey }: Subject): ModulePackage[] {
  if (survey.packageManager !== 'dnf') return [];
  const { runningKernel, nextKernel } = survey.resources.system;
  return [runningKernel, nextKernel].flatMap((kernel) => {
    if (!kernel) return [];
    const has = [...kernel.modules, ...(kernel === runningKernel ? survey.kernelModules : [])];
    const modules = kernelModules(cluster).filter((name) => !has.includes(name));
    return modules.length > 0 ? { name: extraModulesOf(kernel.release), release: kernel.release, modules } : [];
  });
}

/** Only what is lacking, so that a host which has it all needs no package repository. */
export function missingPackages(cluster: ClusterSpec, host: Subject): string[] {
  const { packageManager: manager, resources } = host.survey;
  if (!manager) return [];
  return [
    ...missingCommands(host).map((command) => PACKAGES[command]![manager]),
    ...modulePackages(cluster, host).map(({ name }) => name),
    ...(manager === 'dnf' && resources.system.lacksContainerPolicy ? ['container-selinux'] : []),
  ];
}

export function kernelModules({ settings }: ClusterSpec): string[] {
  return [...BASE_MODULES, ...(settings.kube_proxy_mode === 'ipvs' && usesKubeProxy(settings) ? IPVS_MODULES : [])];
}

export function sysctls({ families, settings }: ClusterSpec): Record<string, string> {
  return {
    // Or an outgoing connection may be given a Service's port.
    'net.ipv4.ip_local_reserved_ports': settings.kube_apiserver_node_port_range,
    'net.ipv4.ip_forward': '1',
    'net.bridge.bridge-nf-call-iptables': '1',
    ...(families.includes(6) && {
      'net.ipv6.conf.all.forwarding': '1',
      'net.bridge.bridge-nf-call-ip6tables': '1',
      // The pod network's interfaces inherit this.
      'net.ipv6.conf.default.disable_ipv6': '0',
    }),
  };
}
