// Who is meant by the names given to `remove-node`: a host may be dead, or gone from the inventory.
import { sh } from '../../../transport/command.js';
import { nonEmptyLines, readAnswer } from '../../../transport/probe.js';
import { textOf } from '../../../transport/question.js';
import type { Cluster, ClusterHost, WritableCluster } from '../../hosts/cluster.js';
import { formatId } from '../../hosts/member-data.js';
import { allFinished } from '../../hosts/wait.js';
import { mustRun } from '../../hosts/write.js';
import { addressIn } from '../../spec/addresses/endpoints.js';
import { STATE_DIR } from '../../spec/layout.js';
import type { HostSpec } from '../../spec/spec.js';
import { memberOf, type EtcdView, type Member } from './view.js';

export interface Departure {
  readonly name: string;
  readonly nodeName: string;
  /** Undefined if the inventory does not list it. */
  readonly host: HostSpec | undefined;
}

/** Tells the name of a removal that is being repeated from a typing mistake. */
const REMOVED_NAMES = `${STATE_DIR}/removed`;

export function departureOf(name: string, present: readonly ClusterHost[], absent: readonly HostSpec[]): Departure {
  const hosts = [...present, ...absent];
  const host =
    hosts.find((each) => each.name === name) ??
    hosts.find(({ isNode, nodeName }) => isNode && nodeName === name) ??
    present.find(({ isEtcd, survey }) => isEtcd && survey.installed.memberName === name);
  return { name: host?.name ?? name, nodeName: host?.nodeName ?? name, host };
}

/** A member that runs on a host of the view is known by its ID; any other by its name or address. */
export function isMemberOf({ name, host }: Departure, { hosts, members = [] }: EtcdView, member: Member): boolean {
  const seat = hosts.find((candidate) => memberOf(candidate, members) === member);
  if (seat) return seat.host === name;
  const { etcd_member_name: memberName, etcd_access_address, access_ip, access_ip6, ip, ip6 } = host?.settings ?? {};
  const addresses = [name, etcd_access_address, access_ip, access_ip6, ip, ip6];
  return (
    [member.name, formatId(member.id)].includes(memberName ?? name) || addresses.includes(addressIn(member.peerUrl))
  );
}

/** The hosts that keep the cluster's data and keys. */
export const keepers = <H extends HostSpec>(hosts: readonly H[]): H[] =>
  hosts.filter((host) => host.isEtcd || host.isControlPlane);

export async function readRemovedNames({ hosts }: Cluster): Promise<Set<string>> {
  const results = await Promise.all(keepers(hosts).map(({ remote }) => readAnswer(remote, textOf(REMOVED_NAMES))));
  return new Set(results.flatMap(nonEmptyLines));
}

export async function noteRemovedNames({ hosts }: WritableCluster, names: readonly string[]): Promise<void> {
  const note = sh`[ ! -d ${STATE_DIR} ] || printf '%s\\n' ${names} >> ${REMOVED_NAMES}`;
  await allFinished(keepers(hosts).map((host) => mustRun(host, 'note the removal', note)));
}
