import { FindingsError, InputError } from '../core/errors.js';
import { finding, type Finding, type PlainCode } from '../core/findings.js';
import { nearestName } from '../core/nearest.js';
import { hasKubernetes } from '../cluster/checks/kubernetes/node-services.js';
import { etcdDataCheck } from '../cluster/checks/refusals.js';
import { unlistedNodesCheck } from '../cluster/checks/unlisted.js';
import {
  departureOf,
  isMemberOf,
  noteRemovedNames,
  readRemovedNames,
  type Departure,
} from '../cluster/components/etcd/departure.js';
import { removeMembers } from '../cluster/components/etcd/maintenance.js';
import { askMember, observeEtcd } from '../cluster/components/etcd/observe.js';
import { nextRemoval } from '../cluster/components/etcd/removal.js';
import type { EtcdView, Member } from '../cluster/components/etcd/view.js';
import { listNodes } from '../cluster/components/kubelet/nodes.js';
import type { Cluster, WritableCluster } from '../cluster/hosts/cluster.js';
import { mustRun } from '../cluster/hosts/write.js';
import { withApi } from '../cluster/kube-api/client.js';
import { deleteNode, drain } from '../cluster/kube-api/drain.js';
import { ETCD_UNIT, KUBELET_UNIT } from '../cluster/spec/layout.js';
import { controllerOf } from '../cluster/spec/objects/types.js';
import { listNames, namesOf, withHosts, type HostSpec } from '../cluster/spec/spec.js';
import { sh } from '../transport/command.js';
import { converge, convergeWithout, versionChanges, withChanges } from './changing.js';
import type { ChangingCluster, ChangingOutcome } from './changing.js';
import { cleanHosts, lossesOf, notAdopted, readFootprint, type Footprint } from './clean-hosts.js';
import { requireConsent } from './consent.js';
import type { RunOptions } from './open-run.js';
import { afresh, preflight, type ProvenCluster } from './preflight.js';
import { reachHosts, tolerateAbsences } from './reach.js';
import { isMovable, labelOf, podsOn } from '../cluster/kube-api/node-pods.js';

export interface RemoveOptions extends RunOptions {
  /** Hosts of the inventory, or the names of nodes or members that it no longer lists. */
  readonly names: readonly string[];
}

interface Removal {
  /** Every host that answers. */
  readonly cluster: WritableCluster;
  readonly staying: WritableCluster;
  readonly departures: readonly Departure[];
  /** Of those that leave and answer. */
  readonly footprints: readonly Footprint[];
  readonly withKubernetes: boolean;
}

/** Takes hosts out of Kubernetes and etcd, brings the others to the cluster without them, and cleans them. */
export function removeNodes(options: RemoveOptions): Promise<ChangingOutcome> {
  return withChanges(options, {}, async (open) => {
    const reached = await reachHosts(open, 'remove-node', { exempt: (found) => formerHosts(found, options.names) });
    const { cluster, absent } = reached;
    const departures = options.names.map((name) => departureOf(name, cluster.hosts, absent));
    const stays = (host: HostSpec): boolean => !departures.some(({ name }) => name === host.name);
    const footprints = await Promise.all(cluster.hosts.map(readFootprint));
    open.require(notAdopted(footprints));
    const removal: Removal = {
      cluster,
      staying: { ...cluster, ...withHosts(cluster, cluster.hosts.filter(stays)) },
      departures,
      footprints: footprints.filter(({ host }) => !stays(host)),
      withKubernetes: hasKubernetes(cluster),
    };
    const losses = await foreseeLosses(removal);
    // The API servers' settings name every member and every control-plane host, so none of those can be left out.
    const missed = absent.filter((host) => stays(host) && (host.isEtcd || host.isControlPlane));
    if (missed.length > 0 && removal.footprints.length > 0) throw new FindingsError(reached.findings);
    tolerateAbsences(open, reached);
    const proven = missed.length === 0 ? await proveTheRest(open, removal) : undefined;
    await requireConsent(options, [...losses, ...(proven ? versionChanges(proven) : [])]);

    await noteRemovedNames(removal.staying, namesOf(departures));
    if (removal.withKubernetes) await leaveKubernetes(removal);
    // Nothing dials a member or an API server any more by the time that it goes.
    if (removal.withKubernetes && proven) await convergeWithout('etcd_health', open, proven);
    await leaveEtcd(removal);
    if (proven) await converge(open, await afresh(open, proven));
    await cleanHosts(open, removal.footprints);
    open.require(whatIsLeft(removal, namesOf(absent.filter(stays))));
  });
}

/** A host that was removed while it was dead may have missed a rotation or a restore. One that serves is in use. */
async function formerHosts(cluster: Cluster, names: readonly string[]): Promise<string[]> {
  const removed = await readRemovedNames(cluster);
  const former = cluster.hosts.filter(({ name }) => names.includes(name) && removed.has(name));
  const replies = await Promise.all(former.map(async (host) => (host.isEtcd ? askMember(host) : undefined)));
  return namesOf(former.filter((_, index) => !replies[index]?.answer?.hasQuorum));
}

const isLeavingIn =
  ({ departures }: Removal) =>
  (view: EtcdView) =>
  (member: Member): boolean =>
    departures.some((departure) => isMemberOf(departure, view, member));

/** Throws if the removal is unsafe, or a name means nothing. */
async function foreseeLosses(removal: Removal): Promise<string[]> {
  const { cluster, staying, departures, withKubernetes } = removal;
  const view = await observeEtcd(cluster);
  const step = nextRemoval(view, isLeavingIn(removal)(view));
  if (step.kind === 'refuse') throw new FindingsError([step.finding]);
  if (withKubernetes && staying.controlPlanes.length === 0) {
    const message = 'that would leave no control-plane host that answers';
    throw new FindingsError([
      finding({ code: 'unsafe-member-change', message, fix: 'Add another first, or run reset.' }),
    ]);
  }
  const nodes = withKubernetes ? [...(await withApi(staying, listNodes)).keys()] : [];
  const removedBefore = await readRemovedNames(staying);
  const losses = departures.map(async (departure) => {
    const { name, nodeName, host } = departure;
    const member = view.members!.find((each) => isMemberOf(departure, view, each));
    if (!host && !member && !nodes.includes(nodeName) && !removedBefore.has(name)) {
      const nearest = nearestName(name, [...namesOf(cluster.hosts), ...nodes]);
      const fix = nearest ? `Did you mean ${nearest}?` : 'tsprov status lists them.';
      throw new InputError(`${name} is no host of the inventory, no node and no member of etcd`, {
        code: 'host-unknown',
        fix,
      });
    }
    const pods = nodes.includes(nodeName) ? await withApi(staying, (api) => podsOn(api, nodeName)) : [];
    const unowned = pods.filter((pod) => isMovable(pod) && !controllerOf(pod)).map(labelOf);
    return [
      ...(nodes.includes(nodeName) ? [`evict the pods of ${nodeName}, and delete the node`] : []),
      ...(unowned.length > 0 ? [`delete ${listNames(unowned)}, which nothing will start again`] : []),
      ...(member ? [`remove ${name} from etcd`] : []),
    ];
  });
  return [...(await Promise.all(losses)).flat(), ...removal.footprints.flatMap(lossesOf)];
}

/** Stops a unit for good on a host that leaves, if that answers and has it. */
async function retire({ cluster, footprints }: Removal, name: string, part: string, unit: string): Promise<void> {
  const host = cluster.hosts.find((each) => each.name === name);
  if (!host || !footprints.some((found) => found.host.name === name && found.parts.includes(part))) return;
  await mustRun(
    host,
    `stop ${unit}`,
    sh`[ ! -e /etc/systemd/system/${unit} ] || systemctl disable --quiet --now ${unit}`,
  );
}

function leaveKubernetes(removal: Removal): Promise<void> {
  const { staying, departures } = removal;
  return withApi(staying, async (api) => {
    const nodes = await listNodes(api);
    for (const { name, nodeName } of departures) {
      await drain(staying, api, nodeName);
      // A kubelet that ran on would register the node again at its next start.
      await retire(removal, name, 'node', KUBELET_UNIT);
      await deleteNode(api, nodeName);
      if (nodes.has(nodeName)) staying.emit({ type: 'changed', message: `drain and delete the node ${nodeName}` });
    }
  });
}

async function leaveEtcd(removal: Removal): Promise<void> {
  await removeMembers(removal.cluster, isLeavingIn(removal));
  for (const { name } of removal.departures) await retire(removal, name, 'etcd', ETCD_UNIT);
}

function proveTheRest(open: ChangingCluster, { staying, withKubernetes }: Removal): Promise<ProvenCluster> {
  // Until they have gone, those that leave would count as unlisted.
  const without = [etcdDataCheck, unlistedNodesCheck];
  return preflight(open, { cluster: staying, absent: [], findings: [] }, { withKubernetes, without });
}

function whatIsLeft({ departures, footprints }: Removal, othersAbsent: readonly string[]): Finding[] {
  const warn = (code: PlainCode, hosts: readonly string[], message: string, fix: string): Finding[] =>
    hosts.length > 0 ? [finding({ code, severity: 'warning', hosts, message, fix })] : [];
  const uncleaned = namesOf(departures).filter((name) => !footprints.some(({ host }) => host.name === name));
  const listed = namesOf(departures.filter(({ host }) => host));
  return [
    ...warn(
      'removal-incomplete',
      uncleaned,
      `${listNames(uncleaned)} could not be cleaned, and may still hold the cluster's keys`,
      'If the machine comes back, list it and run remove-node again. If others may get at its disk, run certs rotate-ca.',
    ),
    ...warn(
      'removal-incomplete',
      othersAbsent,
      `not every host that stays was updated, as ${listNames(othersAbsent)} did not answer`,
      'Run apply once it does.',
    ),
    ...warn(
      'host-still-listed',
      listed,
      `the inventory still lists ${listNames(listed)}`,
      'Take it out, or the next apply adds it again.',
    ),
  ];
}
