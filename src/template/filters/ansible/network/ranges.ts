import { parseIpNetwork, type IpAddress, type IpNetwork } from '../../../../values/ip.js';

/** A test for lying in one of the networks, and in none of the exceptions. */
export function within(networks: string, exceptions = ''): (address: IpAddress) => boolean {
  let parsed: IpNetwork[][] | undefined;
  return (address) => {
    parsed ??= [networks, exceptions].map((list) => list.split(' ').flatMap((text) => parseIpNetwork(text) ?? []));
    const [included, excepted] = parsed.map((list) => list.some((network) => network.contains(address)));
    return Boolean(included && !excepted);
  };
}

export const isLoopback = within('127.0.0.0/8 ::1');
export const isMulticast = within('224.0.0.0/4 ff00::/8');
export const isLinkLocal = within('169.254.0.0/16 fe80::/10');
export const isSixToFour = within('2002::/16');
export const isIpv4Mapped = within('::ffff:0:0/96');
export const isSharedSpace = within('100.64.0.0/10');
export const isReserved = within('240.0.0.0/4 ::/0', '2000::/3 fc00::/7 fe80::/9 ff00::/8');

/** Not globally reachable, by IANA's special-purpose address registries. */
export const isPrivate = within(
  '0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 ' +
    '198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ' +
    '::/127 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 3fff::/20 fc00::/7 fe80::/10',
  '192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28',
);

/** Such as 255.255.0.0. */
export function isNetmask({ version, value }: IpAddress): boolean {
  return /^1*0*$/.test(value.toString(2).padStart(version === 4 ? 32 : 128, '0'));
}

/** Such as 0.0.255.255. */
export function isHostmask({ value }: IpAddress): boolean {
  return (value & (value + 1n)) === 0n;
}
