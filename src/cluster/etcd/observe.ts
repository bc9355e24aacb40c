import type { Etcd3 } from 'etcd3';
import { messageOf } from '../../core/errors.js';
import { sh } from '../../transport/command.js';
import { etcdPeerUrl } from '../addresses/endpoints.js';
import type { Cluster, ClusterHost } from '../cluster.js';
import { parseAssignments, readSections } from '../hosts/read.js';
import { parseServiceState, serviceStateCommand } from '../hosts/units.js';
import { ETCD_ENV_FILE } from '../layout.js';
import { withEtcd } from './client.js';
import { changedSettings, etcdEnvironment, etcdService, initialClusterOf, memberName } from './configuration.js';
import { memberDataCommand, parseMemberData } from './data.js';
import type { Answer, EtcdView, HostView, Member } from './view.js';

interface Reply {
  readonly answer?: Answer;
  readonly members?: Member[];
  readonly problem?: string;
}

export async function observeEtcd(cluster: Cluster): Promise<EtcdView> {
  const observed = await Promise.all(cluster.etcdHosts.map(observeHost));
  const listing = observed.filter(({ members }) => members !== undefined);
  // The leader has applied every membership change that any follower has.
  const best = listing.find(({ view }) => view.answer?.leaderId === view.answer?.memberId) ?? listing[0];
  return {
    hosts: observed.map(({ view }) => view),
    members: best?.members,
    isInUse: cluster.controlPlanes.some(({ survey }) => survey.installed.apiServer),
  };
}

async function observeHost(host: ClusterHost): Promise<{ view: HostView; members: Member[] | undefined }> {
  const dataDir = host.settings.etcd_data_dir;
  const output = await readSections(host.remote, {
    service: serviceStateCommand(etcdService(host)),
    environment: sh`cat ${ETCD_ENV_FILE}`,
    data: memberDataCommand(dataDir),
  });
  const service = parseServiceState(output.service);
  const installed = output.environment ? parseAssignments(output.environment) : undefined;
  const name = memberName(host, installed);
  const installedDir = installed?.get('ETCD_DATA_DIR') ?? dataDir;
  const hasOtherData =
    installedDir !== dataDir && (await host.remote.read(memberDataCommand(installedDir))).stdout !== '';
  const data = parseMemberData(output.data);
  // A member that has not joined a quorum yet lets connections hang, and its unit says so.
  const reply = service.phase === 'running' ? await ask(host) : { problem: `etcd.service is ${service.phase}` };
  const view: HostView = {
    host: host.name,
    memberName: name,
    peerUrl: etcdPeerUrl(host),
    service,
    changedSettings: changedSettings(installed, etcdEnvironment(host, name, { members: '', state: 'new' })),
    initial: initialClusterOf(installed),
    data,
    otherDataDir: hasOtherData && !data ? installedDir : undefined,
    answer: reply.answer,
    problem: reply.problem,
  };
  return { view, members: reply.members };
}

async function ask(host: ClusterHost): Promise<Reply> {
  try {
    return await withEtcd(host, {}, query);
  } catch (error) {
    return { problem: messageOf(error) };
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
  if (!answer.leaderId) return { answer, problem: 'it knows of no leader' };
  try {
    await client.kv.range({ key: Buffer.from('health'), count_only: true });
    const { members } = await client.cluster.memberList({});
    return {
      answer: { ...answer, hasQuorum: true },
      members: members.map(({ ID, name, peerURLs, clientURLs, isLearner }) => ({
        id: ID,
        name,
        peerUrl: peerURLs.join(','),
        isLearner,
        hasStarted: clientURLs.length > 0,
      })),
    };
  } catch (error) {
    return { answer, problem: `a quorum read failed: ${messageOf(error)}` };
  }
}
