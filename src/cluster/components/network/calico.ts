import { podRanges } from '../../spec/addresses/endpoints.js';
import { passedText } from '../../spec/declare.js';
import { calicoEnvironment } from '../../spec/features/network.js';
import { daemonContainer, findObject, place, setEnvironment, useRegistries } from '../../spec/objects/edit.js';
import type { ConfigMap, KubeObject, Workload } from '../../spec/objects/types.js';
import type { ClusterSpec } from '../../spec/spec.js';
import { cloudTolerations } from '../kubelet/cloud.js';
import { bgpObjects } from './calico-bgp.js';
import { addTypha } from './typha.js';

export const IPV6_BLOCK_SIZE = 122;

/** The range of its first pool, if the cluster has that family. */
export function calicoPool(cluster: ClusterSpec, family: number): string | undefined {
  const pods = podRanges(cluster).find(({ version }) => version === family);
  return pods && (cluster.settings[family === 4 ? 'calico_pool_cidr' : 'calico_pool_cidr_ipv6'] ?? pods.toString());
}

/** Without an IPv4 pool, calico-node of most releases would make this one with no encapsulation. */
function ipv6Pool(cluster: ClusterSpec): KubeObject {
  const { settings } = cluster;
  return {
    apiVersion: 'crd.projectcalico.org/v1',
    kind: 'IPPool',
    metadata: { name: 'default-ipv6-ippool' },
    spec: {
      cidr: calicoPool(cluster, 6),
      blockSize: settings.calico_pool_blocksize_ipv6 ?? IPV6_BLOCK_SIZE,
      vxlanMode: settings.calico_vxlan_mode,
      // Felix passes over a pool without this, and then restarts for ever.
      ipipMode: 'Never',
      natOutgoing: settings.nat_outgoing_ipv6 ?? true,
      nodeSelector: 'all()',
    },
  };
}

function ipamFields({ settings, families }: ClusterSpec): string {
  const ranges = families.map((family) => [{ subnet: family === 4 ? 'usePodCidr' : 'usePodCidrIPv6' }]);
  if (settings.calico_ipam_host_local) return `"type": "host-local", "ranges": ${JSON.stringify(ranges)}`;
  const assigned = `, "assign_ipv4": "${families.includes(4)}", "assign_ipv6": "true"`;
  return `"type": "calico-ipam"${families.includes(6) ? assigned : ''}`;
}

/** The CNI configuration is a template and not JSON yet, so it is edited as text. */
function configureCni(cluster: ClusterSpec, objects: KubeObject[]): void {
  const { settings } = cluster;
  const data = findObject<ConfigMap>(objects, 'ConfigMap', 'calico-config').data!;
  const forwarding = settings.calico_allow_ip_forwarding ? '"container_settings": {"allow_ip_forwarding": true}, ' : '';
  data.cni_network_config = data
    .cni_network_config!.replace('"type": "calico-ipam"', ipamFields(cluster))
    .replace('"ipam":', `${forwarding}$&`);
  const pod = findObject<Workload>(objects, 'DaemonSet', 'calico-node').spec.template.spec;
  // That one moves a node's addresses from host-local to Calico's blocks.
  if (settings.calico_ipam_host_local)
    pod.initContainers &&= pod.initContainers.filter(({ name }) => name !== 'upgrade-ipam');
}

/** Sets the pod ranges, the node address and the encapsulation in Calico's own manifest. */
export function configureCalico(cluster: ClusterSpec, objects: KubeObject[]): void {
  const { settings } = cluster;
  const [ipv4, ipv6] = [4, 6].map((family) => calicoPool(cluster, family));
  // The kubelet's --node-ip, which is the plan's bind address. Calico's default is the first interface that it finds.
  const nodeAddress = 'kubernetes-internal-ip';
  setEnvironment(daemonContainer(objects, 'calico-node'), {
    IP: ipv4 ? 'autodetect' : 'none',
    ...(ipv4 && {
      IP_AUTODETECTION_METHOD: nodeAddress,
      CALICO_IPV4POOL_CIDR: ipv4,
      CALICO_IPV4POOL_VXLAN: settings.calico_vxlan_mode,
      CALICO_IPV4POOL_IPIP: settings.calico_ipip_mode,
    }),
    ...(ipv6 && {
      IP6: 'autodetect',
      IP6_AUTODETECTION_METHOD: nodeAddress,
      FELIX_IPV6SUPPORT: 'true',
      CALICO_IPV6POOL_CIDR: ipv6,
      CALICO_IPV6POOL_VXLAN: settings.calico_vxlan_mode,
      CALICO_IPV6POOL_NAT_OUTGOING: 'true',
    }),
    ...(!ipv4 && { CALICO_IPV4POOL_CIDR: 'none', CALICO_ROUTER_ID: 'hash' }),
    ...(settings.calico_ipam_host_local && { USE_POD_CIDR: 'true' }),
    FELIX_USAGEREPORTINGENABLED: String(settings.calico_usage_reporting),
    ...passedText(calicoEnvironment, settings),
    ...settings.calico_node_extra_envs,
  });
  const resources = [...(ipv4 ? [] : [ipv6Pool(cluster)]), ...bgpObjects(cluster)];
  objects.splice(objects.indexOf(findObject(objects, 'DaemonSet', 'calico-node')), 0, ...resources);
  const mtu = settings.calico_veth_mtu ?? settings.calico_mtu;
  if (mtu !== undefined) findObject<ConfigMap>(objects, 'ConfigMap', 'calico-config').data!.veth_mtu = String(mtu);
  configureCni(cluster, objects);
  // Calico's installer would overwrite the standard plugins with its own builds, and each apply put ours back.
  const { initContainers = [] } = findObject<Workload>(objects, 'DaemonSet', 'calico-node').spec.template.spec;
  for (const installer of initContainers.filter(({ name }) => name === 'install-cni')) {
    setEnvironment(installer, { SKIP_CNI_BINARIES: 'bandwidth,host-local,loopback,portmap,tuning' });
  }
  for (const controllers of objects.filter((object) => object.kind === 'Deployment'))
    place(controllers as Workload, {}, [...cloudTolerations(cluster), ...settings.policy_controller_extra_tolerations]);
  if (settings.typha_enabled) addTypha(cluster, objects);
  // Calico publishes on both, and kubespray's users mirror quay.io.
  useRegistries(objects, { ...settings, docker_image_repo: settings.quay_image_repo });
}
