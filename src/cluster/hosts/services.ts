import { FindingsError } from '../../core/errors.js';
import { sh } from '../../transport/command.js';
import { usesLocalProxy } from '../addresses/endpoints.js';
import type { Change } from '../change.js';
import { hostNamed, type Cluster, type ClusterHost, type WritableCluster } from '../cluster.js';
import { componentFailure } from '../kubernetes/components.js';
import { KUBELET_HEALTH_PORT, kubeletService } from '../kubernetes/kubelet-config.js';
import { KUBE_DIR, SNAPSHOT_TIMER_FILE } from '../layout.js';
import { Pending, waitFor } from '../wait.js';
import { API_PROXIES, apiProxyAnswers } from './api-proxy.js';
import { isHealthzOk } from './http.js';
import { foreseeServiceState, readServiceState, restartService, watchUnit, whyStale, type Service } from './units.js';
import { mustRun } from './write.js';

export const SERVICE_NAMES = ['containerd', 'kubelet', 'bridge', 'snapshots'] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

const LIMIT_SECONDS = 120;
const UNIT_DIR = '/etc/systemd/system';

export function nodeService(name: ServiceName, cluster: Cluster, host: ClusterHost): Service {
  switch (name) {
    case 'kubelet':
      return kubeletService(cluster, host);
    case 'containerd':
      return {
        unit: 'containerd.service',
        programs: [`${host.settings.bin_dir}/containerd`],
        configuration: [
          `${UNIT_DIR}/containerd.service`,
          ...['config.toml', 'containerd.env', 'cri-base.json'].map((file) => `/etc/containerd/${file}`),
        ],
      };
    case 'bridge':
      return {
        unit: 'pod-bridge.service',
        programs: [],
        configuration: [`${UNIT_DIR}/pod-bridge.service`, `${KUBE_DIR}/pod-bridge.sh`],
      };
    case 'snapshots':
      return {
        unit: 'etcd-snapshot.timer',
        programs: [],
        configuration: [SNAPSHOT_TIMER_FILE, `${UNIT_DIR}/etcd-snapshot.service`],
      };
  }
}

/** Lets the first restart of each running service go alone. If that one fails, the other hosts are left as they are. */
export class Canaries {
  private readonly first = new Map<string, Promise<void>>();

  async restart(unit: string, restart: () => Promise<void>): Promise<void> {
    const canary = this.first.get(unit);
    if (canary) return canary.then(restart);
    const attempt = restart();
    this.first.set(unit, attempt);
    return attempt;
  }
}

/** Starts a service, or restarts it if it was started with other files than it has now, and waits until it serves. */
export async function inspectService(
  cluster: Cluster,
  host: ClusterHost,
  name: ServiceName,
  canaries: Canaries,
): Promise<Change> {
  const service = nodeService(name, cluster, host);
  const state = await foreseeServiceState(
    host,
    service,
    await readServiceState(host.remote, service),
    cluster.forecast,
  );
  const { phase, stale, enabled } = state;
  const restart = (writable: WritableCluster): Promise<void> => restartAndWait(writable, host.name, name);
  if (phase !== 'running') return { steps: [`start ${service.unit} on ${host.name}`], apply: restart };
  if (stale) {
    return {
      steps: [`restart ${service.unit} on ${host.name}: ${whyStale(state) ?? 'its files changed'}; pods keep running`],
      apply: (writable) => canaries.restart(service.unit, () => restart(writable)),
    };
  }
  return {
    steps: enabled ? [] : [`enable ${service.unit} on ${host.name}`],
    async apply(writable) {
      await mustRun(
        hostNamed(writable, host.name),
        `enable ${service.unit}`,
        sh`systemctl enable --quiet ${service.unit}`,
      );
    },
  };
}

export async function restartAndWait(cluster: WritableCluster, hostName: string, name: ServiceName): Promise<void> {
  const host = hostNamed(cluster, hostName);
  const service = nodeService(name, cluster, host);
  await restartService(host, service);
  const readUnit = watchUnit(host, service.unit);
  await waitFor(cluster, LIMIT_SECONDS, async () => {
    const isRunning = (await readUnit()).phase === 'running';
    // The kubelet does not tell systemd when it is ready.
    const serves = isRunning && (name !== 'kubelet' || (await isHealthzOk(host.remote, KUBELET_HEALTH_PORT, 'http')));
    return serves ? undefined : new Pending(`${service.unit} on ${hostName} to be ready`, [hostName]);
  });
  if (name === 'kubelet' && usesLocalProxy(cluster) && !host.isControlPlane) await awaitApiProxy(cluster, host);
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
