import assert from 'node:assert/strict';
import { configureCalico } from '../../../src/cluster/components/network/calico.js';
import { bgpLeftovers, bgpObjects } from '../../../src/cluster/components/network/calico-bgp.js';
import { ciliumResources } from '../../../src/cluster/components/network/cilium-resources.js';
import { metadataPatch } from '../../../src/cluster/components/kubelet/node-metadata.js';
import type { KubeClient } from '../../../src/cluster/kube-api/client.js';
import { bgpAnnotations } from '../../../src/cluster/spec/bgp.js';
import type { KubeObject } from '../../../src/cluster/spec/objects/types.js';
import type { HostSettings } from '../../../src/cluster/spec/variables.js';
import { standIns } from '../../support/network-manifests.js';
import { hostSpec, plannedCluster, specFrom } from '../specs.js';

/** Each object as it is sent, by its kind and name. */
function sent(objects: readonly KubeObject[]): unknown {
  const entries = objects.map(({ kind, metadata, spec }) => [`${kind} ${metadata.name}`, spec]);
  return JSON.parse(JSON.stringify(Object.fromEntries(entries)));
}

describe("Calico's BGP", () => {
  const BIRD = { calico_network_backend: 'bird' } as const;
  const router = { router_id: '192.0.2.1', as: 64600 };
  const peering = { ...BIRD, peer_with_router: true };
  const toRouter = { peerIP: '192.0.2.1', asNumber: 64600 };
  const noMesh = { 'BGPConfiguration default': { nodeToNodeMeshEnabled: false } };

  const cases: [variables: object, objects: object][] = [
    [BIRD, {}],
    [peering, {}],
    [{ ...BIRD, peers: [router] }, {}],
    [{ peer_with_router: true, peers: [router], global_as_num: 1 }, {}],
    [{ ...BIRD, global_as_num: '64512' }, {}],
    [{ ...BIRD, global_as_num: '65000' }, { 'BGPConfiguration default': { asNumber: 65000 } }],
    [{ ...BIRD, global_as_num: 65000, calico_no_global_as_num: true }, {}],
    [
      { ...peering, peers: [router] },
      { 'BGPPeer a-192.0.2.1': { node: 'a', ...toRouter }, ...noMesh },
    ],
    [
      { ...peering, peers: [{ ...router, name: 'top', scope: 'global' }] },
      { 'BGPPeer global-top': toRouter, ...noMesh },
    ],
    [
      {
        ...peering,
        kube_override_hostname: 'n',
        peers: [{ router_id: 'fd00::1', as: '7', sourceaddress: 'None', filters: ['f'], numallowedlocalasnumbers: 2 }],
      },
      {
        'BGPPeer n-fd00--1': {
          node: 'n',
          peerIP: 'fd00::1',
          asNumber: 7,
          sourceAddress: 'None',
          filters: ['f'],
          numAllowedLocalASNumbers: 2,
        },
        ...noMesh,
      },
    ],
    [
      {
        ...BIRD,
        calico_advertise_cluster_ips: true,
        calico_advertise_service_external_ips: ['198.51.100.0/24'],
        calico_advertise_service_loadbalancer_ips: ['2001:db8::/64'],
      },
      {
        'BGPConfiguration default': {
          serviceClusterIPs: [{ cidr: '10.233.0.0/18' }],
          serviceExternalIPs: [{ cidr: '198.51.100.0/24' }],
          serviceLoadBalancerIPs: [{ cidr: '2001:db8::/64' }],
        },
      },
    ],
  ];
  for (const [variables, expected] of cases)
    it(`adds ${Object.keys(expected).length} object(s) for ${JSON.stringify(variables)}`, async () => {
      const objects = standIns.calico() as KubeObject[];
      configureCalico(await specFrom(variables), objects);
      assert.deepEqual(sent(objects.filter(({ kind }) => kind.startsWith('BGP'))), expected);
    });

  const own = { peer_with_router: true, peers: [router] };
  const shared = { peer_with_router: true, peers: [{ ...router, scope: 'global' as const }] };
  const meshes: [Partial<HostSettings>, Partial<HostSettings>, names: string][] = [
    [own, own, 'a-192.0.2.1 b-192.0.2.1 default'],
    [own, {}, 'a-192.0.2.1'],
    [own, { peer_with_router: true }, 'a-192.0.2.1'],
    [shared, shared, 'global-192.0.2.1 default'],
    [shared, { peer_with_router: true }, 'global-192.0.2.1 default'],
  ];
  for (const [a, b, names] of meshes)
    it(`${names.endsWith('default') ? 'ends' : 'keeps'} the mesh of ${JSON.stringify([a, b])}`, () => {
      const objects = bgpObjects(plannedCluster([hostSpec('a', a), hostSpec('b', b)], BIRD));
      assert.equal(objects.map(({ metadata }) => metadata.name).join(' '), names);
    });

  it("sets, keeps and takes away a node's AS number, and leaves one that somebody else set", async () => {
    const NUMBER = 'projectcalico.org/ASNumber';
    const spec = await specFrom({ ...peering, local_as: '65001' });
    const wanted = bgpAnnotations(spec, spec.hosts[0]);
    const patched = (annotations: Record<string, string>, now: Record<string, string>) =>
      metadataPatch(
        hostSpec('a', {}, { isControlPlane: false }),
        { metadata: { name: 'a', annotations }, spec: {} },
        now,
      )?.metadata.annotations;
    const ours = patched({}, wanted);
    assert.equal(ours[NUMBER], '65001');
    assert.equal(patched(ours, wanted), undefined);
    assert.deepEqual(patched({ ...ours, [NUMBER]: '1' }, wanted), ours);
    assert.deepEqual(patched(ours, {}), { [NUMBER]: null, 'tsprov/owned': null });
    assert.equal(patched({ [NUMBER]: '1' }, {}), undefined);
  });

  it('removes what tsprov applied and the inventory no longer has', async () => {
    const by = (manager: string, name: string) => ({
      metadata: { name, managedFields: [{ manager, operation: 'Apply' }] },
    });
    const stored: Record<string, object[]> = {
      bgppeers: [by('tsprov', 'a-192.0.2.1'), by('tsprov', 'gone-192.0.2.1'), by('kubectl', 'mine')],
      bgpconfigurations: [by('tsprov', 'default')],
    };
    const resources = [
      { name: 'bgppeers', kind: 'BGPPeer', namespaced: false },
      { name: 'bgpconfigurations', kind: 'BGPConfiguration', namespaced: false },
    ];
    const api = { get: async () => ({ resources }), list: async (path: string) => stored[path.split('/').at(-1)!] };
    const cluster = plannedCluster([hostSpec('a', own), hostSpec('b')], BIRD);
    const leftovers = await bgpLeftovers(api as unknown as KubeClient, cluster);
    assert.deepEqual(
      leftovers.map(({ metadata }) => metadata.name),
      ['default', 'gone-192.0.2.1'],
    );
  });
});

describe("Cilium's resources", () => {
  async function resourcesOf(variables: object) {
    const { settings } = await specFrom({ kube_network_plugin: 'cilium', ...variables });
    const resources = ciliumResources(settings);
    return { ...resources, made: resources.objects(settings) };
  }

  const ranges = [{ start: '192.0.2.1' }, { start: '192.0.2.5', stop: '192.0.2.9' }];
  const pools = { cilium_loadbalancer_ip_pools: [{ name: 'p', cidrs: ['198.51.100.0/24'], ranges }] };
  const spec = { advertisements: [{ advertisementType: 'PodCIDR' }] };
  const bgp = { cilium_bgp_advertisements: [{ name: 'pods', labels: { advertise: 'bgp' }, spec }] };
  const blocks = [{ cidr: '198.51.100.0/24' }, { start: '192.0.2.1', stop: '192.0.2.1' }, ranges[1]];
  const advertised = { 'CiliumBGPAdvertisement pods': spec };
  const cases: [variables: object, objects: object][] = [
    [{}, {}],
    [pools, { 'CiliumLoadBalancerIPPool p': { blocks } }],
    [bgp, {}],
    [{ ...bgp, cilium_enable_bgp_control_plane: true }, advertised],
    [{ ...bgp, cilium_extra_values: { bgpControlPlane: { enabled: true } } }, advertised],
    [{ ...bgp, cilium_config_extra_vars: { 'enable-bgp-control-plane': 'true' } }, advertised],
  ];
  for (const [variables, expected] of cases)
    it(`are ${Object.keys(expected).length} for ${Object.keys(variables).join(', ') || 'no variable'}`, async () => {
      assert.deepEqual(sent((await resourcesOf(variables)).made), expected);
    });

  for (const [version, apiVersion] of [
    ['1.17.18', 'cilium.io/v2alpha1'],
    ['1.18.0', 'cilium.io/v2'],
  ])
    it(`have their labels, and ${apiVersion} under ${version}`, async () => {
      const { made } = await resourcesOf({ ...bgp, cilium_enable_bgp_control_plane: true, cilium_version: version });
      assert.deepEqual([made[0]!.apiVersion, made[0]!.metadata.labels], [apiVersion, { advertise: 'bgp' }]);
    });

  it('stay while a pool that has left is in use', async () => {
    const pool = (name: string, used: string) => ({
      ...{ apiVersion: 'cilium.io/v2', kind: 'CiliumLoadBalancerIPPool', metadata: { name } },
      status: { conditions: [{ type: 'cilium.io/IPsUsed', message: used }] },
    });
    const live = [pool('idle', '0'), pool('busy', '2'), pool('wanted', '1')];
    const resources = await resourcesOf({});
    assert.deepEqual(await resources.whyKept(live.slice(0, 1), async () => live), []);
    assert.match(
      (await resources.whyKept(live.slice(0, 2), async () => live)).join('\n'),
      /^Cilium's pool busy has left .*$/,
    );
  });
});
