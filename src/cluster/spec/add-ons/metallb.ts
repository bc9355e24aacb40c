import { optional, setting } from '../declare.js';
import * as kind from '../kinds.js';
import { findObject, place, useRegistries } from '../objects/edit.js';
import type { Kind, KubeObject, Workload } from '../objects/types.js';
import { duration, named, record, secret, tolerations } from '../records.js';
import { defineAddOn, type Resources } from './add-on.js';

const NAMESPACE = 'metallb-system';

const names = kind.listOf(kind.word);
const placement = record({}, { nodeselector: kind.mapping, tolerations });

const pool = record({ ip_range: kind.listOf(kind.text) }, { auto_assign: kind.flag, avoid_buggy_ips: kind.flag });
const peer = record(
  { peer_address: kind.ipAddress(), peer_asn: kind.autonomousSystem, my_asn: kind.autonomousSystem },
  {
    address_pool: names,
    communities: kind.listOf(kind.text),
    peer_port: kind.port,
    hold_time: duration,
    password: kind.text,
    source_address: kind.ipAddress(),
    router_id: kind.ipAddress(4),
    multihop: kind.flag,
    aggregation_length: kind.integer(0, 32),
    localpref: kind.integer(0),
  },
);
const layer3 = record(
  {},
  {
    defaults: record({}, { peer_port: kind.port, hold_time: duration }),
    communities: named(kind.text),
    metallb_peers: named(peer),
  },
);
const configuration = record(
  {},
  { address_pools: named(pool), layer2: names, layer3, speaker: placement, controller: placement },
);

type Configuration = NonNullable<ReturnType<typeof configuration.parse>>;

interface Definition extends KubeObject {
  spec: { conversion?: { webhook?: { clientConfig?: { caBundle?: string } } } };
}

export const metalLb = defineAddOn({
  label: 'MetalLB',
  releases: [
    {
      version: '0.16.1',
      sums: { 'metallb-native.yaml': 'bf25feebb7582ca7df845efd52ffbc2960d6cbf4cfc972f47fded9f788b67f0b' },
    },
    {
      version: '0.13.9',
      sums: { 'metallb-native.yaml': 'acf9490589d58d94df025228b58e4bf22190a3d8e50c53736a30b814302a9f77' },
    },
  ],
  manifest: { repository: 'metallb/metallb', path: 'config/manifests/metallb-native.yaml' },
  namespace: NAMESPACE,
  deployment: 'controller',
  names: /metallb/,
  variables: {
    metallb_speaker_enabled: optional(kind.flag, 'Run its speakers; they run when unset'),
    metallb_config: setting(
      secret(configuration),
      {},
      'Its `address_pools`, `layer2`, `layer3`, `speaker` and `controller`',
    ),
  },
  configure(settings, objects) {
    const { controller: ofController, speaker: ofSpeaker } = settings.metallb_config;
    const speaker = findObject<Workload>(objects, 'DaemonSet', 'speaker');
    place(speaker, ofSpeaker?.nodeselector, ofSpeaker?.tolerations);
    place(
      findObject<Workload>(objects, 'Deployment', 'controller'),
      ofController?.nodeselector,
      ofController?.tolerations,
    );
    // The controller replaces this placeholder with its own CA, and each apply would put the placeholder back.
    for (const definition of objects.filter((object) => object.kind === 'CustomResourceDefinition'))
      delete (definition as Definition).spec.conversion?.webhook?.clientConfig?.caBundle;
    useRegistries(objects, settings);
    return objects.filter((object) => object !== speaker || settings.metallb_speaker_enabled !== false);
  },
  resources: {
    label: "MetalLB's pools",
    kinds: ['L2Advertisement', 'BGPAdvertisement', 'BGPPeer', 'IPAddressPool'].map(kindOf),
    objects: (settings) => poolResources(settings.metallb_config),
    whyKept: poolsInUse,
  },
});

function kindOf(name: string): Kind {
  return { apiVersion: `metallb.io/${name === 'BGPPeer' ? 'v1beta2' : 'v1beta1'}`, kind: name };
}

function resource(type: string, name: string, spec: object): KubeObject {
  return { ...kindOf(type), metadata: { name, namespace: NAMESPACE }, spec };
}

const POOL_ANNOTATIONS = ['metallb.io', 'metallb.universe.tf'].map((domain) => `${domain}/ip-allocated-from-pool`);

/** A pool in use keeps the other leftovers too: any of them may be what announces its addresses. */
async function poolsInUse(...[leftovers, list]: Parameters<Resources['whyKept']>): Promise<string[]> {
  const pools = leftovers.filter((object) => object.kind === 'IPAddressPool').map(({ metadata }) => metadata.name);
  const services = pools.length > 0 ? await list('/api/v1/services') : [];
  return pools.flatMap((name) => {
    const users = services
      .filter(({ metadata }) => POOL_ANNOTATIONS.some((key) => metadata.annotations?.[key] === name))
      .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
    if (users.length === 0) return [];
    return `MetalLB's pool ${name} has left metallb_config, but stays while ${users.join(', ')} would lose an address.`;
  });
}

// RFC 1997 and RFC 3765.
const WELL_KNOWN_COMMUNITIES = new Map([
  ['no-export', '65535:65281'],
  ['no-advertise', '65535:65282'],
  ['local-as', '65535:65283'],
  ['nopeer', '65535:65284'],
]);

function bgpResources({
  defaults,
  communities = {},
  metallb_peers: peers = {},
}: Configuration['layer3'] & {}): KubeObject[] {
  return Object.entries(peers).flatMap(([name, peer]) => [
    resource('BGPPeer', name, {
      myASN: peer.my_asn,
      peerASN: peer.peer_asn,
      peerAddress: peer.peer_address,
      peerPort: peer.peer_port ?? defaults?.peer_port,
      holdTime: peer.hold_time ?? defaults?.hold_time,
      password: peer.password,
      sourceAddress: peer.source_address,
      routerID: peer.router_id,
      ebgpMultiHop: peer.multihop,
    }),
    resource('BGPAdvertisement', name, {
      peers: [name],
      ipAddressPools: peer.address_pool,
      communities: peer.communities?.map(
        (community) => communities[community] ?? WELL_KNOWN_COMMUNITIES.get(community) ?? community,
      ),
      aggregationLength: peer.aggregation_length,
      localPref: peer.localpref,
    }),
  ]);
}

/** The pools, and how they are announced. MetalLB's own controller admits these. */
function poolResources({ address_pools: pools = {}, layer2 = [], layer3 = {} }: Configuration): KubeObject[] {
  return [
    ...Object.entries(pools).map(([name, pool]) =>
      resource('IPAddressPool', name, {
        addresses: pool.ip_range,
        autoAssign: pool.auto_assign,
        avoidBuggyIPs: pool.avoid_buggy_ips,
      }),
    ),
    ...layer2.map((pool) => resource('L2Advertisement', pool, { ipAddressPools: [pool] })),
    ...bgpResources(layer3),
  ];
}
