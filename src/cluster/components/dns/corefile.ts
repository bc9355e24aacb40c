// The parts of a Corefile that the inventory adds.
import type { ClusterSettings } from '../../spec/variables.js';

export function indented(lines: readonly string[]): string {
  return lines.map((line) => `    ${line}\n`).join('');
}

/** A server block for each group of zones that has name servers of its own. */
export function externalZones(groups: ClusterSettings['coredns_external_zones'], common: readonly string[]): string {
  const blocks = groups.map(({ zones, nameservers, cache = 30, rewrite = [] }) => {
    const lines = [
      'errors',
      ...common,
      ...rewrite.map((rule) => `rewrite ${rule}`),
      `forward . ${nameservers.join(' ')}`,
      ...(cache > 0 ? [`cache ${cache}`] : []),
    ];
    return `${zones.join(' ')} {\n${indented(lines)}}\n`;
  });
  return blocks.join('');
}

export function mainZoneAdditions({ coredns_additional_configs: lines, dns_etchosts: hosts }: ClusterSettings): string {
  const split = (text: string): string[] => text.trim().split(/\r?\n/);
  return indented([
    ...(lines ? split(lines) : []),
    ...(hosts ? ['hosts {', ...[...split(hosts), 'fallthrough'].map((line) => `    ${line}`), '}'] : []),
  ]);
}
