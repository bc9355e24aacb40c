import PQueue from 'p-queue';
import { sh } from '../../transport/command.js';
import { interrupting, type Change } from '../hosts/change.js';
import {
  hostNamed,
  type Cluster,
  type ClusterHost,
  type WritableCluster,
  type WritableHost,
} from '../hosts/cluster.js';
import { foreseeServiceState, readServiceState, whyStale, type ServiceState } from '../hosts/units.js';
import { allFinished } from '../hosts/wait.js';
import { mustRun } from '../hosts/write.js';
import { chosen } from '../spec/spec.js';
import { awaitUnverifiedNodes, BATCH_SHARE, whileNodeStaysReady } from './health-gate.js';
import { awaitServing, nodeService, restartAndWait, UNITS, type ServiceName } from './services.js';
import { planTrial } from './trial.js';

function startKey(name: ServiceName, hostName: string): string {
  return `${name} ${hostName}`;
}

async function readStates(cluster: Cluster, name: ServiceName): Promise<Map<string, ServiceState>> {
  const read = async (host: ClusterHost): Promise<[string, ServiceState]> => [
    host.name,
    await readServiceState(host.remote, nodeService(name, cluster, host)),
  ];
  return new Map(await Promise.all(chosen(cluster.nodes).map(read)));
}

/**
 * `restartKubelet` gives an unhealthy control-plane host's kubelet its new files. It does not wait for a canary, which may be down
 * for want of this host, and is held back only by a node that fails with these very files.
 */
export async function restartOutOfTurn(
  cluster: WritableCluster,
  host: WritableHost,
  restartKubelet: () => Promise<void>,
): Promise<void> {
  await awaitUnverifiedNodes(cluster, UNITS.kubelet, await readStates(cluster, 'kubelet'), host.name);
  await whileNodeStaysReady(cluster, host, UNITS.kubelet, restartKubelet);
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
    const host = hostNamed(cluster, hostName);
    const restart = (): Promise<void> => restartAndWait(cluster, hostName, name);
    const carriesPods = name === 'kubelet' || name === 'containerd';
    if (!this.starts.has(key))
      this.starts.set(key, carriesPods ? whileNodeStaysReady(cluster, host, UNITS[name], restart) : restart());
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

  private async trial(cluster: WritableCluster, firstToAsk: string, name: ServiceName): Promise<void> {
    const states = await readStates(cluster, name);
    const { watched, canary } = planTrial(states, firstToAsk);
    // A dead service that this run is starting already did not look dead.
    await allFinished([...states.keys()].flatMap((host) => this.starts.get(startKey(name, host)) ?? []));
    await allFinished(watched.map((host) => awaitServing(cluster, hostNamed(cluster, host), name)));
    await awaitUnverifiedNodes(cluster, UNITS[name], states, canary);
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
      steps: [
        interrupting(
          'node',
          `restart ${service.unit} on ${host.name}: ${whyStale(state) ?? 'its files changed'}; pods keep running`,
        ),
      ],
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
