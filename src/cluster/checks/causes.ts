// Which finding can follow from which. No finding may lead back to itself.

import type { Code } from '../../core/codes/index.js';
import type { Subject } from '../../core/findings.js';

type Subjects = readonly Subject[];

export type Role = 'etcdHosts' | 'nodes';

export interface Pattern {
  readonly codes: readonly Code[];
  readonly about?: Subjects;
}

export interface Cause extends Pattern {
  /**
   * `same`: it must blame a host that the consequence blames, if that blames any. A role: it must blame a host of that
   * role, or no host at all.
   */
  readonly hosts: 'same' | 'any' | Role;
}

export interface Link extends Pattern {
  /** The likeliest first. */
  readonly causes: readonly Cause[];
}

const here = (codes: readonly Code[], about?: Subjects): Cause => ({ codes, hosts: 'same', ...(about && { about }) });
const anywhere = (codes: readonly Code[], about?: Subjects): Cause => ({ ...here(codes, about), hosts: 'any' });
const among = (hosts: Role, codes: readonly Code[]): Cause => ({ codes, hosts });

const HOST_DOWN: Code[] = ['ssh-unreachable'];
const UNUSABLE: Code[] = ['ca-mismatch', 'pki-files-missing'];
const CERTIFICATES: Code[] = [...UNUSABLE, 'cert-expired', 'cert-san-missing'];
const ADDRESS: Code[] = ['ip-not-on-host', 'node-address-changed', 'stale-facts'];
const RESOURCES: Code[] = ['disk-full', 'filesystem-read-only', 'filesystem-noexec', 'memory-low', 'arch-mismatch'];
const DATA: Code[] = [
  'cluster-id-mismatch',
  'etcd-data-damaged',
  'etcd-data-missing',
  'member-duplicated',
  'member-removed',
];
const PATH: Code[] = ['access-ip-unreachable', 'peer-name-unresolvable', 'mtu-black-hole', 'proxy-intercepts-cluster'];
const PEER_PATH: Code[] = ['peer-port-blocked', 'peer-source-rewritten', ...PATH];
const CLIENT_PATH: Code[] = ['etcd-client-port-blocked', 'peer-name-unresolvable', 'mtu-black-hole'];
const POD_PATH: Code[] = [
  'forwarding-blocked',
  'nodes-not-on-one-link',
  'mtu-black-hole',
  'kernel-module-missing',
  'pod-network-blocked',
  'cidr-overlap',
];

const OF_ETCD: Subjects = ['etcd'];
const OF_KUBERNETES: Subjects = ['kubernetes'];
const OF_NODE_SERVICE: Subjects = ['kubelet', 'containerd'];
const OF_POD_NETWORK: Subjects = ['kube-proxy', 'pod-network'];
const OF_PODS: Subjects = ['kube-controller-manager', 'kube-scheduler', 'api-proxy', 'dns', 'other', ...OF_POD_NETWORK];

const MEMBER_CANNOT_START = [
  here(UNUSABLE, OF_ETCD),
  here(['advertise-url-mismatch', ...ADDRESS, ...DATA, ...RESOURCES, 'peer-name-unresolvable']),
  here(['port-in-use'], OF_ETCD),
];
const MEMBER_IS_AWAY = [
  here(['unit-failed', 'component-down'], OF_ETCD),
  here([...HOST_DOWN, 'clock-skew', 'member-frozen']),
  ...MEMBER_CANNOT_START,
  here(CERTIFICATES, OF_ETCD),
  among('etcdHosts', PEER_PATH),
  here(['partial-bootstrap'], OF_ETCD),
];
const POD_CANNOT_START = [
  here(['unit-failed'], OF_NODE_SERVICE),
  here([...UNUSABLE, 'cert-expired'], OF_KUBERNETES),
  here([...ADDRESS, ...RESOURCES, 'cgroup-driver-mismatch']),
];

export const LINKS: readonly Link[] = [
  { codes: ['node-address-changed', 'stale-facts'], causes: [here(['ip-not-on-host'])] },
  { codes: ['cert-san-missing'], causes: [here(ADDRESS)] },
  { codes: ['cert-expired'], causes: [here(['clock-skew'])] },
  { codes: ['command-failed'], causes: [here(RESOURCES)] },
  { codes: ['etcd-alarm'], causes: [here(['disk-full'])] },
  { codes: ['unit-failed', 'component-down'], about: OF_ETCD, causes: MEMBER_CANNOT_START },
  { codes: ['member-unstarted', 'member-unhealthy'], causes: MEMBER_IS_AWAY },
  { codes: ['quorum-lost'], causes: [anywhere(['member-unstarted']), ...MEMBER_IS_AWAY, anywhere(['member-stale'])] },
  {
    codes: ['apiserver-etcd-unreachable'],
    causes: [
      anywhere(['quorum-lost', 'etcd-alarm']),
      here(CERTIFICATES, OF_ETCD),
      here(CLIENT_PATH),
      among('etcdHosts', CLIENT_PATH),
      among('etcdHosts', ['member-unhealthy', 'etcd-data-missing', 'access-ip-unreachable', ...HOST_DOWN]),
      anywhere(['unit-failed', ...CERTIFICATES], OF_ETCD),
    ],
  },
  {
    codes: ['unit-failed'],
    about: OF_NODE_SERVICE,
    causes: [
      here([
        'swap-enabled',
        'cgroup-driver-mismatch',
        'cgroup-controllers-missing',
        'kernel-module-missing',
        ...RESOURCES,
      ]),
      here([...UNUSABLE, 'cert-expired'], OF_KUBERNETES),
      here(['port-in-use'], ['kubelet']),
    ],
  },
  {
    codes: ['apiserver-down'],
    causes: [
      here(['apiserver-etcd-unreachable']),
      anywhere(['quorum-lost']),
      ...POD_CANNOT_START,
      here(['port-in-use']),
    ],
  },
  // An API server spreads its requests over all members, and needs some seconds to give up one that falls silent.
  {
    codes: ['apiserver-down'],
    about: ['api-requests'],
    causes: [among('etcdHosts', [...HOST_DOWN, 'member-unhealthy'])],
  },
  { codes: ['api-endpoint-unreachable'], causes: [anywhere(['apiserver-down'])] },
  { codes: ['component-down'], about: OF_PODS, causes: [here(['apiserver-down']), ...POD_CANNOT_START] },
  {
    codes: ['node-not-ready'],
    causes: [
      here(HOST_DOWN),
      ...POD_CANNOT_START,
      here(['image-unavailable', 'component-down'], OF_POD_NETWORK),
      here(['duplicate-hostname', 'partial-bootstrap']),
      anywhere(['partial-bootstrap'], ['dns']),
      anywhere(['api-endpoint-unreachable']),
    ],
  },
  {
    codes: ['cluster-dns-failing'],
    causes: [
      among('nodes', [
        ...POD_PATH,
        'resolver-unusable',
        'component-down',
        'image-unavailable',
        'pod-sandbox-failing',
        'node-not-ready',
        ...HOST_DOWN,
        'partial-bootstrap',
      ]),
    ],
  },
];
