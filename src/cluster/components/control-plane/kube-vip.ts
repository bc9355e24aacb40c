import { isIPv6 } from 'node:net';
import type { PlannedHost } from '../../spec/addresses/plan.js';
import { passedText } from '../../spec/declare.js';
import { chosenTag } from '../../spec/features/images.js';
import { kubeVipEnvironment } from '../../spec/features/network.js';
import { KUBE_DIR } from '../../spec/layout.js';
import type { KubeObject } from '../../spec/objects/types.js';
import type { ClusterSpec } from '../../spec/spec.js';

/** Whether the API's balancer is kube-vip's address, which nothing answers at until `apply` has started that. */
export function isBalancedByKubeVip({ settings }: ClusterSpec): boolean {
  const address = settings.loadbalancer_apiserver?.address ?? settings.apiserver_loadbalancer_domain_name;
  return settings.kube_vip_controlplane_enabled === true && address === settings.kube_vip_address;
}

export function kubeVipImage(settings: ClusterSpec['settings']): string {
  return `${settings.kube_vip_image_repo}:${chosenTag(`v${settings.kube_vip_version}`, settings.kube_vip_image_tag)}`;
}

/** admin.conf has no rights until kubeadm has made its role binding, and workers need the address before that. */
export const KUBE_VIP_KUBECONFIG = `${KUBE_DIR}/super-admin.conf`;

export function kubeVipPod({ settings }: ClusterSpec, host: PlannedHost, kubeconfigSum: string): KubeObject {
  const prefix = settings.kube_vip_cidr ?? (isIPv6(settings.kube_vip_address ?? '') ? 128 : 32);
  // The variable has its present name since 0.9.
  const prefixName = /^0\.[0-8]\./.test(settings.kube_vip_version) ? 'vip_cidr' : 'vip_subnet';
  const environment = {
    vip_nodename: host.nodeName,
    vip_interface: host.settings.kube_vip_interface,
    vip_servicesinterface: host.settings.kube_vip_services_interface,
    vip_leaderelection: settings.kube_vip_arp_enabled,
    [prefixName]: prefix,
    port: settings.kube_apiserver_port,
    lb_port: settings.kube_vip_lb_enable ? settings.kube_apiserver_port : undefined,
    cp_namespace: 'kube-system',
    bgp_routerid: settings.kube_vip_bgp_enabled
      ? (host.settings.kube_vip_bgp_routerid ?? host.addresses.bind.value)
      : undefined,
    ...passedText(kubeVipEnvironment, settings),
  };
  const container = {
    name: 'kube-vip',
    image: kubeVipImage(settings),
    args: ['manager'],
    env: Object.entries(environment).flatMap(([name, value]) =>
      // Kubernetes would expand $(NAME).
      value === undefined ? [] : { name, value: String(value).replaceAll('$', () => '$$') },
    ),
    securityContext: { capabilities: { add: ['NET_ADMIN', 'NET_RAW'] } },
    volumeMounts: [{ name: 'kubeconfig', mountPath: `${KUBE_DIR}/admin.conf`, readOnly: true }],
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name: 'kube-vip',
      namespace: 'kube-system',
      labels: { 'k8s-app': 'kube-vip' },
      // It reads its kubeconfig only when it starts.
      annotations: { 'tsprov/inputs': `sha256-${kubeconfigSum}` },
    },
    spec: {
      hostNetwork: true,
      priorityClassName: 'system-node-critical',
      // kube-vip dials its own host's API server by this name.
      hostAliases: [{ ip: '127.0.0.1', hostnames: ['kubernetes'] }],
      containers: [container],
      volumes: [{ name: 'kubeconfig', hostPath: { path: KUBE_VIP_KUBECONFIG, type: 'File' } }],
    },
  };
}
