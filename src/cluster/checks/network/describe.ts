// Turns faults into findings: one for each host and cause.
import { finding, type Finding, type PlainCode } from '../../../core/findings.js';
import type { ClusterHost } from '../../hosts/cluster.js';
import { blameDiversions, blameFirewall, type Obstacle } from '../../hosts/firewall/advice.js';
import type { Block } from '../../hosts/firewall/rules.js';
import { isRefusal } from '../../hosts/reach.js';
import { hostPort } from '../../spec/addresses/endpoints.js';
import { listNames } from '../../spec/spec.js';
import { isProbable, type Fault } from './blame.js';
import { arrivalAddress, type Service } from './connections.js';
import { isIndirect, type Failure, type Manner } from './failures.js';
import { openingFor } from './packets.js';
import type { Attempt } from './prove.js';
import { groupBy } from '../../../core/group-by.js';

const BLOCKED: Readonly<Record<Service, PlainCode>> = {
  'etcd-peer': 'peer-port-blocked',
  'etcd-client': 'etcd-client-port-blocked',
  api: 'api-endpoint-unreachable',
  kubelet: 'kubelet-port-blocked',
  'pod-network': 'pod-network-blocked',
};

const MANNER_WORDS: Readonly<Record<Manner, string>> = {
  dropped: 'dropped, not refused',
  rejected: 'rejected, not dropped',
  unroutable: 'no route',
  stalled: 'small packets pass, full-sized ones are lost',
  misled: 'something else answers',
};
const MOST_EVIDENCE = 12;

/** Every host that makes or takes connections like these, whether they failed or not. */
type PeersOf = (failure: Failure, direction: 'input' | 'output') => ClusterHost[];

const distinct = <T>(items: readonly T[]): T[] => [...new Set(items)];

function diversionsOf({ blocks }: Fault): Block[] {
  return blocks.filter((block) => block.diversion && isProbable(block));
}

/** These packets never leave the host. */
function isWithinHost(failure: Failure): boolean {
  return failure.from === failure.to && !isIndirect(failure);
}

function codeOf(fault: Fault): PlainCode {
  const { failure, blocks, packet } = fault;
  if (diversionsOf(fault).length > 0) return BLOCKED[failure.service];
  if (failure.manner === 'stalled') return 'mtu-black-hole';
  if (blocks.length === 0 && isIndirect(failure) && packet.direction === 'input') return 'access-ip-unreachable';
  if (failure.manner === 'misled') return 'address-duplicate';
  return failure.manner === 'unroutable' && failure.family === 6 ? 'ipv6-unsupported-path' : BLOCKED[failure.service];
}

function portText({ protocol, port }: Attempt): string {
  return port === undefined ? 'IP in IP (protocol 4)' : `${protocol.toUpperCase()} port ${port}`;
}

export function endpointText({ address, port, protocol }: Attempt): string {
  if (port === undefined) return `${address.value} with IP in IP`;
  return hostPort({ address: address.value, port }) + (protocol === 'udp' ? '/udp' : '');
}

export function evidenceOf(attempts: readonly Attempt[]): string[] {
  return attempts.slice(0, MOST_EVIDENCE).map((attempt) => {
    const { from, outcome, dialled, address } = attempt;
    const words = {
      dropped: 'no answer',
      stalled: 'connected, but the payload did not get through',
      closed: 'closed without an answer',
      silent: 'connected, but no answer',
      passed: `answered by ${(outcome?.kind === 'passed' && outcome.listener) || 'another program'}`,
    };
    const result = !outcome ? 'judged by the rules' : outcome.kind === 'failed' ? outcome.error : words[outcome.kind];
    return `${from.name} to ${endpointText(attempt)}${dialled === address.value ? '' : ` (${dialled})`}: ${result}`;
  });
}

function mannerText(failure: Failure): string {
  return isIndirect(failure) && isRefusal(failure.outcome) ? 'refused' : MANNER_WORDS[failure.manner];
}

function summary(host: ClusterHost, failures: readonly Failure[]): string {
  const inward = failures.filter(({ to }) => to === host);
  const outward = failures.filter(({ to }) => to !== host);
  const others = distinct(inward.map(({ from }) => from.name)).filter((name) => name !== host.name);
  const who =
    others.length > 0 ? `${listNames(others.sort())} cannot reach ${host.name}` : `${host.name} cannot reach itself`;
  const targets = listNames(distinct(outward.map(({ to }) => to.name)).sort());
  const sentences = [
    ...(inward.length > 0 ? [`${who} on ${listNames(distinct(inward.map(endpointText)))}`] : []),
    ...(outward.length > 0
      ? [`${host.name} cannot reach ${targets} on ${listNames(distinct(outward.map(portText)))}`]
      : []),
  ];
  return `${sentences.join(', and ')} (${distinct(failures.map(mannerText)).join('; ')})`;
}

function fixWithoutFirewall(code: PlainCode, host: ClusterHost, faults: readonly Fault[]): string {
  const failures = faults.map(({ failure }) => failure);
  const first = failures[0]!;
  const { origin, value } = first.address;
  const ports = listNames(distinct(failures.map(portText)));
  const bind = arrivalAddress(host, first);
  if (code === 'access-ip-unreachable') {
    const selfOnly = failures.every(({ from }) => from === host) ? `, also for ${host.name} itself (hairpin NAT)` : '';
    return `Drop ${origin} if the hosts reach each other on their own addresses, or open ${ports} on ${value} and forward to ${bind}${selfOnly}.`;
  }
  if (code === 'mtu-black-hole') {
    return `Lower the MTU of the interface with ${bind} on ${host.name} to what the path carries, or let ICMP's "packet too big" through.`;
  }
  if (code === 'address-duplicate') return `Give ${host.name} an address that no other machine has.`;
  if (failures.every(({ manner }) => manner === 'unroutable')) {
    return `Give ${host.name} an IPv${first.family} route to ${listNames(distinct(failures.map(({ dialled }) => dialled)))}.`;
  }
  const others = faults.map(({ packet }) => (packet.direction === 'input' ? packet.source : packet.destination));
  const guessed = host.addresses.bind.origin === 'discovered' ? ` If ${bind} is on the wrong network, set ip.` : '';
  const doubts = distinct(faults.flatMap(({ blocks }) => blocks.map(({ rule }) => `"${rule}"`)));
  const unlessDoubted = doubts.length > 0 ? `, unless ${listNames(doubts)} on ${host.name} applies` : '';
  const seen = faults.some(({ unseen }) => unseen.length > 0)
    ? `The rules that could be followed let it pass${unlessDoubted}; look first at those that the evidence names.`
    : `The rules of iptables and nftables at both ends let it pass${unlessDoubted}.`;
  if (failures.some(isWithinHost)) {
    return `${seen} What ${host.name} sends to itself never leaves it, so look there: at "ip rule", "ip route get ${bind}", tc and eBPF filters, and the server itself.`;
  }
  return `${seen} tsprov sees neither tc and eBPF filters nor the network between the hosts. If that has a security group or other rules, allow ${ports} between ${bind} and ${listNames(distinct(others).sort())} there.${guessed}`;
}

function obstaclesOf(faults: readonly Fault[], peersOf: PeersOf): Obstacle[] {
  const cases = faults.flatMap((fault) => fault.blocks.filter(isProbable).map((block) => ({ ...fault, block })));
  const alike = groupBy(cases, ({ block: { table, baseChain }, packet: { direction, family, protocol, port } }) =>
    [table.tool, table.name, baseChain, direction, family, protocol, port].join(),
  );
  return Array.from(alike.values(), (group) => {
    const { failure, packet, block } = group.find(({ failure: { from, to } }) => from !== to) ?? group[0]!;
    const direction = packet.direction === 'input' ? 'input' : 'output';
    const seen = group.map((one) => (direction === 'input' ? one.packet.source : one.packet.destination));
    return { block, opening: openingFor(failure, direction, peersOf(failure, direction), seen) };
  });
}

export function describeFaults(faults: readonly Fault[], peersOf: PeersOf): Finding[] {
  const groups = groupBy(faults, (fault) => `${fault.host.name} ${codeOf(fault)} ${diversionsOf(fault).length > 0}`);
  return Array.from(groups.values(), (group) => {
    const [code, { host, failure, firewall }] = [codeOf(group[0]!), group[0]!];
    const failures = distinct(group.map((fault) => fault.failure));
    const found = finding({
      code,
      hosts: [host.name],
      message: summary(host, failures),
      evidence: evidenceOf(failures),
      fix: fixWithoutFirewall(code, host, group),
      source: code === 'access-ip-unreachable' ? failure.address.source : host.source(),
    });
    const diversions = group.flatMap(diversionsOf);
    const obstacles = diversions.length > 0 ? [] : obstaclesOf(group, peersOf);
    if (obstacles.length > 0) return blameFirewall(found, firewall, obstacles);
    const isAlsoWithin = failures.some(isWithinHost) && failures.some(({ from }) => from !== host);
    const message = found.message + (isAlsoWithin ? `; ${host.name} cannot even reach itself` : '');
    if (diversions.length > 0) return blameDiversions({ ...found, message }, diversions);
    const unseen = distinct(group.flatMap((fault) => fault.unseen)).slice(0, MOST_EVIDENCE);
    return { ...found, message, evidence: [...found.evidence, ...unseen] };
  });
}
