// Which finding can follow from which. No finding may lead back to itself.

/** Some codes cover several services, which the message tells apart. */
export interface Pattern {
  readonly codes: readonly string[];
  readonly about?: RegExp;
}

export interface Cause extends Pattern {
  /** `same`: it must blame a host that the consequence blames, if that blames any. */
  readonly hosts: 'same' | 'any';
}

export interface Link extends Pattern {
  /** The likeliest first. */
  readonly causes: readonly Cause[];
}

const here = (codes: readonly string[], about?: RegExp): Cause => ({ codes, hosts: 'same', ...(about && { about }) });
const anywhere = (codes: readonly string[], about?: RegExp): Cause => ({ ...here(codes, about), hosts: 'any' });

const HOST_DOWN = ['ssh-unreachable'];
const UNUSABLE = ['ca-mismatch', 'pki-files-missing'];
const CERTIFICATES = [...UNUSABLE, 'cert-expired', 'cert-san-missing'];
const ADDRESS = ['ip-not-on-host', 'node-address-changed', 'stale-facts'];
const RESOURCES = ['disk-full', 'filesystem-read-only', 'filesystem-noexec', 'memory-low', 'arch-mismatch'];
const DATA = ['cluster-id-mismatch', 'etcd-data-damaged', 'etcd-data-missing', 'member-duplicated', 'member-removed'];
const PATH = ['access-ip-unreachable', 'peer-name-unresolvable', 'mtu-black-hole', 'proxy-intercepts-cluster'];
const PEER_PATH = ['peer-port-blocked', 'peer-source-rewritten', ...PATH];
const POD_PATH = [
  'forwarding-blocked',
  'nodes-not-on-one-link',
  'mtu-black-hole',
  'kernel-module-missing',
  'pod-network-blocked',
  'cidr-overlap',
];

const OF_ETCD = /\betcd( CA|\.service| on| has)|\/etcd\/|\b23(79|80)\b/;
const OF_KUBERNETES = /(Kubernetes|front-proxy) CA|\/kubernetes\/|service-account/;
const OF_NODE_SERVICE = /^(kubelet|containerd)\.service/;

const MEMBER_CANNOT_START = [
  here(UNUSABLE, OF_ETCD),
  here(['advertise-url-mismatch', ...ADDRESS, ...DATA, ...RESOURCES, 'peer-name-unresolvable']),
  here(['port-in-use'], OF_ETCD),
];
const MEMBER_IS_AWAY = [
  here(['unit-failed', 'component-down'], /^etcd\b/),
  here([...HOST_DOWN, 'clock-skew', 'member-frozen']),
  ...MEMBER_CANNOT_START,
  here(CERTIFICATES, OF_ETCD),
  anywhere(PEER_PATH),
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
  { codes: ['unit-failed', 'component-down'], about: /^etcd\b/, causes: MEMBER_CANNOT_START },
  { codes: ['member-unstarted', 'member-unhealthy'], causes: MEMBER_IS_AWAY },
  { codes: ['quorum-lost'], causes: [anywhere(['member-unstarted']), ...MEMBER_IS_AWAY, anywhere(['member-stale'])] },
  {
    codes: ['apiserver-etcd-unreachable'],
    causes: [
      anywhere(['quorum-lost', 'etcd-alarm']),
      here(CERTIFICATES, OF_ETCD),
      anywhere(['etcd-client-port-blocked', 'peer-name-unresolvable', 'mtu-black-hole']),
      anywhere(['member-unhealthy', 'etcd-data-missing', 'access-ip-unreachable', ...HOST_DOWN]),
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
      here(['port-in-use'], /\b102\d\d\b/),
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
  { codes: ['api-endpoint-unreachable'], causes: [anywhere(['apiserver-down'])] },
  { codes: ['component-down'], about: /^(?!etcd\b)/, causes: [here(['apiserver-down']), ...POD_CANNOT_START] },
  {
    codes: ['node-not-ready'],
    causes: [
      here(HOST_DOWN),
      ...POD_CANNOT_START,
      here(['image-unavailable', 'component-down'], /^(kube-proxy|calico|kube-flannel)/),
      here(['duplicate-hostname', 'partial-bootstrap']),
      anywhere(['partial-bootstrap'], /cluster DNS/),
      anywhere(['api-endpoint-unreachable']),
    ],
  },
  {
    codes: ['cluster-dns-failing'],
    causes: [
      anywhere([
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
