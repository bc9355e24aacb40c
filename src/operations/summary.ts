// The cluster on one screen.
import type { X509Certificate } from 'node:crypto';
import { parseCertificates } from '../core/pem.js';
import type { CertificateStatus, ClusterSummary, MemberStatus, NodeStatus } from '../core/public-results.js';
import { hostOfMember, unlistedMembers } from '../cluster/checks/etcd/membership.js';
import type { EtcdReading, MemberReading } from '../cluster/checks/etcd/observe.js';
import type { Nodes } from '../cluster/checks/kubernetes/workloads.js';
import type { DomainReading, PkiReading } from '../cluster/checks/pki/observe.js';
import { quotaOf } from '../cluster/components/etcd/alarms.js';
import { identityOf, isHealthy, memberOf, type Member } from '../cluster/components/etcd/view.js';
import { formatId } from '../cluster/hosts/member-data.js';
import { isAlive } from '../cluster/hosts/units.js';
import { daysLeft } from '../cluster/pki/inspect.js';
import { isReady } from '../cluster/spec/objects/types.js';
import type { HostSpec } from '../cluster/spec/spec.js';
import type { Diagnosis } from './diagnose.js';
import { rolesOf } from './validate.js';

export function summarize(diagnosis: Diagnosis): Omit<ClusterSummary, 'snapshots' | 'reboots'> {
  const { examination } = diagnosis;
  return {
    members: examination ? membersOf(examination.etcd) : [],
    nodes: nodesOf(diagnosis, examination?.kubernetes.nodes),
    certificates: examination ? certificatesOf(examination.pki) : [],
    versions: diagnosis.versions.map(({ variable, version }) => ({ variable, version })),
  };
}

const UNKNOWN_MEMBER = {
  id: null,
  state: 'unknown',
  isLeader: false,
  peerUrl: null,
  version: null,
  databaseBytes: null,
  quotaBytes: null,
} as const;

function membersOf(reading: EtcdReading): MemberStatus[] {
  const leaderId = reading.hosts.find(isHealthy)?.answer?.leaderId;
  const listed = (member: Member | undefined): Partial<MemberStatus> =>
    member ? { id: formatId(member.id), peerUrl: member.peerUrl, isLeader: member.id === leaderId } : {};
  const hosts = [
    ...reading.hosts.map((host) => presentMember(host, reading, leaderId)),
    ...reading.absent.map(({ host, memberName }) => ({
      host,
      name: memberName,
      ...UNKNOWN_MEMBER,
      ...listed(reading.roster?.find((member) => hostOfMember(reading, member) === host)),
    })),
  ];
  return [
    ...hosts.sort((left, right) => (left.host! < right.host! ? -1 : 1)),
    ...unlistedMembers(reading).map((member) => ({
      host: null,
      name: member.name,
      ...UNKNOWN_MEMBER,
      ...listed(member),
    })),
  ];
}

function presentMember(host: MemberReading, { roster = [] }: EtcdReading, leaderId: string | undefined): MemberStatus {
  const [identity, member] = [identityOf(host), memberOf(host, roster)];
  const quota = quotaOf(host);
  return {
    host: host.host,
    name: member?.name || host.memberName,
    id: identity ? formatId(identity.memberId) : null,
    state: member?.isLearner ? 'learner' : stateOf(host),
    isLeader: leaderId !== undefined && identity?.memberId === leaderId,
    peerUrl: member?.peerUrl ?? host.installed?.settings.get('ETCD_INITIAL_ADVERTISE_PEER_URLS') ?? null,
    version: host.answer?.version ?? null,
    databaseBytes: host.answer?.databaseBytes ?? null,
    quotaBytes: host.installed && Number.isFinite(quota) ? quota : null,
  };
}

function stateOf(host: MemberReading): MemberStatus['state'] {
  if (isHealthy(host)) return 'healthy';
  if (isAlive(host.service)) return 'unhealthy';
  return host.installed ? 'down' : 'not-installed';
}

function nodesOf({ cluster, absent }: Diagnosis, nodes: Nodes | undefined): NodeStatus[] {
  const hosts = new Map<string, HostSpec>(
    [...cluster.nodes, ...absent.filter(({ isNode }) => isNode)].map((host) => [host.nodeName, host]),
  );
  const bare = new Set(cluster.nodes.filter(({ survey }) => !survey.installed.kubelet).map(({ nodeName }) => nodeName));
  return [...new Set([...hosts.keys(), ...(nodes?.keys() ?? [])])].sort().map((name) => {
    const [host, node] = [hosts.get(name), nodes?.get(name)];
    const unregistered = bare.has(name) ? 'not-installed' : nodes ? 'not-registered' : 'unknown';
    return {
      host: host?.name ?? null,
      name,
      roles: host ? rolesOf(host) : [],
      state: node ? (isReady(node) ? 'ready' : 'not-ready') : unregistered,
      version: node?.status.nodeInfo.kubeletVersion.replace(/^v/, '') ?? null,
    };
  });
}

export function certificatesOf({ domains, kubelets }: PkiReading): CertificateStatus[] {
  return [
    ...domains.flatMap(ofDomain),
    ...kubelets.map(({ host, path, certificate }) =>
      statusOf(certificate, { host: host.name, path, authority: 'kubelet serving', isAuthority: false }),
    ),
  ];
}

function ofDomain({ domain, holdings }: DomainReading): CertificateStatus[] {
  return holdings.flatMap(({ host, files, leaves }) => {
    const texts = [
      [domain.paths.certificate, files.get(domain.paths.certificate)] as const,
      ...leaves.map(({ storage }) => [storage.paths[0], storage.read(files).certificate] as const),
    ];
    return texts.flatMap(([path, pem]) => {
      const [certificate] = parseCertificates(pem);
      const place = { host: host.name, path, authority: domain.label, isAuthority: path === domain.paths.certificate };
      return certificate ? statusOf(certificate, place) : [];
    });
  });
}

function statusOf(
  certificate: X509Certificate,
  place: Pick<CertificateStatus, 'host' | 'path' | 'authority' | 'isAuthority'>,
): CertificateStatus {
  return {
    ...place,
    notAfter: new Date(certificate.validTo).toISOString(),
    daysLeft: Math.floor(daysLeft(certificate)),
    fingerprint: certificate.fingerprint256,
  };
}
