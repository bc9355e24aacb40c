// What a node's system must offer to the cluster that the spec describes.
import type { SurveyedHost } from '../cluster.js';
import { usesKubeProxy, type ClusterSpec } from '../spec/spec.js';

type Subject = Pick<SurveyedHost, 'survey'>;

const PACKAGES: Readonly<Record<string, Readonly<Record<'apt' | 'dnf', string>>>> = {
  iptables: { apt: 'iptables', dnf: 'iptables-nft' },
  conntrack: { apt: 'conntrack', dnf: 'conntrack-tools' },
  modprobe: { apt: 'kmod', dnf: 'kmod' },
};

export function missingCommands({ survey }: Subject): string[] {
  return Object.keys(PACKAGES).filter((command) => !survey.commands.has(command));
}

/** Only what is lacking, so that a host which has it all needs no package repository. */
export function missingPackages(host: Subject): string[] {
  const manager = host.survey.packageManager;
  return manager ? missingCommands(host).map((command) => PACKAGES[command]![manager]) : [];
}

export function kernelModules({ settings }: ClusterSpec): string[] {
  const ipvs = ['ip_vs', 'ip_vs_rr', 'ip_vs_wrr', 'ip_vs_sh', 'nf_conntrack'];
  return ['overlay', 'br_netfilter', ...(settings.kube_proxy_mode === 'ipvs' && usesKubeProxy(settings) ? ipvs : [])];
}

export function sysctls({ families }: ClusterSpec): Record<string, string> {
  return {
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
