// etcd's member list against the inventory.
import { finding, type Finding } from '../../../core/findings.js';
import { identityOf, memberOf, type Member } from '../../components/etcd/view.js';
import { formatId } from '../../hosts/member-data.js';
import { isAlive } from '../../hosts/units.js';
import { addressIn } from '../../spec/addresses/endpoints.js';
import type { EtcdReading } from './observe.js';

/** The host of the inventory that a member runs on, if that can be told. */
export function hostOfMember({ hosts, absent, roster = [] }: EtcdReading, member: Member): string | undefined {
  const present =
    hosts.find((host) => memberOf(host, roster) === member) ?? hosts.find(({ peerUrl }) => peerUrl === member.peerUrl);
  const away = absent.find(
    ({ memberName, address }) => memberName === member.name || address === addressIn(member.peerUrl),
  );
  return (present ?? away)?.host;
}

/** Members that belong to no host. While an absent host may be one of them, none is called so. */
export function unlistedMembers(reading: EtcdReading): Member[] {
  const { roster = [], absent } = reading;
  const placed = new Set(roster.map((member) => hostOfMember(reading, member)));
  const couldBeAbsent = absent.some(({ host }) => !placed.has(host));
  return couldBeAbsent ? [] : roster.filter((member) => hostOfMember(reading, member) === undefined);
}

export function describeMember({ id, name, peerUrl }: Member): string {
  return `${name ? `${name} (${formatId(id)})` : formatId(id)} at ${peerUrl}`;
}

export function membershipFindings(reading: EtcdReading): Finding[] {
  const unstarted = reading.roster?.filter(({ hasStarted }) => !hasStarted) ?? [];
  return [
    ...unstarted.map((member) => unstartedFinding(reading, member)),
    ...unlistedMembers(reading)
      .filter(({ hasStarted }) => hasStarted)
      .map(staleFinding),
    ...lostData(reading),
  ];
}

function removal({ id, name }: Member): string {
  return `tsprov remove-node ${name || formatId(id)}`;
}

function unstartedFinding(reading: EtcdReading, member: Member): Finding {
  const host = hostOfMember(reading, member);
  const withoutHost = reading.members
    ? `Start it, or remove it: ${removal(member)}`
    : 'Start it. Without it there is no quorum to remove it; else restart one member once with ETCD_FORCE_NEW_CLUSTER=true.';
  return finding({
    code: 'member-unstarted',
    hosts: host ? [host] : [],
    message: `etcd's ${member.isLearner ? 'learner' : 'voter'} ${describeMember(member)} was added, but has never started`,
    fix: host ? 'Run apply, which starts it.' : withoutHost,
  });
}

export function staleFinding(member: Member): Finding {
  return finding({
    code: 'member-stale',
    hosts: [member.name],
    message: `etcd counts the member ${describeMember(member)}, which is no host of the etcd group`,
    fix: `List its host in the etcd group again, or remove it: ${removal(member)}`,
  });
}

function lostData({ hosts, roster = [] }: EtcdReading): Finding[] {
  return hosts
    .filter((host) => !host.data && !identityOf(host) && !isAlive(host.service) && memberOf(host, roster)?.hasStarted)
    .map(({ host }) =>
      finding({
        code: 'etcd-data-missing',
        hosts: [host],
        message: `${host} is a member of etcd, but its data is gone`,
        fix: 'Mount its disk. Or, while the others have a quorum, run apply, which adds the host again.',
      }),
    );
}
