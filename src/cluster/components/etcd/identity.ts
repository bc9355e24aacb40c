// Whether the hosts are of one cluster, and each a member of its own.
import { finding, type Finding } from '../../../core/findings.js';
import type { Affiliation } from '../../hosts/affiliation.js';
import { formatId, MOVE_ASIDE, type Identity } from '../../hosts/member-data.js';
import { splitByMajority } from '../../spec/majority.js';
import { listNames, namesOf } from '../../spec/spec.js';
import { identityOf, type EtcdView } from './view.js';

export interface AffiliatedHost {
  readonly name: string;
  readonly isEtcd: boolean;
  readonly affiliation: Affiliation;
}

interface DataHolder extends Identity {
  readonly name: string;
}

const AUTHORITY_LABELS = { etcd: 'etcd CA', kubernetes: 'Kubernetes CA' } as const;
const TAKE_OUT = 'Take each host of another cluster out of this inventory.';

export function dataHolders({ hosts }: EtcdView): DataHolder[] {
  return hosts.filter(identityOf).map((host) => ({ ...identityOf(host)!, name: host.host }));
}

export function foreignData(holders: readonly DataHolder[]): Finding | undefined {
  const foreign = namesOf(splitByMajority(holders, ({ clusterId }) => clusterId).minority);
  if (foreign.length === 0) return undefined;
  return finding({
    code: 'cluster-id-mismatch',
    hosts: foreign,
    message: `the etcd data on ${listNames(foreign)} belongs to another cluster than that of the other hosts`,
    evidence: holders.map(({ name, clusterId }) => `${name}: cluster ${formatId(clusterId)}`),
    fix: `${TAKE_OUT} If a host's data is not wanted, ${MOVE_ASIDE}. Data is never deleted unasked.`,
  });
}

/** The hosts of the first member whose data is on more than one. */
export function duplicatesAmong(holders: readonly DataHolder[]): DataHolder[] {
  const groups = holders.map(({ memberId }) => holders.filter((other) => other.memberId === memberId));
  return groups.find((group) => group.length > 1) ?? [];
}

/** The original is on the host at the member's address. Without a quorum, nothing vouches for that address. */
export function copiedData(view: EtcdView): Finding | undefined {
  const duplicates = duplicatesAmong(dataHolders(view));
  if (duplicates.length === 0) return undefined;
  const { memberId } = duplicates[0]!;
  const address = view.members?.find(({ id }) => id === memberId)?.peerUrl;
  const owner = view.hosts.find(({ host, peerUrl }) => peerUrl === address && namesOf(duplicates).includes(host))?.host;
  const hosts = namesOf(duplicates).filter((name) => name !== owner);
  return finding({
    code: 'member-duplicated',
    hosts,
    message: owner
      ? `the etcd data on ${listNames(hosts)} is a copy of ${owner}'s`
      : `${listNames(hosts)} hold the data of one and the same member of etcd`,
    evidence: duplicates.map(({ name }) => `${name}: member ${formatId(memberId)}`),
    fix: `For ${owner ? listNames(hosts) : 'each host that has the copy'}, ${MOVE_ASIDE}; apply then adds the host again.`,
  });
}

export function membersAmong(hosts: readonly AffiliatedHost[]): DataHolder[] {
  return hosts.flatMap(({ name, isEtcd, affiliation: { member } }) => (isEtcd && member ? { ...member, name } : []));
}

function foreignAuthority(hosts: readonly AffiliatedHost[], kind: keyof typeof AUTHORITY_LABELS): Finding | undefined {
  const rotations = hosts.flatMap(({ affiliation }) => affiliation.rotations);
  const held = hosts.flatMap(({ name, affiliation: { authorities } }) => {
    const authority = authorities[kind];
    return authority ? { ...authority, name } : [];
  });
  // During a rotation, the old CA and the new one are the same cluster's.
  const { minority } = splitByMajority(
    held,
    ({ signer }) => rotations.find((of) => of.includes(signer))?.[0] ?? signer,
  );
  if (minority.length === 0) return undefined;
  return finding({
    code: 'ca-mismatch',
    subject: kind,
    hosts: namesOf(minority),
    message: `the ${AUTHORITY_LABELS[kind]} on ${listNames(namesOf(minority))} differs from that on the other hosts`,
    evidence: held.map(({ name, signer }) => `${name}: SHA-256 ${signer}`),
    fix: `${TAKE_OUT} On one that does belong here, move ${minority[0]!.path} and its key aside; apply then gives it the right CA.`,
  });
}

/** A restore that was cut short leaves two cluster IDs. Only a command that `discardsData` can go on from there. */
export function hostsOfOtherClusters(hosts: readonly AffiliatedHost[], discardsData: boolean): Finding | undefined {
  const behind = hosts.filter(({ affiliation }) => affiliation.isRestoring);
  const ofOthers =
    foreignData(membersAmong(hosts.filter((host) => !behind.includes(host)))) ??
    foreignAuthority(hosts, 'etcd') ??
    foreignAuthority(hosts, 'kubernetes');
  const split = ofOthers || discardsData ? undefined : foreignData(membersAmong(hosts));
  if (!split) return ofOthers;
  return {
    ...split,
    hosts: namesOf(behind),
    message: `a restore was cut short before it replaced etcd's data on ${listNames(namesOf(behind))}`,
    fix: 'Run the same tsprov etcd restore again.',
  };
}
