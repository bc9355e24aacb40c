import { hostname } from 'node:os';
import PQueue from 'p-queue';
import { isProcessAlive } from '../../cluster/supply/artifacts/lock.js';
import { tolerate, type Engine } from '../engine.js';
import { endContainer } from './ending.js';

const labLabel = 'tsprov.lab';
const ownerLabel = 'tsprov.lab.owner';
/** With many more, Docker miscounts a network's endpoints, and keeps that network until it restarts. */
const REMOVALS_AT_ONCE = 8;
const NETWORK_IN_USE = 403;

/** Everything that a lab starts carries these, and is found again by them. */
export function labLabels(id: string, temporary: boolean): Record<string, string> {
  return temporary ? { [labLabel]: id, [ownerLabel]: `${process.pid}@${hostname()}` } : { [labLabel]: id };
}

export async function containersOf(engine: Engine, id: string): Promise<string[]> {
  const containers = await engine.listContainers({ all: true, filters: { label: [`${labLabel}=${id}`] } });
  return containers.map(({ Id }) => Id);
}

/** Removes a lab's hosts, volumes and networks, and tells how many hosts there were. */
export async function removeLabResources(engine: Engine, id: string): Promise<number> {
  const containers = await containersOf(engine, id);
  const removals = containers.map((container) => () => removeContainer(engine, container));
  await new PQueue({ concurrency: REMOVALS_AT_ONCE }).addAll(removals);
  for (const { Id } of await engine.listNetworks({ filters: { label: [`${labLabel}=${id}`] } })) {
    await engine.getNetwork(Id).remove().catch(tolerate(404));
  }
  return containers.length;
}

export async function removeContainer(engine: Engine, id: string): Promise<void> {
  const container = engine.getContainer(id);
  try {
    await endContainer(container, () => container.remove({ force: true, v: true }));
  } catch (error) {
    tolerate(404, 409)(error);
    // Someone else is removing it, and its network stays busy until they are done.
    await container.wait({ condition: 'removed' }).catch(tolerate(404));
  }
}

/** Removes the temporary labs of processes that were killed before they could do it themselves. */
export async function removeAbandonedLabs(engine: Engine): Promise<void> {
  for (const { Labels = {} } of await engine.listNetworks({ filters: { label: [ownerLabel] } })) {
    const [pid, machine] = Labels[ownerLabel]!.split('@');
    if (machine !== hostname() || isProcessAlive(Number(pid))) continue;
    // An empty network of another lab's is no reason not to start this one.
    await removeLabResources(engine, Labels[labLabel]!).catch(tolerate(NETWORK_IN_USE));
  }
}
