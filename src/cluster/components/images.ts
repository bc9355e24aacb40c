import { imagesOf } from '../kube-api/pod-images.js';
import { enabledAddOns } from '../spec/add-ons/index.js';
import { usesLocalProxy } from '../spec/addresses/endpoints.js';
import { usesDnsCache, usesKubeProxy, type ClusterSpec } from '../spec/spec.js';
import type { SuppliedHost, Supplies } from '../supply/supplies.js';
import { addOnObjects } from './add-ons/install.js';
import { ownAddOns, ownImages } from './add-ons/own/render.js';
import { kubeVipImage } from './control-plane/kube-vip.js';
import { corednsObjects, dnsReplicas } from './dns/coredns.js';
import { nodeLocalDnsObjects } from './dns/node-local-dns.js';
import { etcdImage } from './etcd/configuration.js';
import { COMPONENTS } from './kubelet/static-pod.js';
import { ciliumImages } from './network/cilium-images.js';
import { ciliumChart } from './network/cilium.js';
import { podNetworkObjects } from './network/pod-network.js';

/** Every image of the pods that `apply` starts. `bundle` gathers these, and preflight looks for the same. */
export async function neededImages(cluster: ClusterSpec<SuppliedHost>, supplies: Supplies): Promise<string[]> {
  const { settings } = cluster;
  const objects = await Promise.all([
    podNetworkObjects(cluster, supplies),
    ...enabledAddOns(settings).map((name) => addOnObjects(cluster, supplies, name)),
  ]);
  if (dnsReplicas(cluster) > 0) objects.push(corednsObjects(cluster));
  if (usesDnsCache(settings)) objects.push(nodeLocalDnsObjects(cluster));

  const programs = [...COMPONENTS, ...(usesKubeProxy(settings) ? ['kube-proxy'] : [])];
  const images = [
    ...programs.map((name) => `${settings.kube_image_repo}/${name}:v${settings.kube_version}`),
    `${settings.pod_infra_image_repo}:${settings.pod_infra_image_tag}`,
    ...imagesOf(objects.flat()),
    ...ownImages(await ownAddOns(cluster, supplies)),
  ];
  const members = cluster.etcdHosts.filter(({ kubeadmCertDir }) => kubeadmCertDir).map(etcdImage);
  images.push(...new Set(members.map(({ repository, tag }) => `${repository}:${tag}`)));
  const proxy = settings.loadbalancer_apiserver_type;
  if (usesLocalProxy(cluster) && cluster.nodes.some(({ isControlPlane }) => !isControlPlane))
    images.push(`${settings[`${proxy}_image_repo`]}:${settings[`${proxy}_image_tag`]}`);
  if (settings.kube_vip_enabled) images.push(kubeVipImage(settings));
  if (settings.kube_network_plugin === 'cilium')
    images.push(...(await ciliumImages(settings, await ciliumChart(cluster, supplies))));
  return images;
}
