import PQueue from 'p-queue';
import { FindingsError } from '../../core/errors.js';
import { sh } from '../../transport/command.js';
import { usesLocalProxy } from '../addresses/endpoints.js';
import type { Change } from '../change.js';
import { hostNamed, type Cluster, type ClusterHost, type WritableCluster } from '../cluster.js';
import { componentFailure } from '../kubernetes/components.js';
import { KUBELET_HEALTH_PORT, kubeletService } from '../kubernetes/kubelet-config.js';
import { BATCH_SHARE, whileNodeStaysReady } from '../kubernetes/ready-gate.js';
import { KUBE_DIR, RENEWAL_TIMER_FILE, SNAPSHOT_TIMER_FILE } from '../layout.js';
import { chosen } from '../spec/spec.js';
import { INHERITED_FILES } from '../takeover/inherited.js';
import { allFinished, Pending, waitFor } from '../wait.js';
import { API_PROXIES, apiProxyAnswers } from './api-proxy.js';
import { isHealthzOk } from './http.js';
import { planTrial } from './trial.js';
import { foreseeServiceState, readServiceState, restartService, watchUnit, whyStale, type Service } from './units.js';
import { mustRun } from './write.js';

export const SERVICE_NAMES = ['containerd', 'kubelet', 'bridge', 'snapshots', 'renewal'] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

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
        unit: 'containerd.service',
        beforeStart: REGROUP_SANDBOXES,
        isShared: Boolean(host.inherited),
        programs: [`${host.settings.bin_dir}/containerd`],
        configuration: [
          `${UNIT_DIR}/containerd.service`,
          ...['config.toml', 'containerd.env', 'cri-base.json'].map((file) => `/etc/containerd/${file}`),
          ...(host.inherited ? [INHERITED_FILES.containerdProxy] : []),
        ],
      };
    case 'bridge':
      return {
        unit: 'pod-bridge.service',
        programs: [],
        configuration: [`${UNIT_DIR}/pod-bridge.service`, `${KUBE_DIR}/pod-bridge.sh`],
      };
    case 'renewal':
      return {
        unit: 'k8s-certs-renew.timer',
        programs: [],
        configuration: [RENEWAL_TIMER_FILE],
        isShared: Boolean(host.inherited),
      };
    case 'snapshots':
      return {
        unit: 'etcd-snapshot.timer',
        programs: [],
        configuration: [SNAPSHOT_TIMER_FILE, `${UNIT_DIR}/etcd-snapshot.service`],
      };
  }
}

function startKey(name: ServiceName, hostName: string): string {
  return `${name} ${hostName}`;
}

/**
 * Lets one host try a service's new files, and then the others in batches. After a failure, the hosts that have not
 * begun are left as they are.
 */
export class Canaries {
  private readonly rolls = new Map<ServiceName, { gate: Promise<void>; readonly batch: PQueue }>();
  private readonly starts = new Map<string, Promise<void>>();

  start(cluster: WritableCluster, hostName: string, name: ServiceName): Promise<void> {
    const key = startKey(name, hostName);
    const restart = (): Promise<void> => restartAndWait(cluster, hostName, name);
    const carriesPods = name === 'kubelet' || name === 'containerd';
    if (!this.starts.has(key))
      this.starts.set(
        key,
        carriesPods ? whileNodeStaysReady(cluster, hostNamed(cluster, hostName), restart) : restart(),
      );
    return this.starts.get(key)!;
  }

  async restart(cluster: WritableCluster, hostName: string, name: ServiceName): Promise<void> {
    if (!this.rolls.has(name)) {
      // The bridge's routes are set without a pause.
      const concurrency = name === 'bridge' ? Infinity : Math.max(1, Math.floor(cluster.nodes.length * BATCH_SHARE));
      this.rolls.set(name, { gate: this.trial(cluster, hostName, name), batch: new PQueue({ concurrency }) });
    }
    const roll = this.rolls.get(name)!;
    await roll.batch.add(async () => {
      await roll.gate;
      const start = this.start(cluster, hostName, name);
      await start.catch(() => (roll.gate = start));
    });
  }

  private async trial(cluster: WritableCluster, volunteer: string, name: ServiceName): Promise<void> {
    const states = await Promise.all(
      chosen(cluster.nodes).map(
        async (host) => [host.name, await readServiceState(host.remote, nodeService(name, cluster, host))] as const,
      ),
    );
    const { watched, canary } = planTrial(new Map(states), volunteer);
    // A dead service that this run is starting already did not look dead.
    await allFinished(states.flatMap(([host]) => this.starts.get(startKey(name, host)) ?? []));
    await allFinished(watched.map((host) => awaitServing(cluster, hostNamed(cluster, host), name)));
    await this.start(cluster, canary, name);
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
  if (phase !== 'running')
    return {
      steps: [`start ${service.unit} on ${host.name}`],
      apply: (writable) => canaries.start(writable, host.name, name),
    };
  if (stale) {
    return {
      steps: [`restart ${service.unit} on ${host.name}: ${whyStale(state) ?? 'its files changed'}; pods keep running`],
      apply: (writable) => canaries.restart(writable, host.name, name),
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
  await restartService(host, nodeService(name, cluster, host));
  await awaitServing(cluster, host, name);
  if (name === 'kubelet' && usesLocalProxy(cluster) && !host.isControlPlane) await awaitApiProxy(cluster, host);
}

async function awaitServing(cluster: Cluster, host: ClusterHost, name: ServiceName): Promise<void> {
  const { unit } = nodeService(name, cluster, host);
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
