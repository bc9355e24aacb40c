// What a run that has stopped halfway leaves behind.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster, ClusterHost } from '../cluster/cluster.js';
import { observeHost } from '../cluster/etcd/observe.js';
import { isHealthy } from '../cluster/etcd/view.js';
import type { TaskLog } from './cluster-playbook.js';
import type { Secrets } from './secrets.js';

/** This is also its JSON form. Each entry is a sentence. */
export interface Aftermath {
  readonly done: readonly string[];
  /** The steps of the tasks that it stopped in. They may have been taken in part. */
  readonly unfinished: readonly string[];
  /** The members of etcd that were not seen to serve afterwards. */
  readonly down: readonly string[];
}

/** An interrupted run has to end soon. */
const LOOK_MS = 2000;

async function describeIfDown(host: ClusterHost): Promise<string[]> {
  const unseen = [`etcd on ${host.name} may be down: it could not be looked at`];
  const looking = observeHost(host).then(
    ({ view }) => (isHealthy(view) ? [] : [`etcd on ${host.name} does not serve: ${view.problem}`]),
    () => unseen,
  );
  return Promise.race([looking, sleep(LOOK_MS, unseen, { ref: false })]);
}

/** Null if the run has touched nothing. */
export async function aftermathOf(
  { done, underWay }: TaskLog,
  cluster: Cluster | undefined,
  secrets: Secrets | undefined,
): Promise<Aftermath | null> {
  if (done.length === 0 && underWay.size === 0) return null;
  const down = await Promise.all(cluster?.etcdHosts.map(describeIfDown) ?? []);
  const unfinished = [...underWay].flatMap(({ steps }) => steps).filter((step) => !done.includes(step));
  const shown = (sentences: readonly string[]): string[] => sentences.map((text) => secrets?.removeFrom(text) ?? text);
  return { done: shown(done), unfinished: shown(unfinished), down: shown(down.flat()) };
}
