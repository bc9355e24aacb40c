import { addressBits, IpNetwork } from '../../../../values/ip.js';
import { checkLimit } from '../../../../values/limits.js';
import { parsePythonInt } from '../../../../values/numbers.js';
import { toDict } from '../../../../values/plain.js';
import { pyStr } from '../../../../values/text.js';
import type { Value } from '../../../../values/value.js';
import { defineFilter, REQUIRED, type Filter } from '../../../plugins.js';
import { expectChoice, expectList, invalid, simpleFilter } from '../arguments.js';
import { expectNetwork, parseSubject, showAddress, showNetwork, usableNeighbour, usableRange } from './subject.js';
import { wholeNumber, withPrefix } from './subject.js';

/** The number of subnets with a prefix, or the one at an index. */
function subnetOf(network: IpNetwork, prefix: bigint, index: bigint | undefined): Value {
  const first = withPrefix(network.first, prefix);
  if (!first) return false;
  const count = network.size / first.size;
  if (index === undefined) return count > 0n ? String(count) : invalid(`Requested subnet size of ${prefix} is invalid`);
  if (count === 0n) return index === 0n && showNetwork(first.canonical());
  const start = network.at(index * first.size);
  return start ? showNetwork(new IpNetwork(start, first.prefix)) : false;
}

/** One of the networks around an address, counted from the one with this prefix towards the smallest. */
function supernetOf({ address }: IpNetwork, prefix: bigint, index: bigint): Value {
  if (!withPrefix(address, prefix)) return false;
  const bits = BigInt(addressBits(address.version));
  const chosen = index < 0n ? bits + index : prefix + index;
  if (chosen < prefix || chosen >= bits) invalid(`there is no network ${index} around the address from /${prefix}`);
  return showNetwork(new IpNetwork(address, Number(chosen)).canonical());
}

function ipsubnet(input: Value, query: Value, index: bigint | undefined): Value {
  const network = parseSubject(input)?.network.canonical();
  if (!network) return false;
  if (query === '' || query === null) return showNetwork(network);
  if (/^\d+$/.test(pyStr(query))) {
    const prefix = wholeNumber(query);
    return network.size > 1n ? subnetOf(network, prefix, index) : supernetOf(network, prefix, index ?? 0n);
  }
  const outer = expectNetwork(query);
  if (!outer.contains(network)) invalid(`${pyStr(input)} is not in the subnet ${pyStr(query)}`);
  return String((network.first.value - outer.first.value) / network.size + 1n);
}

function widened(network: IpNetwork): IpNetwork {
  return new IpNetwork(network.address, network.prefix - 1).canonical();
}

/** The fewest networks that cover exactly the same addresses. */
function mergeNetworks(networks: readonly IpNetwork[]): IpNetwork[] {
  const sorted = networks.toSorted(
    (a, b) => a.version - b.version || Number(a.first.value - b.first.value) || a.prefix - b.prefix,
  );
  const merged: IpNetwork[] = [];
  for (let network of sorted) {
    if (merged.at(-1)?.contains(network)) continue;
    while (
      merged.at(-1)?.prefix === network.prefix &&
      network.prefix > 0 &&
      widened(network).contains(merged.at(-1)!)
    ) {
      merged.pop();
      network = widened(network);
    }
    merged.push(network);
  }
  return merged;
}

function span(outer: IpNetwork, network: IpNetwork): IpNetwork {
  if (outer.version !== network.version) invalid('IPv4 and IPv6 networks cannot be spanned together');
  return outer.contains(network) ? outer.canonical() : span(widened(outer), network);
}

function covers(outer: Value, inner: Value): boolean {
  const network = parseSubject(inner)?.network;
  return network !== undefined && parseSubject(outer)?.network.contains(network) === true;
}

function neighbourFilter(direction: bigint): Filter {
  return defineFilter({ offset: REQUIRED }, (input, { offset }) => {
    const network = parseSubject(input)?.network;
    return network ? usableNeighbour(network, direction * wholeNumber(offset)) : false;
  });
}

export const subnetFilters: Record<string, Filter> = {
  ipsubnet: defineFilter({ query: '', index: null }, (input, { query, index }) =>
    ipsubnet(input, query, index === null ? undefined : wholeNumber(index)),
  ),
  ipmath: defineFilter({ amount: REQUIRED }, (input, { amount }) => {
    const address = expectNetwork(input).address.plus(wholeNumber(amount));
    return showAddress(address ?? invalid('the result is outside the address space'));
  }),
  nthhost: defineFilter({ query: '' }, (input, { query }) => {
    const index = parsePythonInt(pyStr(query));
    const address = index === undefined ? undefined : parseSubject(input)?.network.at(index);
    return address ? showAddress(address) : false;
  }),
  next_nth_usable: neighbourFilter(1n),
  previous_nth_usable: neighbourFilter(-1n),
  network_in_network: defineFilter({ test: REQUIRED }, (input, { test }) => covers(input, test)),
  network_in_usable: defineFilter({ test: REQUIRED }, (input, { test }) => {
    if (!covers(input, test)) return false;
    const [outer, inner] = [expectNetwork(input), expectNetwork(test)];
    const [first, last] = usableRange(outer);
    return inner.first.value >= first.value && inner.last.value <= last.value;
  }),
  reduce_on_network: defineFilter({ network: REQUIRED }, (input, { network }) =>
    expectList(input).filter((item) => covers(network, item)),
  ),
  cidr_merge: defineFilter({ action: 'merge' }, (input, { action }) => {
    const networks = expectList(input).map(expectNetwork);
    if (expectChoice(action, ['merge', 'span'], 'action') === 'merge') return mergeNetworks(networks).map(showNetwork);
    return networks.length === 0 ? null : showNetwork(networks.reduce(span));
  }),
  usable_range: simpleFilter((input) => {
    const network = expectNetwork(input);
    checkLimit('items in a list', Number(network.size));
    const addresses = Array.from({ length: Number(network.size) }, (_, index) => network.at(BigInt(index))!.toString());
    return toDict({ usable_ips: addresses, number_of_ips: network.size });
  }),
};
