// States of etcd in which any step could lose data, so a person has to decide.
import { finding, type Finding } from '../../../core/findings.js';
import { MOVE_ASIDE } from '../../hosts/member-data.js';
import { listNames } from '../../spec/spec.js';
import { copiedData, dataHolders, foreignData } from './identity.js';
import { identityOf, isHealthy, memberOf, type EtcdView, type HostView } from './view.js';

function hostNames(hosts: readonly HostView[]): string[] {
  return hosts.map(({ host }) => host);
}

export function refusal(view: EtcdView): Finding | undefined {
  return (
    movedDataDir(view) ??
    damagedData(view) ??
    foreignData(dataHolders(view)) ??
    copiedData(view) ??
    removedMember(view) ??
    allDataLost(view) ??
    deniedAccess(view) ??
    frozenMembers(view)
  );
}

function movedDataDir({ hosts }: EtcdView): Finding | undefined {
  const moved = hosts.filter(({ otherDataDir }) => otherDataDir !== undefined);
  if (moved.length === 0) return undefined;
  return finding({
    code: 'etcd-data-missing',
    hosts: hostNames(moved),
    message: `etcd_data_dir names an empty folder, while the data of ${listNames(hostNames(moved))} is elsewhere`,
    evidence: moved.map(({ host, otherDataDir }) => `${host}: ${otherDataDir}`),
    fix: 'Set etcd_data_dir back, or stop etcd on one host at a time and move its folder yourself.',
  });
}

function damagedData({ hosts }: EtcdView): Finding | undefined {
  const damaged = hostNames(
    hosts.filter(({ data, answer }) => data === 'unreadable' || (answer && !data && answer.hasQuorum)),
  );
  if (damaged.length === 0) return undefined;
  return finding({
    code: 'etcd-data-damaged',
    hosts: damaged,
    message: `etcd's write-ahead log on ${listNames(damaged)} is unreadable or gone`,
    fix: `If the other members are healthy, ${MOVE_ASIDE}; apply then adds the host again.`,
  });
}

function removedMember({ hosts, members }: EtcdView): Finding | undefined {
  const removed = hostNames(
    hosts.filter((host) => members && identityOf(host) && !isHealthy(host) && !memberOf(host, members)),
  );
  if (removed.length === 0) return undefined;
  return finding({
    code: 'member-removed',
    hosts: removed,
    message: `${listNames(removed)} holds the data of a member that was removed from etcd`,
    fix: `To add the host again, ${MOVE_ASIDE}. Otherwise take it out of the etcd group.`,
  });
}

function allDataLost({ hosts, isInUse }: EtcdView): Finding | undefined {
  const hasRunBefore = isInUse || hosts.some(({ initial }) => initial?.state === 'existing');
  if (!hasRunBefore || hosts.some(identityOf)) return undefined;
  return finding({
    code: 'etcd-data-missing',
    hosts: hostNames(hosts),
    message: 'this cluster has run before, but no host of the etcd group holds its data',
    fix: 'List the hosts that have the data, mount its disk or run tsprov etcd restore. An empty etcd is never started in its place.',
  });
}

export function deniedAccess({ hosts }: EtcdView): Finding | undefined {
  const denying = hosts.filter(({ isDenied }) => isDenied);
  if (denying.length === 0) return undefined;
  return finding({
    code: 'etcd-auth-enabled',
    hosts: hostNames(denying),
    message: "etcd's own authentication is on, and gives the cluster's certificates no rights",
    evidence: denying.map(({ host, problem }) => `${host}: ${problem}`),
    fix: 'On a member, run: etcdctl.sh --user root auth disable. Clients still need a certificate from the etcd CA.',
  });
}

function frozenMembers({ hosts }: EtcdView): Finding | undefined {
  const frozen = hostNames(hosts.filter(({ hindrance }) => hindrance?.isFrozen));
  if (frozen.length === 0) return undefined;
  return finding({
    code: 'member-frozen',
    hosts: frozen,
    message: `etcd on ${listNames(frozen)} is frozen: its process exists, but has been suspended`,
    fix: 'Let it go on there: systemctl kill -s CONT etcd, or after systemctl freeze, systemctl thaw etcd.',
  });
}

/** A member that dies on its own data can be rebuilt, but only while the others have a quorum. */
export function withRebuildAdvice(death: Finding, host: HostView, { members }: EtcdView): Finding {
  if (!members || !host.data || host.service.phase === 'stopped') return death;
  const rebuild = `If its database is damaged or from an old copy of its disk, ${MOVE_ASIDE}; apply then rebuilds it from the others.`;
  return { ...death, fix: `${rebuild} Otherwise: ${death.fix}` };
}
