// CoreDNS's Corefile, and the parts of it that the DNS cache shares.
import type { ClusterSettings } from '../../spec/variables.js';

export function indented(lines: readonly string[]): string {
  return lines.map((line) => `    ${line}\n`).join('');
}

/** A server block for each group of zones that has name servers of its own. */
export function externalZones(groups: ClusterSettings['coredns_external_zones'], common: readonly string[]): string {
  const blocks = groups.map(({ zones, nameservers, cache = 30, rewrite = [] }) => {
    const lines = [
      ...common,
      ...rewrite.map((rule) => `rewrite ${rule}`),
      `forward . ${nameservers.join(' ')}`,
      ...(cache > 0 ? [`cache ${cache}`] : []),
    ];
    return `${zones.join(' ')} {\n${indented(lines)}}\n`;
  });
  return blocks.join('');
}

const linesOf = (text: string | undefined): string[] => (text?.trim() ? text.trim().split(/\r?\n/) : []);

function plugin(head: string, options: readonly string[]): string[] {
  return options.length === 0 ? [head] : [`${head} {`, ...options.map((line) => `    ${line}`), '}'];
}

function kubernetesPlugin(settings: ClusterSettings): string[] {
  const reverse = settings.enable_coredns_reverse_dns_lookups ? ['in-addr.arpa', 'ip6.arpa'] : [];
  const extra = settings.coredns_kubernetes_extra_domains?.match(/\S+/g) ?? [];
  // The first zone is the one whose names a reverse lookup gives.
  const zones = new Set([settings.dns_domain, ...settings.old_dns_domains, ...extra, ...reverse]);
  return plugin(`kubernetes ${[...zones].join(' ')}`, [
    'pods insecure',
    ...(settings.enable_coredns_k8s_endpoint_pod_names ? ['endpoint_pod_names'] : []),
    ...(reverse.length > 0 ? [`fallthrough ${reverse.join(' ')}`] : []),
    ...settings.coredns_kubernetes_extra_opts,
  ]);
}

function forwardPlugin(settings: ClusterSettings): string[] {
  // An option such as prefer_udp takes no value, and CoreDNS does not start if it gets one.
  const options = Object.entries(settings.dns_upstream_forward_extra_opts)
    .filter(([, value]) => value !== 'false')
    .map(([name, value]) => (value === '' || value === 'true' ? name : `${name} ${value}`));
  return plugin(`forward . ${settings.upstream_dns_servers.join(' ') || '/etc/resolv.conf'}`, options);
}

export function clusterCorefile(settings: ClusterSettings): string {
  const errors = plugin('errors', linesOf(settings.coredns_additional_error_config));
  const lines = [
    ...linesOf(settings.coredns_additional_configs),
    ...(settings.dns_etchosts ? plugin('hosts', [...linesOf(settings.dns_etchosts), 'fallthrough']) : []),
    ...errors,
    ...plugin('health', ['lameduck 5s']),
    'ready',
    ...linesOf(settings.coredns_rewrite_block),
    ...kubernetesPlugin(settings),
    ...(settings.enable_coredns_k8s_external ? [`k8s_external ${settings.coredns_k8s_external_zone}`] : []),
    'prometheus :9153',
    ...forwardPlugin(settings),
    ...linesOf(settings.coredns_default_zone_cache_block),
    'loop',
    'reload',
    'loadbalance',
  ];
  return `${externalZones(settings.coredns_external_zones, errors)}.:53 {\n${indented(lines)}}\n`;
}
