import { IpAddress, IpNetwork } from '../../../../values/ip.js';
import type { Value } from '../../../../values/value.js';
import { invalid } from '../arguments.js';
import * as ranges from './ranges.js';
import { hexDigits, isNetworkAddress, showAddress, showNetwork, usableNeighbour, usableRange } from './subject.js';
import type { Subject } from './subject.js';

/** None and False both mean "no"; which one a query gives is as in ansible.utils. */
type Query = (network: IpNetwork, subject: Subject) => Value;

const selecting =
  (accepts: (address: IpAddress) => boolean): Query =>
  (network, { text }) =>
    accepts(network.address) ? text : null;

/** A query that needs a network of more than one address. */
const ofRange =
  (query: (network: IpNetwork) => Value): Query =>
  (network, { isBare, text }) => {
    if (isBare) invalid(`${text} is not a network address`);
    return network.size > 1n ? query(network) : null;
  };

/** Both addresses of a point-to-point link are hosts. */
const isHost = (network: IpNetwork): boolean => network.size === 2n || !isNetworkAddress(network);
const isGlobal = (address: IpAddress): boolean => !ranges.isPrivate(address) && !ranges.isSharedSpace(address);
const usableText = (network: IpNetwork): string[] => usableRange(network).map(showAddress);

const address: Query = (network) => (isHost(network) || network.version === 6 ? showAddress(network.address) : null);
const hostWithPrefix: Query = (network) =>
  (network.size <= 2n || usableNeighbour(network, 0n) !== null) && showNetwork(network);
const hostmask: Query = (network) => showAddress(network.hostmask);
const networkId: Query = (network) => showAddress(network.first);
const subnet: Query = (network) => showNetwork(network.canonical());

const sixToFour: Query = (network, { text }) => {
  if (network.version === 6) return !isNetworkAddress(network) && ranges.isSixToFour(network.address) && text;
  if (isNetworkAddress(network) || ranges.isMulticast(network.address)) return false;
  return `2002:${hexDigits(network.address).replace(/^.{4}/, '$&:')}::1/48`;
};

const toIpv4: Query = ({ version, address, prefix }, { text }) => {
  if (version === 4) return text;
  const embedsIpv4 = prefix >= 96 && (ranges.isIpv4Mapped(address) || address.value < 2n ** 32n);
  return embedsIpv4 && new IpNetwork(new IpAddress(4, BigInt.asUintN(32, address.value)), prefix - 96).toString();
};

function peer(network: IpNetwork): string {
  const [first, last] = usableRange(network);
  const own = network.address.value;
  if (network.size > 4n || (own !== first.value && own !== last.value) || network.size === 1n) {
    invalid(`${showNetwork(network)} is not an end of a point-to-point network`);
  }
  return showAddress(own === first.value ? last : first);
}

function reverseName({ address }: IpNetwork): string {
  if (address.version === 4) return `${address.words().reverse().join('.')}.in-addr.arpa.`;
  return `${Array.from(hexDigits(address)).reverse().join('.')}.ip6.arpa.`;
}

const wrapIpv6: Query = (network, { isBare, text }) =>
  network.version === 4 ? text : `[${showAddress(network.address)}]${isBare ? '' : `/${network.prefix}`}`;

export const QUERIES: ReadonlyMap<string, Query> = new Map(
  Object.entries<Query>({
    '': (network, { isBare }) => (isBare ? showAddress(network.address) : showNetwork(network)),
    address,
    ip: address,
    'address/prefix': hostWithPrefix,
    'host/prefix': hostWithPrefix,
    gateway: hostWithPrefix,
    gw: hostWithPrefix,
    hostnet: hostWithPrefix,
    router: hostWithPrefix,
    host: (network) => (isHost(network) ? showNetwork(network) : null),
    'ip/prefix': (network) => (network.size > 1n && isHost(network) ? showNetwork(network) : null),
    ip_netmask: (network) =>
      network.size > 1n && isHost(network) ? `${showAddress(network.address)} ${showAddress(network.netmask)}` : null,
    cidr: showNetwork,
    net: (network) => (isNetworkAddress(network) ? showNetwork(network) : null),
    network: networkId,
    network_id: networkId,
    subnet,
    'network/prefix': subnet,
    network_netmask: (network) => `${showAddress(network.first)} ${showAddress(network.netmask)}`,
    network_wildcard: (network) => `${showAddress(network.first)} ${showAddress(network.hostmask)}`,
    netmask: (network) => showAddress(network.netmask),
    hostmask,
    wildcard: hostmask,
    broadcast: (network) => (network.size > 2n ? showAddress(network.last) : null),
    prefix: (network) => BigInt(network.prefix),
    size: (network) => network.size,
    size_usable: ({ size }) => (size === 1n ? 0n : size === 2n ? size : size - 2n),
    first_usable: ofRange((network) => usableText(network)[0]!),
    last_usable: ofRange((network) => usableText(network)[1]!),
    range_usable: ofRange((network) => usableText(network).join('-')),
    next_usable: ofRange((network) => usableNeighbour(network, 1n)),
    previous_usable: ofRange((network) => usableNeighbour(network, -1n)),
    peer,
    bool: () => true,
    int: ({ address, prefix }, { isBare }) => (isBare ? address.value : `${address.value}/${prefix}`),
    type: (network) => (isNetworkAddress(network) ? 'network' : 'address'),
    version: (network) => BigInt(network.version),
    revdns: reverseName,
    wrap: wrapIpv6,
    '6to4': sixToFour,
    ipv4: toIpv4,
    ipv6: ({ version, address, prefix }, { text }) =>
      version === 6 ? text : `::ffff:${address.toString()}/${prefix + 96}`,
    'link-local': selecting(ranges.isLinkLocal),
    lo: selecting(ranges.isLoopback),
    loopback: selecting(ranges.isLoopback),
    multicast: selecting(ranges.isMulticast),
    unicast: selecting((ip) => !ranges.isMulticast(ip)),
    private: selecting((ip) => !isGlobal(ip)),
    public: selecting(
      (ip) => isGlobal(ip) && !ranges.isMulticast(ip) && !ranges.isNetmask(ip) && !ranges.isHostmask(ip),
    ),
  }),
);
