import { FindingsError } from '../../core/errors.js';
import { sh } from '../../transport/command.js';
import { API_PROXIES, apiProxyAnswers } from '../components/api-proxy/proxies.js';
import { KUBELET_HEALTH_PORT, kubeletService } from '../components/kubelet/config.js';
import { componentFailure } from '../components/kubelet/static-pod-state.js';
import { hostNamed, type Cluster, type ClusterHost, type WritableCluster } from '../hosts/cluster.js';
import { isHealthzOk } from '../hosts/http.js';
import { restartService, watchUnit, type Service } from '../hosts/units.js';
import { Pending, waitFor } from '../hosts/wait.js';
import { usesLocalProxy } from '../spec/addresses/endpoints.js';
import { KUBESPRAY_FILES } from '../spec/adoption.js';
import { CONTAINERD_UNIT, KUBE_DIR, KUBELET_UNIT, RENEWAL_TIMER_FILE, SNAPSHOT_TIMER_FILE } from '../spec/layout.js';

export const SERVICE_NAMES = ['containerd', 'kubelet', 'bridge', 'snapshots', 'renewal'] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

export const UNITS: Readonly<Record<ServiceName, string>> = {
  containerd: CONTAINERD_UNIT,
  kubelet: KUBELET_UNIT,
  bridge: 'pod-bridge.service',
  snapshots: 'etcd-snapshot.timer',
  renewal: 'k8s-certs-renew.timer',
};

const LIMIT_SECONDS = 120;
const UNIT_DIR = '/etc/systemd/system';

/**
 * With cgroup v1, systemd moves some sandboxes out of their `devices` group. A containerd that starts then finds no
 * process in them, and has their pods ended.
 */
const REGROUP_SANDBOXES = sh`for scope in $(cd /sys/fs/cgroup/systemd && find kubepods.slice -name 'cri-containerd-*.scope'); do
    [ -d /sys/fs/cgroup/devices/kubepods.slice ] && mkdir -p "/sys/fs/cgroup/devices/$scope" || continue
    for pid in $(cat "/sys/fs/cgroup/systemd/$scope/cgroup.procs"); do
      echo "$pid" > "/sys/fs/cgroup/devices/$scope/cgroup.procs" || true
    done
  done 2>/dev/null`;

export function nodeService(name: ServiceName, cluster: Cluster, host: ClusterHost): Service {
  switch (name) {
    case 'kubelet':
      return kubeletService(cluster, host);
    case 'containerd':
      return {
        unit: UNITS.containerd,
        beforeStart: REGROUP_SANDBOXES,
        isAdopted: Boolean(host.adoption),
        programs: [`${host.settings.bin_dir}/containerd`],
        configuration: [
          `${UNIT_DIR}/containerd.service`,
          ...['config.toml', 'containerd.env', 'cri-base.json'].map((file) => `/etc/containerd/${file}`),
          ...(host.adoption ? [KUBESPRAY_FILES.containerdProxy] : []),
        ],
      };
    case 'bridge':
      return {
        unit: UNITS.bridge,
        programs: [],
        configuration: [`${UNIT_DIR}/pod-bridge.service`, `${KUBE_DIR}/pod-bridge.sh`],
      };
    case 'renewal':
      return {
        unit: UNITS.renewal,
        programs: [],
        configuration: [RENEWAL_TIMER_FILE],
        isAdopted: Boolean(host.adoption),
      };
    case 'snapshots':
      return {
        unit: UNITS.snapshots,
        programs: [],
        configuration: [SNAPSHOT_TIMER_FILE, `${UNIT_DIR}/etcd-snapshot.service`],
      };
  }
}

export async function restartAndWait(cluster: WritableCluster, hostName: string, name: ServiceName): Promise<void> {
  const host = hostNamed(cluster, hostName);
  await restartService(host, nodeService(name, cluster, host));
  await awaitServing(cluster, host, name);
  if (name === 'kubelet' && usesLocalProxy(cluster) && !host.isControlPlane) await awaitApiProxy(cluster, host);
}

export async function awaitServing(cluster: Cluster, host: ClusterHost, name: ServiceName): Promise<void> {
  const unit = UNITS[name];
  const readUnit = watchUnit(host, unit);
  await waitFor(cluster, LIMIT_SECONDS, async () => {
    const isRunning = (await readUnit()).phase === 'running';
    // The kubelet does not tell systemd when it is ready.
    const serves = isRunning && (name !== 'kubelet' || (await isHealthzOk(host.remote, KUBELET_HEALTH_PORT, 'http')));
    return serves ? undefined : new Pending(`${unit} on ${host.name} to be ready`, [host.name]);
  });
}

/** Without its proxy a worker has no API, although its kubelet looks healthy. */
async function awaitApiProxy(cluster: Cluster, host: ClusterHost): Promise<void> {
  await waitFor(cluster, LIMIT_SECONDS, async () => {
    if (await apiProxyAnswers(cluster, host.remote)) return undefined;
    const failure = await componentFailure(host, API_PROXIES[cluster.settings.loadbalancer_apiserver_type].pod);
    if (failure) throw new FindingsError([failure]);
    return new Pending(`the API proxy on ${host.name} to answer`, [host.name]);
  });
}
