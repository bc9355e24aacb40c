import { sh } from '../../transport/command.js';
import { readAnswer, readSections } from '../../transport/probe.js';
import { existing, NOW, textOf, type Question } from '../../transport/question.js';
import { readNodeReport, type NodeReport } from '../components/kubelet/node-report.js';
import {
  hostNamed,
  type Cluster,
  type ClusterHost,
  type WritableCluster,
  type WritableHost,
} from '../hosts/cluster.js';
import { processesOf } from '../hosts/processes.js';
import { startTimeFile, unverifiedMark, watchUnit, type ServiceState } from '../hosts/units.js';
import { allFinished, Pending, waitFor } from '../hosts/wait.js';
import { mustRun } from '../hosts/write.js';
import { STATE_DIR } from '../spec/layout.js';
import { isReady, readyCondition } from '../spec/objects/types.js';

/** How many of the nodes are changed at once, as in kubespray. */
export const BATCH_SHARE = 0.2;

const LIMIT_SECONDS = 120;
/** A kubelet renews its lease every ten seconds. */
const LEASE_SECONDS = 15;

/** `now` is in seconds on the node's clock, which the lease is written by. */
function isLeaseFresh(report: NodeReport | undefined, now: string): boolean {
  return Number(now) * 1000 - Date.parse(report?.renewed ?? '') < LEASE_SECONDS * 1000;
}

/**
 * Gives a running kubelet one period to renew its lease: a node that has just registered has none yet, and one whose
 * API server was away has a late one.
 */
function renewsLease(cluster: Cluster, host: ClusterHost): Promise<boolean> {
  const deadline = Date.now() + LEASE_SECONDS * 1000;
  return waitFor<boolean>(cluster, LIMIT_SECONDS, async () => {
    const [report, { now, pids }] = await Promise.all([
      readNodeReport(cluster, host),
      readSections(host.remote, { now: NOW, pids: processesOf('kubelet') }),
    ]);
    if (isLeaseFresh(report, now)) return true;
    if (pids === '' || Date.now() > deadline) return false;
    return new Pending(`the kubelet on ${host.name} to renew its lease`, [host.name]);
  });
}

/**
 * Runs `restart`. A node that was Ready and in touch with the API before has to be so again. Until then it carries a
 * mark, which keeps a later run from risking another node on the same files.
 */
export async function whileNodeStaysReady(
  cluster: Cluster,
  host: WritableHost,
  unit: string,
  restart: () => Promise<void>,
): Promise<void> {
  const before = host.survey.installed.kubelet ? await readNodeReport(cluster, host) : undefined;
  if (!before?.node) return restart();
  const { marked, now } = await readSections(host.remote, { marked: existing([unverifiedMark(unit)]), now: NOW });
  const isGuarded =
    marked || (isReady(before.node) && (isLeaseFresh(before, now) || (await renewsLease(cluster, host))));
  if (!isGuarded) return restart();
  await mustRun(host, `note the restart of ${unit}`, sh`mkdir -p ${STATE_DIR} && : > ${unverifiedMark(unit)}`);
  await restart();
  // The old kubelet may have renewed the lease once more before it ended.
  await awaitReport(cluster, host, unit, textOf(startTimeFile(unit)));
}

/** Before `next` is risked: a node that has had these files since an earlier run has to be Ready with them. */
export async function awaitUnverifiedNodes(
  cluster: WritableCluster,
  unit: string,
  states: ReadonlyMap<string, ServiceState>,
  next: string,
): Promise<void> {
  // One that was left stopped has not tried them.
  const unverified = [...states].filter(
    ([name, { unverified, stale, phase }]) => name !== next && unverified && !stale && phase !== 'stopped',
  );
  await allFinished(
    unverified.map(async ([name]) => {
      const host = hostNamed(cluster, name);
      if ((await readNodeReport(cluster, host))?.node) await awaitReport(cluster, host, unit, NOW);
    }),
  );
}

/** Waits until the node is Ready, with a lease from after the time that `time` gives on the host. */
async function awaitReport(cluster: Cluster, host: WritableHost, unit: string, time: Question): Promise<void> {
  const since = Number(await readAnswer(host.remote, time)) * 1000;
  const checkUnit = watchUnit(host, unit);
  await waitFor(cluster, LIMIT_SECONDS, async () => {
    const { node, renewed } = (await readNodeReport(cluster, host)) ?? {};
    // The Ready condition outlives a dead kubelet by most of a minute.
    if (node && isReady(node) && Date.parse(renewed ?? '') > since) return undefined;
    await checkUnit();
    const why = node && (isReady(node) ? 'its kubelet has not reported since' : readyCondition(node)?.message);
    return new Pending(`${host.name} to be Ready again`, [host.name], [why ?? 'no API server answers']);
  });
  await mustRun(host, `note that ${unit} works`, sh`rm -f ${unverifiedMark(unit)}`);
}
