// Whether etcd serves, and which members are missing from it.
import { finding, type Finding } from '../../../core/findings.js';
import { withRebuildAdvice } from '../../components/etcd/refusals.js';
import { alarmsOf, identityOf, isHealthy, memberOf } from '../../components/etcd/view.js';
import { isAlive } from '../../hosts/units.js';
import { majorityOf } from '../../spec/majority.js';
import { listNames } from '../../spec/spec.js';
import { describeMember, hostOfMember } from './membership.js';
import type { EtcdReading, MemberReading } from './observe.js';

/** Ways in which a member turns away a certificate that the CA on its own disk has signed. */
const REFUSED_CERTIFICATE = /bad certificate|unknown ca|certificate required/i;

export function servingFindings(reading: EtcdReading): Finding[] {
  const lost = quorumLost(reading);
  const begun = reading.hosts.some((host) => host.isClaimed || host.installed);
  const ofHosts = reading.hosts.flatMap((host) => {
    if (!hasBeenLaunched(host, reading)) return begun ? notSetUp(host, reading) : [];
    // Without a quorum, a member that is merely stopped or waiting has nothing to add to that finding.
    if (lost && host.service.phase !== 'dead') return [];
    return host.failure ? withRebuildAdvice(host.failure, host, reading) : (unhealthy(host, reading) ?? []);
  });
  return lost ? [...ofHosts, lost] : ofHosts;
}

function hasBeenLaunched(host: MemberReading, { roster = [] }: EtcdReading): boolean {
  const { phase } = host.service;
  const hasTried = host.installed !== undefined && phase !== 'stopped' && phase !== 'absent';
  return hasTried || Boolean(host.data) || Boolean(memberOf(host, roster)?.hasStarted);
}

function notSetUp({ host, isClaimed, installed }: MemberReading, { members }: EtcdReading): Finding {
  const isNewcomer = !isClaimed && !installed && members !== undefined;
  return finding({
    code: 'partial-bootstrap',
    subject: 'etcd',
    severity: isNewcomer ? 'warning' : 'error',
    hosts: [host],
    message: `etcd has not been ${installed ? 'started' : 'set up'} on ${host}`,
    fix: 'Run apply, which goes on from here.',
  });
}

function unhealthy(host: MemberReading, reading: EtcdReading): Finding | undefined {
  if (isHealthy(host) || host.isDenied || (host.answer && alarmsOf(reading).has('CORRUPT'))) return undefined;
  const about = { hosts: [host.host], evidence: [host.problem ?? ''] };
  if (REFUSED_CERTIFICATE.test(host.problem ?? '')) {
    const message = `the running etcd on ${host.host} refuses the certificate on its own disk, so it trusts another CA`;
    const fix =
      'Put back the CA and certificates that it was started with. If the new ones are meant, restart every member.';
    return finding({ code: 'ca-mismatch', subject: 'etcd', ...about, message, fix });
  }
  return finding({
    code: 'member-unhealthy',
    ...about,
    message: `etcd on ${host.host} does not serve: ${host.problem}`,
    fix: `Mend the cause and run apply. Its log: journalctl -u etcd on ${host.host}.`,
  });
}

function quorumLost(reading: EtcdReading): Finding | undefined {
  const { hosts, absent, roster } = reading;
  if (hosts.some(isHealthy) || !hosts.some(identityOf) || alarmsOf(reading).has('CORRUPT')) return undefined;
  if (hosts.some(({ isDenied }) => isDenied)) return undefined;
  const voters = roster?.filter(({ isLearner }) => !isLearner);
  const voting = hosts.filter((host) => (voters ? memberOf(host, voters) : host.data || host.installed));
  const voterCount = voters?.length ?? voting.length + absent.length;
  const down = voting.filter(({ service, hindrance }) => !isAlive(service) || hindrance?.isFrozen);
  const waiting = voting.filter((host) => !down.includes(host) && (host.answer ?? host.service.phase === 'starting'));
  // Members that run but cannot be asked, and those that were not seen, may well have a quorum among them.
  const isSure =
    voting.some(({ answer }) => answer) || voterCount - down.length - waiting.length < majorityOf(voterCount);
  if (!isSure) return undefined;

  const unplaced = voters?.filter((member) => hostOfMember(reading, member) === undefined) ?? [];
  // A member that runs but did not answer is blamed only where the others do not explain the loss.
  const isExplained = voterCount - down.length - unplaced.length < majorityOf(voterCount);
  const missing = isExplained ? down : voting.filter((host) => !waiting.includes(host));
  const names = [...missing, ...absent].map(({ host }) => host).sort();
  const needs = `it needs ${majorityOf(voterCount)} of its ${voterCount} voter${voterCount === 1 ? '' : 's'}`;
  const gone = [...names, ...(absent.length > 0 ? [] : unplaced.map(({ name, peerUrl }) => name || peerUrl))];
  const state =
    gone.length > 0
      ? `${listNames(gone)} ${gone.length > 1 ? 'are' : 'is'} missing`
      : 'they run, but do not reach each other';
  return finding({
    code: 'quorum-lost',
    hosts: names,
    message: `etcd has no quorum: ${needs}, and ${state}`,
    evidence: [
      ...voting.map(({ host, problem }) => `${host}: ${problem}`),
      ...absent.map(({ host }) => `${host}: could not be looked at`),
      ...unplaced.map((member) => `${describeMember(member)}: on no host that was seen`),
    ],
    fix: 'Bring the missing members back; apply starts those that are stopped. If a majority is gone for good, restore a snapshot.',
  });
}
