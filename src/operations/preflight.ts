import { ArtifactStore } from '../cluster/artifacts/store.js';
import { runChecks } from '../cluster/checks/check.js';
import { preflightChecks } from '../cluster/checks/preflight.js';
import type { WritableCluster } from '../cluster/cluster.js';
import { surveyCluster } from '../cluster/connect.js';
import { waitForCloudInit } from '../cluster/hosts/cloud-init.js';
import { takeLease } from '../cluster/lease.js';
import { Supplies } from '../cluster/supplies.js';
import { allFinished } from '../cluster/wait.js';
import type { OpenCluster } from './open-cluster.js';

export interface ProvenCluster {
  readonly cluster: WritableCluster;
  readonly supplies: Supplies;
}

/** Logs in to every host, keeps other runs away, and proves the plan. It throws before anything has been changed. */
export async function preflight(open: OpenCluster, withKubernetes: boolean): Promise<ProvenCluster> {
  const { spec, run, emit, signal } = open;
  const progress = { emit, signal };
  const hosts = spec.hosts.map(({ name }) => ({ name, remote: run.hostAsRoot(name) }));
  emit({ type: 'waiting', pending: `SSH and preflight on ${hosts.length} host${hosts.length === 1 ? '' : 's'}` });
  await allFinished(hosts.map((host) => waitForCloudInit(host, progress)));
  await takeLease(hosts, 'apply', progress);
  const cluster = await surveyCluster(spec, (name) => run.hostAsRoot(name), progress);
  const supplies = new Supplies(new ArtifactStore(progress), open.variablesOf);
  open.require(
    await runChecks(preflightChecks, { cluster, absent: [], supplies, withKubernetes, purpose: 'preflight' }),
  );
  return { cluster, supplies };
}
