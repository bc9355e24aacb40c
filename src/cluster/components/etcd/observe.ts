import { setTimeout as sleep } from 'node:timers/promises';
import type { Etcd3 } from 'etcd3';
import { FindingsError, messageOf } from '../../../core/errors.js';
import { waitedMs } from '../../../core/wait-clock.js';
import { readAnswer } from '../../../transport/probe.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { memberDataIn, parseMemberData, readMemberData } from '../../hosts/member-data.js';
import type { Hindrance, UnitState } from '../../hosts/units.js';
import { etcdPeerUrl } from '../../spec/addresses/endpoints.js';
import { majorityOf } from '../../spec/majority.js';
import { listNames } from '../../spec/spec.js';
import { isDenial, withEtcd, type EtcdAccess } from './client.js';
import { initialClusterOf, memberName, outdatedSettings } from './configuration.js';
import { runnerOf } from './runners.js';
import { isHealthy, isLeader, type Answer, type EtcdView, type HostView, type Member } from './view.js';

export interface Reply {
  readonly answer?: Answer;
  /** As this member knows them; without a quorum they may be out of date. */
  readonly members?: Member[];
  readonly problem?: string;
  readonly isDenied?: boolean;
  /** It is a voter and answers, but no leader serves it. */
  readonly isLeaderless?: boolean;
}

export interface ObservedHost {
  readonly view: HostView;
  readonly members: Member[] | undefined;
  readonly isLeaderless?: boolean | undefined;
}

const ELECTION_PAUSE_MS = 250;

export async function observeEtcd(cluster: Cluster): Promise<EtcdView> {
  return joinViews(cluster, await observeMembers(cluster, (host) => observeHost(host)));
}

/** When the leader fails, the others look as sick as it does until they have elected another. That is waited out. */
export async function observeMembers<Observed extends ObservedHost>(
  { etcdHosts, signal }: Cluster,
  observe: (host: ClusterHost) => Promise<Observed>,
): Promise<Observed[]> {
  const look = (): Promise<Observed[]> => Promise.all(etcdHosts.map(observe));
  const answering = (all: Observed[]): number => all.filter(({ view }) => view.answer).length;
  const mayElect = (all: Observed[]): boolean =>
    all.some(({ isLeaderless }) => isLeaderless) && answering(all) >= majorityOf(all.length);
  let observed = await look();
  if (!mayElect(observed)) return observed;
  // A follower waits between one and two election timeouts for its leader.
  const dueAt = waitedMs() + 2 * etcdHosts[0]!.settings.etcd_election_timeout;
  // The leader may have failed just after it answered.
  observed = await look();
  while (mayElect(observed) && answering(observed) < observed.length && waitedMs() < dueAt) {
    await sleep(ELECTION_PAUSE_MS, undefined, { signal });
    observed = await look();
  }
  return observed;
}

export function joinViews(cluster: Cluster, observed: readonly ObservedHost[]): EtcdView {
  const listing = observed.filter(({ view }) => isHealthy(view));
  // The leader has applied every membership change that any follower has.
  const best = listing.find(({ view }) => isLeader(view)) ?? listing[0];
  return {
    hosts: observed.map(({ view }) => view),
    members: best?.members,
    isInUse: cluster.controlPlanes.some(({ survey }) => survey.installed.apiServer),
  };
}

export async function observeHost(host: ClusterHost, access: EtcdAccess = {}): Promise<ObservedHost> {
  const dataDir = host.settings.etcd_data_dir;
  const runner = runnerOf(host);
  const { service, hindrance, installed, extra } = await runner.read(host, memberDataIn(dataDir));
  const name = memberName(host, installed?.get('ETCD_NAME'));
  const installedDir = installed?.get('ETCD_DATA_DIR') ?? dataDir;
  const hasOtherData = installedDir !== dataDir && (await readAnswer(host.remote, memberDataIn(installedDir))) !== '';
  const state = whyNotToAsk(service, hindrance);
  const reply: Reply = state ? { problem: `${runner.label} is ${state}` } : await askMember(host, access);
  // A new member may have written its log, and won its election, since the folder was read.
  const data = parseMemberData(extra) ?? (reply.answer && (await readMemberData(host)));
  const view: HostView = {
    host: host.name,
    memberName: name,
    peerUrl: etcdPeerUrl(host),
    service,
    hindrance,
    isDenied: reply.isDenied,
    environment: installed,
    changedSettings: outdatedSettings(host, name, installed),
    isHeld: host.isHeld,
    keepsFirstSettings: !runner.takesNotes,
    initial: initialClusterOf(installed),
    data,
    otherDataDir: hasOtherData && !data ? installedDir : undefined,
    answer: reply.answer,
    problem: reply.problem,
  };
  return { view, members: reply.members, isLeaderless: reply.isLeaderless };
}

function whyNotToAsk({ phase }: UnitState, hindrance: Hindrance | undefined): string | undefined {
  if (hindrance?.isFrozen) return 'frozen';
  if (hindrance?.queuedBehind.length) return `queued behind ${listNames(hindrance.queuedBehind)}`;
  // A member that has not joined a quorum yet lets connections hang, and its unit says so.
  return phase === 'running' ? undefined : phase;
}

export async function askMember(host: ClusterHost, access: EtcdAccess = {}): Promise<Reply> {
  try {
    return await withEtcd(host, access, query);
  } catch (error) {
    if (error instanceof FindingsError) throw error;
    return { problem: messageOf(error), isDenied: await isDenial(error) };
  }
}

async function query(client: Etcd3): Promise<Reply> {
  // This succeeds without a quorum too, so it is no health check by itself.
  const status = await client.maintenance.status();
  const answer: Answer = {
    memberId: status.header.member_id,
    clusterId: status.header.cluster_id,
    leaderId: status.leader === '0' ? undefined : status.leader,
    hasQuorum: false,
    version: status.version,
    databaseBytes: Number(status.dbSize),
    errors: status.errors,
  };
  if (status.isLearner) return { answer, problem: 'it is a learner' };
  // After a read that has timed out, the connection is gone.
  const [problem, members] = await Promise.all([
    answer.leaderId ? quorumReadProblem(client) : 'it knows of no leader',
    listMembers(client),
  ]);
  if (problem) return { answer, members, problem, isLeaderless: true };
  // Only now is it sure to have applied every change of members.
  return { answer: { ...answer, hasQuorum: true }, members: await listMembers(client) };
}

export function quorumReadProblem(client: Etcd3): Promise<string | undefined> {
  return client.kv.range({ key: Buffer.from('health'), count_only: true }).then(
    () => undefined,
    async (error: unknown) => {
      if (await isDenial(error)) throw error;
      return `a quorum read failed: ${messageOf(error)}`;
    },
  );
}

async function listMembers(client: Etcd3): Promise<Member[]> {
  const { members } = await client.cluster.memberList({});
  return members.map(({ ID, name, peerURLs, clientURLs, isLearner }) => ({
    id: ID,
    name,
    peerUrl: peerURLs.join(','),
    isLearner,
    hasStarted: clientURLs.length > 0,
  }));
}
