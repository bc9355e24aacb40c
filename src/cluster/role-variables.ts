import { toDict, toValue, type Plain } from '../values/plain.js';
import type { Dict } from '../values/value.js';
import { hasOwnAddOns } from './components/add-ons/own/render.js';
import { mayRemoveAddOns } from './components/add-ons/remove.js';
import { fateOfApiProxy } from './components/api-proxy/adopted.js';
import { approvesKubelets, servingNames } from './components/control-plane/kubelet-serving.js';
import { etcdCredentialFiles } from './components/etcd/client.js';
import {
  kubeletConfiguration,
  kubeletEnvironmentFile,
  kubeletFlags,
  kubeletPeers,
} from './components/kubelet/config.js';
import { installedNetwork } from './components/network/pod-network.js';
import { proxyEnvironment } from './spec/addresses/http-proxy.js';
import { additionalRuntimes, criFields, runcOptions } from './components/runtime/runtimes.js';
import type { Cluster, ClusterHost } from './hosts/cluster.js';
import { missingHostsLines } from './hosts/hosts-file.js';
import { kernelModules, missingCommands, missingPackages, sysctls, timeService } from './hosts/needs.js';
import { DEFINE_PIDS_OF } from './hosts/processes.js';
import { environmentFile } from './hosts/write.js';
import { startingResolvers } from './rollout/pod-resolvers.js';
import { enabledAddOns } from './spec/add-ons/index.js';
import { localEtcd, podRanges, usesLocalProxy } from './spec/addresses/endpoints.js';
import { etcdCertificateDir } from './spec/layout.js';
import { yamlText } from './spec/objects/yaml.js';
import { isAdopted, namesOf, runsEtcdInPods } from './spec/spec.js';

/** A host that was only an etcd member when it was adopted gets tsprov's containerd. */
function hasAdoptedRuntime({ adoption }: ClusterHost): boolean {
  return (
    Boolean(adoption?.own.containerd) &&
    adoption!.isOriginal &&
    !adoption!.own.containerdUnit.includes('containerd.env')
  );
}

/** Gives each host's `tsprov` variable: all that the bundled roles read. Its text is inert, whatever it holds. */
export function roleVariables(cluster: Cluster): (host: ClusterHost) => Dict {
  const shared = toValue({
    ...(cluster.settings as unknown as Record<string, Plain>),
    control_planes: namesOf(cluster.controlPlanes),
    etcd_cert_dir: etcdCertificateDir(cluster.hosts[0]),
    etcd_in_pods: runsEtcdInPods(cluster),
    keeps_renewal_timer: cluster.controlPlanes[0]?.adoption?.stated.has('auto_renew_certificates') === false,
    is_adopted: isAdopted(cluster),
    installs_network: installedNetwork(cluster) !== undefined,
    installs_cilium: installedNetwork(cluster) === 'cilium',
    has_add_ons: enabledAddOns(cluster.settings).length > 0,
    has_own_add_ons: cluster.syncsAddOns === true && hasOwnAddOns(cluster),
    may_remove_add_ons: mayRemoveAddOns(cluster),
    changes_objects: !cluster.controlPlanes.some(({ isHeld }) => isHeld),
    pod_ranges: podRanges(cluster).map((range) => ({ range: range.toString(), family: range.version })),
    kubelet_peers: kubeletPeers(cluster),
    approves_kubelets: approvesKubelets(cluster),
    kubelet_names: cluster.nodes.map((host) => [host.nodeName, ...servingNames(host)]),
    kernel_modules: kernelModules(cluster),
    sysctls: sysctls(cluster),
  });
  const resolversOf = startingResolvers(cluster);
  return (host) => {
    const { survey } = host;
    const proxy = proxyEnvironment(cluster, host);
    const tsprov = {
      cluster: shared,
      define_pids_of: DEFINE_PIDS_OF.text,
      host: {
        ...(host.settings as unknown as Record<string, Plain>),
        node_name: host.nodeName,
        address: host.addresses.bind.value,
        is_node: host.isNode,
        is_control_plane: host.isControlPlane,
        uses_local_proxy: usesLocalProxy(cluster) && !host.isControlPlane,
        tools: host.tools ?? [],
        etcdctl: { ...etcdCredentialFiles('admin', host), loopback: localEtcd(host).address },
        is_original: host.adoption?.isOriginal ?? false,
        has_adopted_runtime: hasAdoptedRuntime(host),
        has_adopted_api_proxy: fateOfApiProxy(cluster, host) !== 'none',
        containerd_fields: criFields(host.settings),
        containerd_runtimes: additionalRuntimes(host.settings),
        runc_options: runcOptions(host.settings),
        proxy_environment: proxy,
        proxy_environment_file: environmentFile(Object.entries(proxy)),
      },
      found: {
        hostname: survey.hostname,
        kubelet: survey.installed.kubelet,
        is_marked_adopted: survey.installed.isAdopted,
        package_manager: survey.packageManager ?? null,
        missing_packages: missingPackages(cluster, host),
        missing_hosts_lines: missingHostsLines(host),
        missing_modules: kernelModules(cluster).filter((name) => !survey.kernelModules.has(name)),
        active_swap: survey.hasActiveSwap,
        swap_units: survey.hasSwapUnits,
        swap_turned_off: survey.resources.swapWasTurnedOff,
        swapoff_unit: survey.resources.hasSwapoffUnit,
        selinux_policy: survey.resources.system.selinuxPolicy ?? null,
        time_service: { ...timeService(host), is_missing: missingCommands(host).includes('chronyd') },
        resolver_additions: survey.hasResolverAdditions,
        network_manager: survey.hasNetworkManager,
        renewal_timer: survey.installed.renewalTimer,
        approver_timer: survey.installed.approverTimer,
        snapshot_timer: survey.installed.snapshotTimer,
      },
      kubelet: host.isNode && {
        configuration: yamlText(kubeletConfiguration(cluster, host, resolversOf(host))),
        environment_file: kubeletEnvironmentFile(kubeletFlags(host)),
      },
    };
    return toDict({ tsprov });
  };
}
