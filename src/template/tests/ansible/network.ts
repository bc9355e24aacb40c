import { IpAddress, parseIpAddress, parseIpNetwork, type IpNetwork } from '../../../values/ip.js';
import { pyStr } from '../../../values/text.js';
import type { Value } from '../../../values/value.js';
import { expectList, wrongType } from '../../filters/ansible/arguments.js';
import * as ranges from '../../filters/ansible/network/ranges.js';
import { defineTest, REQUIRED, type Test } from '../../plugins.js';

const MAC_ADDRESS = /^(?:[\da-f]{2}([:-])(?:[\da-f]{2}\1){4}[\da-f]{2}|[\da-f]{4}(?:\.[\da-f]{4}){2}|[\da-f]{12})$/i;

function textOf(value: Value): string {
  return value === null ? wrongType(value, 'text') : pyStr(value).replace(/(?<=:[\da-f]*)%[^/%]+/i, '');
}

/** Unlike the filters, the tests accept no network with host bits set. */
function networkOf(value: Value): IpNetwork | undefined {
  const network = parseIpNetwork(textOf(value));
  return network?.address.value === network?.first.value ? network : undefined;
}

function isInside(inner: Value, outer: Value): boolean {
  const network = networkOf(inner);
  return network !== undefined && networkOf(outer)?.contains(network) === true;
}

function addressTest(holds: (address: IpAddress) => boolean): Test {
  return defineTest({}, (input) => {
    const address = parseIpAddress(textOf(input));
    return address !== undefined && holds(address);
  });
}

/** An IPv4-mapped address is of the kind of the IPv4 address in it. */
function kindTest(holds: (address: IpAddress) => boolean): Test {
  return addressTest((address) =>
    holds(ranges.isIpv4Mapped(address) ? new IpAddress(4, BigInt.asUintN(32, address.value)) : address),
  );
}

export const networkTests: Record<string, Test> = {
  ip: defineTest({}, (input) => networkOf(input) !== undefined),
  ipv4: defineTest({}, (input) => networkOf(input)?.version === 4),
  ipv6: defineTest({}, (input) => networkOf(input)?.version === 6),
  ip_address: addressTest(() => true),
  ipv4_address: addressTest((address) => address.version === 4),
  ipv6_address: addressTest((address) => address.version === 6),
  ipv4_netmask: addressTest((address) => address.version === 4 && address.value > 0n && ranges.isNetmask(address)),
  ipv4_hostmask: addressTest(
    (address) => address.version === 4 && ranges.isHostmask(address) && !ranges.isNetmask(address),
  ),
  ipv6_ipv4_mapped: addressTest(ranges.isIpv4Mapped),
  ipv6_sixtofour: addressTest(ranges.isSixToFour),
  ipv6_teredo: addressTest(ranges.within('2001::/32')),
  loopback: kindTest(ranges.isLoopback),
  multicast: kindTest(ranges.isMulticast),
  private: kindTest(ranges.isPrivate),
  public: kindTest((address) => !ranges.isPrivate(address) && !ranges.isSharedSpace(address)),
  reserved: kindTest(ranges.isReserved),
  unspecified: kindTest((address) => address.value === 0n),
  mac: defineTest({}, (input) => MAC_ADDRESS.test(textOf(input))),
  in_network: defineTest({ network: REQUIRED }, (input, { network }) => isInside(input, network)),
  subnet_of: defineTest({ network_b: REQUIRED }, (input, { network_b }) => isInside(input, network_b)),
  supernet_of: defineTest({ network_b: REQUIRED }, (input, { network_b }) => isInside(network_b, input)),
  in_any_network: defineTest({ networks: REQUIRED }, (input, { networks }) =>
    expectList(networks).some((network) => isInside(input, network)),
  ),
  in_one_network: defineTest(
    { networks: REQUIRED },
    (input, { networks }) => expectList(networks).filter((network) => isInside(input, network)).length === 1,
  ),
};
