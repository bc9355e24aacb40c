import type { Finding } from '../../../core/findings.js';
import type { EtcdAccess } from '../../components/etcd/client.js';
import { joinViews, observeHost, observeMembers, type ObservedHost } from '../../components/etcd/observe.js';
import { isHealthy, type EtcdView, type HostView, type Member } from '../../components/etcd/view.js';
import { componentFailure } from '../../components/kubelet/static-pod-state.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { addressIn } from '../../spec/addresses/endpoints.js';
import { planAddresses } from '../../spec/addresses/plan.js';
import { ETCD_UNIT } from '../../spec/layout.js';
import type { HostSpec } from '../../spec/spec.js';
import { settledState, unitFailure } from '../dead-unit.js';
import { PROBE_TIMEOUT_MS, type Installations, type InstalledEtcd } from '../installed.js';

/** A host of the `etcd` group, as a diagnosis sees it. */
export interface MemberReading extends HostView {
  readonly installed: InstalledEtcd | undefined;
  /** Of the program that its next start will run. */
  readonly versionOnDisk?: string | undefined;
  /** tsprov has begun to set the host up. */
  readonly isClaimed: boolean;
  /** The addresses of its interfaces. */
  readonly addresses: readonly string[];
  /** Those that its etcd is set to listen on, but that it does not have. */
  readonly lostAddresses: readonly string[];
  /** `file:line` of the variable that its published address comes from. */
  readonly source: string | null;
  /** Set when etcd is stopped or has died there. */
  readonly failure: Finding | undefined;
}

/** A host of the group that could not be looked at. */
export interface AbsentHost {
  readonly host: string;
  readonly memberName: string;
  /** Known only if the inventory states it. */
  readonly address: string | undefined;
}

export interface EtcdReading extends EtcdView {
  readonly hosts: readonly MemberReading[];
  readonly absent: readonly AbsentHost[];
  /** The member list, also where there is no quorum to vouch for it. */
  readonly roster: readonly Member[] | undefined;
}

export async function readEtcd(
  cluster: Cluster,
  absent: readonly HostSpec[],
  installations: Installations,
): Promise<EtcdReading> {
  const observed = await observeMembers(cluster, (host) => readMember(host, installations.get(host.name)?.etcd));
  const view = joinViews(cluster, observed);
  return {
    ...view,
    hosts: observed.map((each) => each.view),
    absent: absent
      .filter(({ isEtcd }) => isEtcd)
      .map((host) => ({
        host: host.name,
        memberName: host.settings.etcd_member_name ?? host.name,
        address: planAddresses(host, cluster.families, () => undefined).etcd.value,
      })),
    roster: view.members ?? observed.find(({ members }) => members)?.members,
  };
}

async function readMember(
  host: ClusterHost,
  installed: InstalledEtcd | undefined,
): Promise<ObservedHost & { view: MemberReading }> {
  const isPod = host.kubeadmCertDir !== undefined;
  const { view, ...rest } = await (isPod ? observeHost(host, asPeer(installed)) : observeUnit(host, installed));
  const failure = isHealthy(view)
    ? undefined
    : isPod
      ? componentFailure(host, 'etcd')
      : unitFailure(host, ETCD_UNIT, view.service);
  const addresses = host.survey.addresses.map(({ address }) => address);
  const listening = installed?.settings.get('ETCD_LISTEN_PEER_URLS')?.split(',').map(addressIn) ?? [];
  return {
    ...rest,
    view: {
      ...view,
      installed,
      versionOnDisk: host.survey.versions.etcd_version,
      isClaimed: host.survey.installed.byTsprov,
      addresses,
      lostAddresses:
        addresses.length === 0
          ? []
          : listening.filter((each) => !['', '0.0.0.0', '::', 'localhost', ...addresses].includes(each)),
      source: host.addresses.etcd.source,
      failure: await failure,
    },
  };
}

async function observeUnit(host: ClusterHost, installed: InstalledEtcd | undefined): Promise<ObservedHost> {
  const { view, ...rest } = await observeHost(host, asPeer(installed));
  if (view.service.phase !== 'starting') return { view, ...rest };
  return {
    view: { ...view, service: { ...view.service, ...(await settledState(host, ETCD_UNIT, view.service)) } },
    ...rest,
  };
}

/** A member's own peer certificate is the one that every installer leaves on the host. */
function asPeer(installed: InstalledEtcd | undefined): EtcdAccess {
  const [ca, cert, key] = ['TRUSTED_CA', 'PEER_CERT', 'PEER_KEY'].map((name) =>
    installed?.settings.get(`ETCD_${name}_FILE`),
  );
  return { timeoutMs: PROBE_TIMEOUT_MS, ...(ca && cert && key ? { files: { ca, cert, key } } : {}) };
}
