// Steps on a running etcd that only a command of their own takes.
import { FindingsError, InputError, messageOf } from '../../../core/errors.js';
import { finding } from '../../../core/findings.js';
import { publishWrite } from '../../../core/write-channel.js';
import { hostNamed, type Cluster } from '../../hosts/cluster.js';
import { formatId } from '../../hosts/member-data.js';
import { Pending, waitFor } from '../../hosts/wait.js';
import { addressIn } from '../../spec/addresses/endpoints.js';
import { ETCD_CLIENT_PORT } from '../../spec/layout.js';
import { listNames } from '../../spec/spec.js';
import { ConnectionClosed, withEtcd } from './client.js';
import { observeEtcd, observeHost } from './observe.js';
import { deniedAccess } from './refusals.js';
import { nextRemoval } from './removal.js';
import { alarmsOf, hostView, isHealthy, isLeader, type EtcdView, type HostView, type Member } from './view.js';

const LIMIT_SECONDS = 60;
/** Defragmenting rewrites a database of up to some GiB. */
const SLOW_CALL = { timeoutMs: 15_000, callMs: 30 * 60_000, isOnce: true };

/** Spares the cluster an election. Should it fail, the election is all that it costs. */
export async function handOver(cluster: Cluster, leader: Member, successor: HostView): Promise<void> {
  const leaderHost = cluster.etcdHosts.find(({ addresses }) => addresses.etcd.value === addressIn(leader.peerUrl));
  const access = leaderHost ? {} : { endpoint: { address: addressIn(leader.peerUrl), port: ETCD_CLIENT_PORT } };
  try {
    await withEtcd(leaderHost ?? hostNamed(cluster, successor.host), access, ({ maintenance }) =>
      maintenance.moveLeader({ targetID: successor.answer!.memberId }),
    );
  } catch (error) {
    return cluster.emit({ type: 'notice', message: `${leader.name} stays etcd's leader: ${messageOf(error)}` });
  }
  publishWrite({ host: successor.host, what: 'move-leader' });
  cluster.emit({ type: 'changed', message: `make ${successor.host} etcd's leader` });
}

/** Each removal is decided anew, from what the members say at that moment. */
export async function removeMembers(
  cluster: Cluster,
  isLeaving: (view: EtcdView) => (member: Member) => boolean,
): Promise<void> {
  let hasBegun = false;
  await waitFor(cluster, LIMIT_SECONDS, async () => {
    const view = await observeEtcd(cluster);
    const step = nextRemoval(view, isLeaving(view));
    if (step.kind === 'done') return undefined;
    // A read fails while the leader changes.
    if (step.kind === 'refuse' && hasBegun) return new Pending('etcd to settle', [], [step.finding.message]);
    if (step.kind === 'refuse') throw new FindingsError([step.finding]);
    hasBegun = true;
    const { member, through } = step;
    const sentence = `remove the member ${member.name} (${formatId(member.id)}) from etcd`;
    if (step.isLeader) await handOver(cluster, member, through);
    try {
      await withEtcd(hostNamed(cluster, through.host), { isOnce: true }, (client) =>
        client.cluster.memberRemove({ ID: member.id }),
      );
    } catch (error) {
      // etcd refuses a change until its members have been connected for a while.
      return new Pending(`this step: ${sentence}`, [], [messageOf(error)]);
    }
    publishWrite({ host: member.name, what: 'remove-member' });
    cluster.emit({ type: 'changed', message: sentence });
    return new Pending(`this step: ${sentence}`);
  });
}

/** Those whose silence makes it unsafe for another member to pause. */
function unhealthy({ hosts, members = [] }: EtcdView): string[] {
  const unlisted = members.filter(({ id }) => !hosts.some(({ answer }) => answer?.memberId === id));
  const unhealthy = hosts.filter((host) => !isHealthy(host)).map(({ host }) => host);
  return unhealthy.length > 0 ? unhealthy : unlisted.map(({ name, peerUrl }) => name || peerUrl);
}

/** A member serves nothing while it is defragmented, so each waits until all the others are healthy. */
export async function defragmentMembers(cluster: Cluster): Promise<void> {
  let view = await observeEtcd(cluster);
  const denied = deniedAccess(view);
  if (denied) throw new FindingsError([denied]);
  if (unhealthy(view).length > 0) {
    const message = `it is not safe to pause a member of etcd while ${listNames(unhealthy(view))} may be down`;
    const fix = 'Run doctor, and mend that first.';
    throw new FindingsError([finding({ code: 'unsafe-member-change', hosts: unhealthy(view), message, fix })]);
  }
  const isFull = alarmsOf(view).has('NOSPACE');
  if (isFull) await compactHistory(cluster);
  for (const { host: name } of view.hosts.toSorted((left, right) => Number(isLeader(left)) - Number(isLeader(right)))) {
    const { answer } = hostView(view, name);
    const successor = view.hosts.find(({ host }) => host !== name);
    if (successor && answer!.leaderId === answer!.memberId)
      await handOver(
        cluster,
        view.members!.find(({ id }) => id === answer!.memberId)!,
        successor,
      );
    cluster.emit({ type: 'waiting', pending: `etcd on ${name} to rewrite its database` });
    const { dbSize } = await askEtcd(cluster, name, 'be defragmented', async ({ maintenance }) => {
      await maintenance.defragment();
      return maintenance.status();
    });
    cluster.emit({
      type: 'changed',
      message: `defragment etcd on ${name}: ${answer!.databaseBytes} to ${dbSize} bytes`,
    });
    view = await waitFor(cluster, LIMIT_SECONDS, async () => {
      const next = await observeEtcd(cluster);
      return unhealthy(next).length > 0
        ? new Pending(`etcd on ${listNames(unhealthy(next))} to serve`, unhealthy(next))
        : next;
    });
  }
  if (isFull) await disarm(cluster, alarmsOf(view).get('NOSPACE') ?? []);
}

/** Runs calls on one member; `what` completes "could not ...". */
export async function askEtcd<T>(
  cluster: Cluster,
  hostName: string,
  what: string,
  use: Parameters<typeof withEtcd<T>>[2],
  { pings = true } = {},
): Promise<T> {
  const host = hostNamed(cluster, hostName);
  try {
    return await withEtcd(host, { ...SLOW_CALL, pings, what, signal: cluster.signal }, use);
  } catch (error) {
    cluster.signal.throwIfAborted();
    if (error instanceof FindingsError || error instanceof InputError) throw error;
    // The look itself names a host that can no longer be reached.
    if (error instanceof ConnectionClosed && isHealthy((await observeHost(host)).view)) {
      const message = `the connection through SSH to ${hostName} was cut, so etcd could not ${what}; the member itself serves`;
      const fix = 'Run the same command again.';
      throw new FindingsError([
        finding({ code: 'ssh-unreachable', hosts: [hostName], message, evidence: [error.message], fix }),
      ]);
    }
    const message = `etcd on ${hostName} could not ${what}: ${messageOf(error)}`;
    const fix = 'Run doctor, mend the cause and run the same command again.';
    throw new FindingsError([finding({ code: 'member-unhealthy', hosts: [hostName], message, fix })]);
  }
}

/** The API server does this itself, but not while etcd refuses its writes. */
async function compactHistory(cluster: Cluster): Promise<void> {
  await askEtcd(cluster, cluster.etcdHosts[0]!.name, 'compact its history', async ({ kv, maintenance }) => {
    const { revision } = (await maintenance.status()).header;
    await kv.compact({ revision, physical: true }).catch((error: unknown) => {
      if (!messageOf(error).includes('has been compacted')) throw error;
    });
  });
  cluster.emit({ type: 'changed', message: "drop the old versions of etcd's keys, as the database is full" });
}

async function disarm(cluster: Cluster, memberIds: Iterable<string>): Promise<void> {
  const { AlarmAction, AlarmType } = await import('etcd3');
  await askEtcd(cluster, cluster.etcdHosts[0]!.name, 'clear its alarm', async ({ maintenance }) => {
    for (const memberID of memberIds)
      await maintenance.alarm({ action: AlarmAction.Deactivate, alarm: AlarmType.Nospace, memberID });
  });
  cluster.emit({ type: 'changed', message: 'clear the alarm NOSPACE' });
}
