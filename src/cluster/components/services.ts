// Units that no pod depends on while they restart, and that so need no rollout.
import { APPROVER_TIMER_FILE, KUBE_DIR, RENEWAL_TIMER_FILE, SNAPSHOT_TIMER_FILE } from '../spec/layout.js';
import { onHost, withEffect, type Change } from '../hosts/change.js';
import { hostNamed, type Cluster, type ClusterHost } from '../hosts/cluster.js';
import {
  enableUnit,
  foreseeServiceState,
  readServiceState,
  restartService,
  watchUnit,
  whyStale,
  type Service,
} from '../hosts/units.js';
import { Pending, waitFor } from '../hosts/wait.js';
import { kubeletForm } from './kubelet/form.js';

const LIMIT_SECONDS = 120;
const UNIT_DIR = '/etc/systemd/system';

const SERVICES = {
  bridge: {
    unit: 'pod-bridge.service',
    configuration: [`${UNIT_DIR}/pod-bridge.service`, `${KUBE_DIR}/pod-bridge.sh`],
  },
  snapshots: { unit: 'etcd-snapshot.timer', configuration: [SNAPSHOT_TIMER_FILE, `${UNIT_DIR}/etcd-snapshot.service`] },
  renewal: { unit: 'k8s-certs-renew.timer', configuration: [RENEWAL_TIMER_FILE] },
  approver: { unit: 'approve-kubelets.timer', configuration: [APPROVER_TIMER_FILE] },
} as const;

type ServiceName = keyof typeof SERVICES;
export const SERVICE_NAMES = Object.keys(SERVICES) as ServiceName[];

/** Starts a unit, or restarts it if it was started with other files than it has now, and waits until it runs. */
export async function inspectService(cluster: Cluster, host: ClusterHost, name: ServiceName): Promise<Change> {
  const service: Service = { ...SERVICES[name], programs: [], ...(name === 'renewal' && kubeletForm(host).service) };
  const { unit } = service;
  const state = await foreseeServiceState(
    host,
    service,
    await readServiceState(host.remote, service),
    cluster.forecast,
  );
  if (state.phase === 'running' && !state.stale)
    return {
      steps: state.enabled ? [] : [onHost(`enable ${unit}`, host.name)],
      apply: (writable) => enableUnit(hostNamed(writable, host.name), unit),
    };
  const reason = `${whyStale(state) ?? 'its files changed'}; pods keep running`;
  const restart = withEffect(
    { ...onHost(`restart ${unit}`, host.name, reason), interrupts: 'node' },
    'restart',
    unit,
    host.name,
  );
  return {
    steps: [state.phase === 'running' ? restart : onHost(`start ${unit}`, host.name)],
    async apply(writable) {
      await restartService(hostNamed(writable, host.name), service);
      const readState = watchUnit(host, unit);
      await waitFor(writable, LIMIT_SECONDS, async () =>
        (await readState()).phase === 'running'
          ? undefined
          : new Pending(`${unit} on ${host.name} to be ready`, [host.name]),
      );
    },
  };
}
