import type { ClusterSettings } from '../../spec/variables.js';
import type { Kind } from '../discovery.js';
import { findObject, useRegistries } from '../network/manifest.js';
import type { KubeObject, Workload } from '../objects.js';
import { place } from './edit.js';

export const METALLB_NAMESPACE = 'metallb-system';

type Configuration = ClusterSettings['metallb_config'];

interface Definition extends KubeObject {
  spec: { conversion?: { webhook?: { clientConfig?: { caBundle?: string } } } };
}

export function configureMetalLb(settings: ClusterSettings, objects: KubeObject[]): KubeObject[] {
  const { controller: ofController, speaker: ofSpeaker } = settings.metallb_config;
  const speaker = findObject<Workload>(objects, 'DaemonSet', 'speaker');
  place(speaker, ofSpeaker?.nodeselector, ofSpeaker?.tolerations);
  place(
    findObject<Workload>(objects, 'Deployment', 'controller'),
    ofController?.nodeselector,
    ofController?.tolerations,
  );
  // The controller replaces this placeholder with its own CA, and each apply would put the placeholder back.
  for (const definition of objects.filter(({ kind }) => kind === 'CustomResourceDefinition'))
    delete (definition as Definition).spec.conversion?.webhook?.clientConfig?.caBundle;
  useRegistries(objects, settings);
  return objects.filter((object) => object !== speaker || settings.metallb_speaker_enabled !== false);
}

function kindOf(kind: string): Kind {
  return { apiVersion: `metallb.io/${kind === 'BGPPeer' ? 'v1beta2' : 'v1beta1'}`, kind };
}

/** Those that `metallb_config` makes. One comes before those that it names. */
export const METALLB_KINDS = ['L2Advertisement', 'BGPAdvertisement', 'BGPPeer', 'IPAddressPool'].map(kindOf);

function resource(kind: string, name: string, spec: object): KubeObject {
  return { ...kindOf(kind), metadata: { name, namespace: METALLB_NAMESPACE }, spec };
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
export function metalLbResources({ address_pools: pools = {}, layer2 = [], layer3 = {} }: Configuration): KubeObject[] {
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
