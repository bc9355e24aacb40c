import { expectInteger, expectText } from '../../../../values/callable.js';
import { IpAddress } from '../../../../values/ip.js';
import { pyRepr, pyStr } from '../../../../values/text.js';
import type { Value } from '../../../../values/value.js';
import { defineFilter, REQUIRED, type Filter } from '../../../plugins.js';
import { chooseFrom, invalid } from '../arguments.js';
import { expectNetwork, hexDigits, parseSubject, showAddress } from './subject.js';

/** The twelve hexadecimal digits of a MAC address in any usual notation. */
function macDigits(value: Value): string | undefined {
  const groups = pyStr(value).toLowerCase().split(/[:.-]/);
  const width = 12 / groups.length;
  const fits = (group: string): boolean =>
    /^[\da-f]+$/.test(group) && group.length <= width && group.length > (width > 4 ? width - 2 : 0);
  if (![1, 2, 3, 6].includes(groups.length) || !groups.every(fits)) return undefined;
  return groups.map((group) => group.padStart(width, '0')).join('');
}

function grouped(digits: string, width: number, separator: string): string {
  return (digits.match(new RegExp(`.{1,${width}}`, 'g')) ?? []).join(separator);
}

const withoutLeadingZeros = (text: string): string => text.replace(/\b0+\B/g, '');
const eui48 = (digits: string): string => grouped(digits, 2, '-').toUpperCase();
const postgresql = (digits: string): string => grouped(digits, 6, ':');

const MAC_NOTATIONS: Record<string, (digits: string) => Value> = {
  bare: (digits) => digits.toUpperCase(),
  bool: () => true,
  int: (digits) => BigInt(`0x${digits}`),
  cisco: (digits) => grouped(digits, 4, '.'),
  linux: (digits) => grouped(digits, 2, ':'),
  unix: (digits) => withoutLeadingZeros(grouped(digits, 2, ':')),
  eui48,
  win: eui48,
  pgsql: postgresql,
  postgresql,
  psql: postgresql,
};

const IPV6_NOTATIONS: Record<string, (address: IpAddress) => string> = {
  compress: (address) => address.toString(),
  expand: (address) => grouped(hexDigits(address), 4, ':'),
  x509: (address) => withoutLeadingZeros(grouped(hexDigits(address), 4, ':')),
};

const hwaddr = defineFilter({ query: '', alias: 'hwaddr' }, (input, { query }) => {
  const digits = macDigits(input);
  if (digits === undefined)
    return query === '' || query === 'bool' ? null : invalid(`${pyRepr(input)} is not a hardware address`);
  return query === '' ? input : chooseFrom(MAC_NOTATIONS, query, 'the notation')(digits);
});

export const notationFilters: Record<string, Filter> = {
  hwaddr,
  macaddr: hwaddr,
  slaac: defineFilter({ query: REQUIRED }, (input, { query }) => {
    const network = parseSubject(input)?.network;
    const digits = macDigits(query);
    if (network?.version !== 6 || digits === undefined) return false;
    const interfaceId = BigInt(`0x${digits.slice(0, 6)}fffe${digits.slice(6)}`) ^ (1n << 57n);
    return showAddress(new IpAddress(6, network.first.value + interfaceId));
  }),
  ip4_hex: defineFilter({ delimiter: '' }, (input, { delimiter }) =>
    grouped(hexDigits(expectNetwork(input).address), 2, expectText(delimiter)),
  ),
  ipv6form: defineFilter({ format: REQUIRED }, (input, { format }) => {
    const { address } = expectNetwork(input);
    if (address.version === 4) return input;
    return chooseFrom(IPV6_NOTATIONS, format, 'format')(address);
  }),
  ipcut: defineFilter({ amount: REQUIRED }, (input, { amount }) => {
    const { address } = expectNetwork(input);
    const [wordBits, radix, separator] = address.version === 4 ? [8, 10, '.'] : [16, 16, ':'];
    const count = expectInteger(amount) / wordBits;
    if (!Number.isInteger(count)) invalid(`the amount must be a multiple of ${wordBits} bits`);
    const words = count < 0 ? address.words().slice(count) : address.words().slice(0, count);
    return words.map((word) => word.toString(radix)).join(separator);
  }),
};
