import { NO_CHANGE, type Change } from '../hosts/change.js';
import type { Cluster, ClusterHost } from '../hosts/cluster.js';
import { imagesOf } from '../kube-api/pod-images.js';
import { enabledAddOns } from '../spec/add-ons/index.js';
import { usesLocalProxy } from '../spec/addresses/endpoints.js';
import type { KubeObject } from '../spec/objects/types.js';
import { usesDnsCache, usesKubeProxy, type ClusterSpec } from '../spec/spec.js';
import { inspectPulls } from '../supply/pull-ahead.js';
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
import { installedNetwork, podNetworkObjects } from './network/pod-network.js';

/** The images of one node's static pods and kube-proxy, in the order in which it needs them. */
function ownPodImages(cluster: ClusterSpec<SuppliedHost>, host: SuppliedHost): string[] {
  const { settings } = cluster;
  const ofKubernetes = (name: string): string => `${settings.kube_image_repo}/${name}:v${settings.kube_version}`;
  const member = host.isEtcd && host.kubeadmCertDir ? etcdImage(host) : undefined;
  const proxy = settings.loadbalancer_apiserver_type;
  return [
    `${settings.pod_infra_image_repo}:${settings.pod_infra_image_tag}`,
    ...(member ? [`${member.repository}:${member.tag}`] : []),
    ...(host.isControlPlane ? COMPONENTS.map(ofKubernetes) : []),
    ...(host.isControlPlane && settings.kube_vip_enabled ? [kubeVipImage(settings)] : []),
    ...(!host.isControlPlane && usesLocalProxy(cluster)
      ? [`${settings[`${proxy}_image_repo`]}:${settings[`${proxy}_image_tag`]}`]
      : []),
    ...(usesKubeProxy(settings) ? [ofKubernetes('kube-proxy')] : []),
  ];
}

function dnsObjects(cluster: ClusterSpec<SuppliedHost>): KubeObject[] {
  return [
    ...(dnsReplicas(cluster) > 0 ? corednsObjects(cluster) : []),
    ...(usesDnsCache(cluster.settings) ? nodeLocalDnsObjects(cluster) : []),
  ];
}

/** Every image of the pods that `apply` starts. `bundle` gathers these, and preflight looks for the same. */
export async function neededImages(cluster: ClusterSpec<SuppliedHost>, supplies: Supplies): Promise<string[]> {
  const { settings } = cluster;
  const objects = await Promise.all([
    podNetworkObjects(cluster, supplies),
    ...enabledAddOns(settings).map((name) => addOnObjects(cluster, supplies, name)),
  ]);
  const images = [
    ...new Set(cluster.hosts.filter((host) => host.isNode).flatMap((host) => ownPodImages(cluster, host))),
    ...imagesOf([...objects.flat(), ...dnsObjects(cluster)]),
    ...ownImages(await ownAddOns(cluster, supplies)),
  ];
  if (settings.kube_network_plugin === 'cilium')
    images.push(...(await ciliumImages(settings, await ciliumChart(cluster, supplies))));
  return images;
}

/** Has a node that is new, or is about to be upgraded, pull what it is going to run, beside the rest of the run. */
export async function inspectImagePulls(cluster: Cluster, supplies: Supplies, host: ClusterHost): Promise<Change> {
  const isNew = !host.survey.installed.kubelet;
  if (supplies.bundle || !(isNew || supplies.isOtherVersion('kubelet', host))) return NO_CHANGE;
  const images = ownPodImages(cluster, host);
  // While a running cluster's API is down, nothing tells which releases it has.
  if (isNew && (cluster.workloadVersions || !cluster.nodes.some(({ survey }) => survey.installed.kubelet))) {
    const network = (await podNetworkObjects(cluster, supplies)).filter(({ kind }) => kind === 'DaemonSet');
    images.push(...imagesOf(network));
    if (installedNetwork(cluster) === 'cilium')
      images.push(...(await ciliumImages(cluster.settings, await ciliumChart(cluster, supplies))).slice(0, 1));
    images.push(...imagesOf(dnsObjects(cluster)));
  }
  return inspectPulls(supplies, host, images);
}
