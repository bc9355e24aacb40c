// The addresses that a member was set up with, against each other, its interfaces and the inventory.
import { finding, type Finding } from '../../../core/findings.js';
import { identityOf, isHealthy, memberOf } from '../../components/etcd/view.js';
import { addressIn } from '../../spec/addresses/endpoints.js';
import type { EtcdReading, MemberReading } from './observe.js';

export function addressFindings(reading: EtcdReading): Finding[] {
  return reading.hosts.flatMap((host) => {
    if (!host.installed) return [];
    return (
      advertiseMismatch(host) ?? (identityOf(host) ? changedAddress(host, reading) : staleAddress(host, reading)) ?? []
    );
  });
}

function advertisedUrl({ installed }: MemberReading): string {
  return installed?.settings.get('ETCD_INITIAL_ADVERTISE_PEER_URLS') ?? '';
}

/** `[name, url]` */
function initialEntries({ initial }: MemberReading): string[][] {
  return initial?.members.split(',').map((entry) => entry.split('=')) ?? [];
}

function advertiseMismatch(host: MemberReading): Finding | undefined {
  const name = host.installed!.settings.get('ETCD_NAME');
  const advertised = advertisedUrl(host);
  const listed = initialEntries(host).flatMap(([member, url]) => (member === name ? [url ?? ''] : []));
  if (!host.initial || listed.sort().join() === advertised.split(',').sort().join()) return undefined;
  return finding({
    code: 'advertise-url-mismatch',
    // etcd compares the two at its first start only.
    severity: isHealthy(host) ? 'warning' : 'error',
    hosts: [host.host],
    message: `etcd on ${host.host} advertises ${advertised || 'nothing'}, but its initial cluster lists ${name} ${listed.length > 0 ? `at ${listed.join()}` : 'nowhere'}`,
    evidence: [
      `${host.installed!.file}: ETCD_INITIAL_ADVERTISE_PEER_URLS=${advertised}`,
      `${host.installed!.file}: ETCD_INITIAL_CLUSTER=${host.initial.members}`,
    ],
    fix: `Run apply, which writes both as ${host.peerUrl}. That address comes from etcd_access_address, advertise_ip, access_ip or ip, in this order.`,
    source: host.source,
  });
}

function changedAddress(host: MemberReading, { roster }: EtcdReading): Finding | undefined {
  const stored = (roster && memberOf(host, roster)?.peerUrl) ?? advertisedUrl(host);
  const [lost] = host.lostAddresses;
  if (!lost && stored.split(',').includes(host.peerUrl)) return undefined;
  return finding({
    code: 'node-address-changed',
    severity: !lost && isHealthy(host) ? 'warning' : 'error',
    hosts: [host.host],
    message: lost
      ? `etcd on ${host.host} is set to listen on ${lost}, which the host no longer has`
      : `etcd knows ${host.host} as ${stored}, but its address is now ${addressIn(host.peerUrl)}`,
    evidence: [
      `stored peer URL: ${stored}`,
      `planned peer URL: ${host.peerUrl}`,
      `interfaces: ${host.addresses.join(', ')}`,
    ],
    fix: 'Give the host its old address back, or put the new one in the inventory and run apply, which moves the member.',
    source: host.source,
  });
}

/** A member that has never started was given addresses that belong to no host: an installer's cache of older machines. */
function staleAddress(host: MemberReading, { hosts, absent, roster }: EtcdReading): Finding | undefined {
  const known = new Set([
    ...hosts.flatMap(({ peerUrl, addresses, host: name }) => [addressIn(peerUrl), name, ...addresses]),
    ...(roster ?? []).map(({ peerUrl }) => addressIn(peerUrl)),
  ]);
  const listed = absent.length > 0 ? [] : initialEntries(host).map(([, url]) => addressIn(url ?? ''));
  const unexpected = [
    ...new Set([...host.lostAddresses, ...listed.filter((address) => address && !known.has(address))]),
  ];
  if (unexpected.length === 0) return undefined;
  return finding({
    code: 'stale-facts',
    hosts: [host.host],
    message: `${host.installed!.file} on ${host.host} sets etcd up with ${unexpected.join(', ')}, where it will find no such host`,
    evidence: [`interfaces: ${host.addresses.join(', ')}`, `ETCD_INITIAL_CLUSTER=${host.initial?.members ?? ''}`],
    fix: 'Run apply, which reads the addresses afresh. If Ansible wrote the file, delete its fact cache too.',
    source: host.source,
  });
}
