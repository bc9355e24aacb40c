import { finding, type Finding } from '../../core/findings.js';
import { addressBits, parseIpAddress, parseIpNetwork, type IpNetwork } from '../../values/ip.js';
import { allocatesNodeRanges, podRanges, serviceRanges } from '../spec/addresses/endpoints.js';
import { variablesOfHost, type VariablesOf } from '../spec/defaults.js';
import { SettingsReader } from '../spec/settings-reader.js';
import { listNames, namesOf, type ClusterSpec } from '../spec/spec.js';
import type { Check } from './check.js';

export interface NamedRange {
  readonly variable: string;
  readonly range: IpNetwork;
}

interface RangeSubject {
  readonly spec: ClusterSpec;
  readonly variablesOf: VariablesOf;
}

type SpecCheck = Check<{ readonly spec: ClusterSpec }>;

function named(variable: string, ranges: readonly IpNetwork[]): NamedRange[] {
  return ranges.map((range) => ({ variable: variable + (range.version === 6 ? '_ipv6' : ''), range }));
}

export function clusterRanges(spec: ClusterSpec): NamedRange[] {
  return [...named('kube_pods_subnet', podRanges(spec)), ...named('kube_service_addresses', serviceRanges(spec))];
}

export function overlapFinding(
  spec: ClusterSpec,
  { variable, range }: NamedRange,
  other: string,
  hosts: string[] = [],
): Finding {
  return finding({
    code: 'cidr-overlap',
    hosts,
    message: `${variable}, ${range.toString()}, overlaps ${other}`,
    fix: `Set ${variable} to a range that nothing else uses.`,
    source: spec.source(variable),
  });
}

const overlaps: SpecCheck = {
  name: 'range-overlaps',
  run({ spec }) {
    const ranges = clusterRanges(spec);
    const stated = spec.hosts.map((host) => {
      const { ip, ip6, access_ip: access, access_ip6: access6 } = host.settings;
      return {
        name: host.name,
        addresses: [ip, ip6, access, access6].flatMap((text) => (text && parseIpAddress(text)) || []),
      };
    });
    return ranges.flatMap((entry, index) => {
      const clashing = ranges.slice(index + 1).filter(({ range }) => range.overlaps(entry.range));
      const inside = namesOf(
        stated.filter(({ addresses }) => addresses.some((address) => entry.range.contains(address))),
      );
      return [
        ...clashing.map((other) => {
          const [blamed, kept] = spec.source(entry.variable) ? [entry, other] : [other, entry];
          return overlapFinding(spec, blamed, `${kept.variable}, ${kept.range.toString()}`);
        }),
        ...(inside.length > 0 ? [overlapFinding(spec, entry, `the address of ${listNames(inside)}`, inside)] : []),
      ];
    });
  },
};

/** The controller manager refuses to split a range into more than 2^16 parts. */
const MOST_NODE_BITS = 16;
/** A service range needs room for the API, DNS and a few more; the API server refuses one above 2^20 addresses. */
const SERVICE_BITS = { least: 3, most: 20 };

const sizes: SpecCheck = {
  name: 'range-sizes',
  run({ spec }) {
    const { settings } = spec;
    const problem = (variable: string, message: string, fix: string): Finding =>
      finding({ code: 'variable-invalid', message, fix, source: spec.source(variable) });
    const pods = named('kube_pods_subnet', podRanges(spec)).flatMap(({ variable, range }) => {
      const prefixVariable = range.version === 4 ? 'kube_network_node_prefix' : 'kube_network_node_prefix_ipv6';
      const nodeBits = settings[prefixVariable] - range.prefix;
      const isEnough = 2 ** nodeBits >= spec.nodes.length || !allocatesNodeRanges(spec);
      if (nodeBits >= 0 && nodeBits <= MOST_NODE_BITS && isEnough) return [];
      return problem(
        spec.source(variable) ? variable : prefixVariable,
        `${variable}, ${range.toString()}, cannot give each of ${spec.nodes.length} nodes a /${settings[prefixVariable]}`,
        `Change ${variable} or ${prefixVariable}, so that there is a part for each node and at most ${2 ** MOST_NODE_BITS} parts.`,
      );
    });
    const services = named('kube_service_addresses', serviceRanges(spec)).flatMap(({ variable, range }) => {
      const bits = addressBits(range.version);
      if (bits - range.prefix >= SERVICE_BITS.least && bits - range.prefix <= SERVICE_BITS.most) return [];
      const fix = `Use a prefix length from ${bits - SERVICE_BITS.most} to ${bits - SERVICE_BITS.least}.`;
      return problem(variable, `${variable}, ${range.toString()}, is too small or too large for services`, fix);
    });
    const dns = settings.skydns_server && parseIpAddress(settings.skydns_server);
    const outside = dns && !serviceRanges(spec)[0]!.contains(dns);
    const variable = 'skydns_server';
    const dnsProblems = outside
      ? [{ ...problem(variable, `${variable} is outside the service range`, `Remove ${variable}.`), variable }]
      : [];
    return [...pods, ...services, ...dnsProblems];
  },
};

/** The spec holds each range without its host bits, so this reads what was written. */
const hostBits: Check<RangeSubject> = {
  name: 'range-host-bits',
  run: ({ spec, variablesOf }) =>
    clusterRanges(spec).flatMap(({ variable, range }) => {
      const [host] = spec.controlPlanes;
      const text =
        host && new SettingsReader(host.name, variablesOfHost(variablesOf, host), () => {}).attempt(variable);
      const written = typeof text === 'string' ? parseIpNetwork(text) : undefined;
      if (!written || written.address.value === written.first.value) return [];
      if (written.canonical().toString() !== range.toString()) return []; // Refused already.
      return finding({
        code: 'cidr-host-bits',
        severity: 'warning',
        message: `${variable}, ${written.toString()}, has host bits set, so the range will be ${range.toString()}`,
        fix: `Write ${range.toString()}, or a longer prefix if a smaller range is meant.`,
        source: spec.source(variable),
      });
    }),
};

export const rangeChecks: readonly Check<RangeSubject>[] = [overlaps, sizes, hostBits];
