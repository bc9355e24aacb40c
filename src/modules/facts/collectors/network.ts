import { sh } from '../../../transport/command.js';
import { nonEmptyLines } from '../../../transport/probe.js';
import type { Plain, PlainRecord } from '../../../values/plain.js';
import { words } from '../../support/system-tools.js';
import type { Collector } from '../collector.js';
import type { Survey } from '../survey.js';

const NET = '/sys/class/net';
const LINK_TYPES: Readonly<Record<string, string>> = {
  1: 'ether',
  32: 'infiniband',
  512: 'ppp',
  772: 'loopback',
  65534: 'tunnel',
};
const ATTRIBUTES = 'address mtu operstate type flags speed bridge/bridge_id bridge/stp_state'.split(' ');
const BOND_ATTRIBUTES = 'slaves mode miimon lacp_rate primary all_slaves_active'.split(' ');

interface Address {
  readonly device: string;
  /** The device, or an alias such as `eth0:1`. */
  readonly label: string;
  readonly family: 4 | 6;
  readonly isSecondary: boolean;
  readonly facts: PlainRecord & { readonly address: string };
}

export const network: Collector = {
  names: ['network', 'interfaces', 'default_ipv4', 'default_ipv6', 'all_ipv4_addresses', 'all_ipv6_addresses'],
  linuxOnly: true,
  needs: ['platform', 'distribution'],
  files: [...ATTRIBUTES, ...BOND_ATTRIBUTES.map((name) => `bonding/${name}`), 'bonding_slave/perm_hwaddr'].map(
    (name) => `${NET}/*/${name}`,
  ),
  paths: [`${NET}/*/brif/*`],
  links: [`${NET}/*/device`, `${NET}/*/device/driver/module`],
  commands: {
    addresses: sh`ip -o addr`,
    // These only consult the routing table: the default interface is the one that leads to the internet.
    route4: sh`ip -4 route get 8.8.8.8`,
    route6: sh`ip -6 route get 2001:4860:4860::8888`,
    localRoutes: sh`ip -4 route show table local; ip -6 route show table local`,
  },
  collect(survey) {
    const addresses = nonEmptyLines(survey.output('addresses')).flatMap(parseAddress);
    const devices = survey.namesIn(NET);
    const labels = [...new Set([...devices, ...addresses.map(({ label }) => label)])];
    const describe = (label: string): PlainRecord => ({
      ...(devices.includes(label) ? deviceFacts(survey, label) : {}),
      ...addressFacts(addresses, label),
    });
    const all = (family: 4 | 6): string[] =>
      addresses
        .filter((entry) => entry.family === family)
        .map(({ facts }) => facts.address)
        .filter((address) => !/^127\.|^::1$/.test(address));
    const local = [
      ...new Set(Array.from(survey.output('localRoutes').matchAll(/^local (\S+)/gm), (match) => match[1]!)),
    ];
    return {
      ...Object.fromEntries(labels.map((label) => [label.replaceAll(':', '_'), describe(label)])),
      interfaces: labels.map((label) => label.replaceAll(':', '_')),
      default_ipv4: defaultRoute(survey, survey.output('route4'), addresses),
      default_ipv6: defaultRoute(survey, survey.output('route6'), addresses),
      all_ipv4_addresses: all(4),
      all_ipv6_addresses: all(6),
      locally_reachable_ips: {
        ipv4: local.filter((ip) => !ip.includes(':')),
        ipv6: local.filter((ip) => ip.includes(':')),
      },
    };
  },
};

function wordAfter(keyword: string, line: readonly string[]): string | undefined {
  return line.includes(keyword) ? line[line.indexOf(keyword) + 1] : undefined;
}

function parseAddress(line: string): Address[] {
  const fields = words(line.split('\\')[0]!);
  const [, device, kind, cidr] = fields;
  if (!device || !cidr || (kind !== 'inet' && kind !== 'inet6')) return [];
  const [address = '', prefix = kind === 'inet' ? '32' : '128'] = cidr.split('/');
  if (kind === 'inet6') {
    const facts = { address, prefix, scope: wordAfter('scope', fields) };
    return [{ device, label: device, family: 6, isSecondary: false, facts }];
  }
  const mask = [0, 1, 2, 3].map((octet) => 256 - 2 ** (8 - Math.min(8, Math.max(0, Number(prefix) - 8 * octet))));
  const facts = {
    address,
    broadcast: wordAfter('brd', fields) ?? '',
    netmask: mask.join('.'),
    network: address
      .split('.')
      .map((octet, index) => Number(octet) & mask[index]!)
      .join('.'),
    prefix,
  };
  return [{ device, label: fields.at(-1)!, family: 4, isSecondary: fields.includes('secondary'), facts }];
}

function addressFacts(addresses: readonly Address[], label: string): PlainRecord {
  const own = addresses.filter((entry) => entry.label === label);
  const primary = own.find(({ family, isSecondary }) => family === 4 && !isSecondary);
  const secondaries = addresses.filter(
    (entry) =>
      entry.family === 4 &&
      entry !== primary &&
      (entry.label === label || (entry.isSecondary && entry.device === label)),
  );
  const listed = (entries: readonly Address[]): Plain =>
    entries.length > 0 ? entries.map(({ facts }) => facts) : undefined;
  return {
    ipv4: primary?.facts,
    ipv4_secondaries: listed(secondaries),
    ipv6: listed(own.filter(({ family }) => family === 6)),
  };
}

function deviceFacts(survey: Survey, device: string): PlainRecord {
  const read = (name: string): string | undefined => survey.file(`${NET}/${device}/${name}`);
  const [mac, speed, bridgeId] = [read('address'), read('speed'), read('bridge/bridge_id')];
  const bond = (name: string): string | undefined => read(`bonding/${name}`)?.split(' ')[0];
  return {
    device,
    macaddress: mac === '00:00:00:00:00:00' ? undefined : mac,
    mtu: Number(read('mtu')),
    active: read('operstate') !== 'down',
    module: survey.linkName(`${NET}/${device}/device/driver/module`),
    type: LINK_TYPES[read('type') ?? ''] ?? 'unknown',
    ...(bridgeId && {
      type: 'bridge',
      interfaces: survey.namesIn(`${NET}/${device}/brif`),
      id: bridgeId,
      stp: read('bridge/stp_state') === '1',
    }),
    ...(bond('mode') && {
      type: 'bonding',
      slaves: words(read('bonding/slaves') ?? ''),
      mode: bond('mode'),
      miimon: bond('miimon'),
      lacp_rate: bond('lacp_rate'),
      primary: bond('primary'),
      all_slaves_active: bond('primary') && bond('all_slaves_active') === '1',
    }),
    perm_macaddress: read('bonding_slave/perm_hwaddr'),
    pciid: survey.linkName(`${NET}/${device}/device`),
    speed: speed && Number(speed),
    promisc: (Number(read('flags')) & 0x100) !== 0,
  };
}

function defaultRoute(survey: Survey, route: string, addresses: readonly Address[]): PlainRecord {
  const fields = words(route);
  if (!/^[\d.:a-f]+$/.test(fields[0] ?? '')) return {};
  const source = addresses.find(({ facts }) => facts.address === wordAfter('src', fields));
  const found = {
    gateway: wordAfter('via', fields),
    interface: wordAfter('dev', fields),
    address: wordAfter('src', fields),
  };
  if (!source) return found;
  const { macaddress, mtu, type } = deviceFacts(survey, source.device);
  return { ...found, ...source.facts, macaddress, mtu, type, alias: source.family === 4 ? source.label : undefined };
}

export const resolver: Collector = {
  names: ['dns'],
  minimal: true,
  files: ['/etc/resolv.conf'],
  collect(survey) {
    const dns: Record<string, Plain> = {};
    const lists: Record<'nameservers' | 'sortlist', string[]> = { nameservers: [], sortlist: [] };
    for (const [keyword, ...values] of nonEmptyLines(survey.file('/etc/resolv.conf') ?? '').map(words)) {
      if (keyword === 'domain') dns.domain = values[0];
      else if (keyword === 'search') dns.search = values;
      else if (keyword === 'options') {
        dns.options = Object.fromEntries(values.map((option) => [option.split(':')[0]!, option.split(':')[1] ?? true]));
      } else if (keyword === 'nameserver' || keyword === 'sortlist') {
        const name = keyword === 'nameserver' ? 'nameservers' : keyword;
        lists[name].push(...values);
        dns[name] = lists[name];
      }
    }
    return { dns };
  },
};
