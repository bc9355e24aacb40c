import { expectInteger } from '../../../../values/callable.js';
import { isTruthy } from '../../../../values/compare.js';
import { IpNetwork, parseIpNetwork, type IpVersion } from '../../../../values/ip.js';
import { pyStr } from '../../../../values/text.js';
import { assertDefined } from '../../../../values/undefined.js';
import type { Value } from '../../../../values/value.js';
import { defineFilter, type Filter } from '../../../plugins.js';
import { invalid, wrongType } from '../arguments.js';
import { QUERIES } from './queries.js';
import { parseSubject, showAddress, showNetwork, type Subject } from './subject.js';

function ipaddr(input: Value, query: string, version?: IpVersion): Value {
  if (Array.isArray(input)) return input.map((item) => ipaddr(item, query, version)).filter(isTruthy);
  assertDefined(input);
  const subject = parseSubject(input, version);
  if (!subject || (version && subject.network.version !== version)) return false;

  const named = QUERIES.get(query);
  if (named) return named(subject.network, subject);
  if (/^-?\d+$/.test(query)) return addressAt(subject, BigInt(query));
  const range = parseIpNetwork(query) ?? invalid(`unknown filter type: ${query}`);
  return range.contains(subject.network) ? subject.text : null;
}

function addressAt({ network, isBare }: Subject, index: bigint): Value {
  if (network.size === 1n) return isBare ? showAddress(network.address) : showNetwork(network);
  const address = network.at(index);
  return address ? showNetwork(new IpNetwork(address, network.prefix)) : false;
}

function checked(input: Value): Value {
  const isAccepted = Array.isArray(input) || ['string', 'bigint', 'boolean'].includes(typeof input);
  return isAccepted ? input : wrongType(input, 'an address, or a list of them');
}

/** Whatever is not an address passes unchanged, so that host names may be mixed in. */
function ipwrap(input: Value): Value {
  return Array.isArray(input) ? input.map(ipwrap) : ipaddr(input, 'wrap') || input;
}

const queryText = (query: Value): string => pyStr(query ?? '');

export const ipaddrFilters: Record<string, Filter> = {
  ipaddr: defineFilter({ query: '', version: false, alias: 'ipaddr' }, (input, args) => {
    const version = expectInteger(args.version);
    return ipaddr(checked(input), queryText(args.query), version === 4 || version === 6 ? version : undefined);
  }),
  ipv4: defineFilter({ query: '' }, (input, { query }) => ipaddr(checked(input), queryText(query), 4)),
  ipv6: defineFilter({ query: '' }, (input, { query }) => ipaddr(checked(input), queryText(query), 6)),
  // ansible.utils accepts a query here, and makes no use of it.
  ipwrap: defineFilter({ query: '' }, (input) => ipwrap(checked(input))),
};
