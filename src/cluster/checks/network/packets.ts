// A connection as a firewall sees it, and the opening that it needs.
import { isIP } from 'node:net';
import { IpNetwork, parseIpAddress } from '../../../values/ip.js';
import type { Route } from '../../hosts/addresses/lookup.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import type { Opening } from '../../hosts/firewall/mend.js';
import { readFirewall, type Firewall, type Scope } from '../../hosts/firewall/read.js';
import type { Packet } from '../../hosts/firewall/rules.js';
import { arrivalAddress } from './connections.js';
import { isIndirect, type Failure } from './failures.js';

export type Firewalls = (host: ClusterHost, scope: Scope) => Promise<Firewall>;

/** Reads each host's firewall once, and only if it is asked for. */
export function firewallReader(): Firewalls {
  const known = new Map<string, Promise<Firewall>>();
  return (host, scope) => {
    const key = `${scope} ${host.name}`;
    if (!known.has(key)) known.set(key, readFirewall(host.remote, scope));
    return known.get(key)!;
  };
}

export function deviceWith({ survey }: ClusterHost, address: string): string | undefined {
  return survey.addresses.find((found) => found.address === address)?.device;
}

export function packetsOf(failure: Failure, route: Route | undefined): Record<'output' | 'input', Packet> {
  const { from, to, family, protocol, port, dialled } = failure;
  const source = route?.source ?? arrivalAddress(from, failure);
  const destination = arrivalAddress(to, failure);
  const access = from.addresses.access.value;
  const common = { family, protocol, port };
  return {
    output: { ...common, direction: 'output', source, destination: dialled, outDevice: route?.device },
    input: {
      ...common,
      direction: 'input',
      source: isIndirect(failure) && isIP(access) === family ? access : source,
      destination,
      inDevice: route?.device === 'lo' ? 'lo' : deviceWith(to, destination),
    },
  };
}

/** Above this many hosts, a rule names their subnets, so that it need not change with each new worker. */
const MOST_SINGLE_HOSTS = 8;

/** What lets all of `peers` through on the failure's port, whichever of their addresses they come from. */
export function openingFor(
  failure: Failure,
  direction: 'input' | 'output',
  peers: readonly ClusterHost[],
  seen: readonly string[],
): Opening {
  const { service, family, protocol, port } = failure;
  // Administrators, balancers and pods dial the API server too.
  if (service === 'api' && direction === 'input') return { direction, family, protocol, port, peers: [] };
  const addresses = peers.flatMap(({ addresses: { binds, access }, survey }) => [
    ...binds.map(({ value }) => {
      const prefix = survey.addresses.find(({ address }) => address === value)?.prefix;
      const isGrouped = peers.length > MOST_SINGLE_HOSTS && prefix;
      return isGrouped ? new IpNetwork(parseIpAddress(value)!, prefix).canonical().toString() : value;
    }),
    ...(isIndirect(failure) ? [access.value] : []),
  ]);
  const bound = new Set(peers.map((peer) => arrivalAddress(peer, failure)));
  const all = [...addresses, ...seen.filter((address) => !bound.has(address))];
  const ofFamily = all.filter((text) => isIP(text.split('/')[0]!) === family);
  return { direction, family, protocol, port, peers: [...new Set(ofFamily)] };
}
