// What a roll has to do, and what that would cost.
import { FindingsError, InputError } from '../../../core/errors.js';
import type { Finding } from '../../../core/findings.js';
import { hostNamed, type WritableCluster } from '../../hosts/cluster.js';
import { allFinished } from '../../hosts/wait.js';
import { hopelessBudgetsOn } from '../../kube-api/drain.js';
import { withApi } from '../../kube-api/client.js';
import { isMovable, labelOf, podsOn } from '../../kube-api/node-pods.js';
import { controllerOf } from '../../spec/objects/types.js';
import { chosen, listNames, namesOf } from '../../spec/spec.js';
import type { Supplies } from '../../supply/supplies.js';
import { observeParts } from '../observe.js';
import { batchSizesOf } from '../view.js';
import { Roll, type RollJob } from './converge.js';
import { RollWatch } from './observe.js';
import { readRecord, standingIn, unfinishedSince, writeRecord } from './record.js';
import { lacking, type RollHost, type RollView } from './view.js';

export interface RollRequest extends Pick<RollJob, 'job' | 'hasWork' | 'reboot' | 'work'> {
  /** Those of these hosts on which `work` would do anything. */
  withWork(hosts: readonly string[]): Promise<readonly string[]>;
}

export interface PreparedRoll {
  /** Each completes "this will ...". */
  readonly losses: readonly string[];
  run(onDone: (host: string) => void): Promise<void>;
}

async function firstView(cluster: WritableCluster, supplies: Supplies): Promise<{ watch: RollWatch; view: RollView }> {
  const observed = await observeParts(cluster, supplies, { parts: [], batchSizes: [] });
  const nodes = observed.view.nodes.filter(({ name }) => hostNamed(cluster, name).survey.installed.kubelet);
  const hosts = cluster.hosts.map(({ name, survey }): RollHost => {
    const node = nodes.find((each) => each.name === name);
    return {
      ...{ name, stage: 'done', problems: {}, isLasting: false, excused: node?.excused ?? [] },
      ...{
        isNode: node !== undefined,
        isControlPlane: node !== undefined && survey.installed.apiServer,
        isVoter: false,
      },
      isUnverified: node !== undefined && node.marked.length > 0,
    };
  });
  const watch = new RollWatch(cluster, nodes);
  return { watch, view: await watch.look({ hosts, hasApi: false, voters: 0, batches: 0 }, hosts) };
}

async function lossesOf(cluster: WritableCluster, view: RollView, rebooted: readonly RollHost[]): Promise<string[]> {
  const isSole = view.hosts.filter(({ isControlPlane }) => isControlPlane).length === 1;
  const outages = rebooted.flatMap(({ name, isVoter, isControlPlane }) => {
    if (isVoter && view.voters < 3) return `stop etcd, and the API with it, while ${name} reboots`;
    return isControlPlane && isSole ? `stop the API while ${name} reboots` : [];
  });
  const nodeNames = rebooted.filter(({ isNode }) => isNode).map(({ name }) => hostNamed(cluster, name).nodeName);
  const pods = view.hasApi
    ? await withApi(cluster, (api) => Promise.all(nodeNames.map((name) => podsOn(api, name))))
    : [];
  const unowned = pods.flat().filter((pod) => isMovable(pod) && !controllerOf(pod));
  return [
    ...outages,
    ...(unowned.length > 0 ? [`end ${listNames(unowned.map(labelOf))}, which nothing will start again`] : []),
  ];
}

function withWayOn(failure: FindingsError, begun: readonly string[]): FindingsError {
  const state = begun.length > 0 ? `The roll has stopped with ${listNames(begun)} out of service. ` : '';
  const [first, ...others] = failure.findings as [Finding, ...Finding[]];
  return new FindingsError([{ ...first, fix: `${first.fix} ${state}The same command goes on from there.` }, ...others]);
}

/** Refuses, before any change, what would stop halfway. */
export async function prepareRoll(
  cluster: WritableCluster,
  supplies: Supplies,
  request: RollRequest,
): Promise<PreparedRoll> {
  const included = chosen(cluster.hosts);
  const [{ watch, view: seen }, records] = await Promise.all([
    firstView(cluster, supplies),
    allFinished(included.map(async (host) => [host.name, await readRecord(host)] as const)).then((all) => new Map(all)),
  ]);
  const earlier = unfinishedSince([...records.values()], request.job, Date.now());
  if (earlier) cluster.emit({ type: 'notice', message: `Going on with the roll that began at ${earlier}.` });
  const batchSizes = batchSizesOf(cluster.settings.serial, cluster.nodes.length);
  const job: RollJob = { ...request, since: earlier ?? new Date().toISOString(), batchSizes };

  const placed = seen.hosts.map((host): RollHost => {
    if (!records.has(host.name)) return host;
    const standing = standingIn(job, records.get(host.name), watch.boots.get(host.name)!.boot);
    if (standing.stage === 'due') return { ...host, stage: 'due' };
    // A job after which the host is not back may have been corrected since.
    const isRedone =
      ['worked', 'rebooted'].includes(standing.stage) && lacking(seen, { ...host, ...standing }).length > 0;
    const isStarting = watch.boots.get(host.name)!.isBooting;
    return { ...host, ...standing, ...(isRedone && job.hasWork && !isStarting && { stage: 'drained' }) };
  });
  const isRebooted = ({ wantsReboot }: RollHost): boolean =>
    job.reboot === 'always' || (job.reboot === 'if-needed' && wantsReboot === true);
  const waiting = placed.filter(({ stage }) => stage === 'due');
  const withWork = await request.withWork(namesOf(waiting));
  const idle = waiting.filter((host) => !withWork.includes(host.name) && !isRebooted(host));
  if (idle.length > 0)
    cluster.emit({ type: 'notice', message: `There is nothing to do on ${listNames(namesOf(idle))}.` });
  const view = {
    ...seen,
    hosts: placed.map((host): RollHost => (idle.includes(host) ? { ...host, stage: 'done' } : host)),
  };

  const open = view.hosts.filter(({ stage }) => stage !== 'done');
  const rebooted = open.filter(
    (host) => host.stage !== 'rebooted' && (isRebooted(host) || (job.reboot === 'if-needed' && job.hasWork)),
  );
  const own = rebooted.find(({ name }) => hostNamed(cluster, name).remote.isController);
  if (own)
    throw new InputError(`${own.name} is the machine that tsprov runs on, and cannot be rebooted from here`, {
      fix: `Leave it out with --limit '!${own.name}'.`,
    });
  const drained = open
    .filter(({ isNode, stage }) => isNode && stage === 'due')
    .map(({ name }) => hostNamed(cluster, name));
  const hopeless = drained.length > 0 ? await hopelessBudgetsOn(cluster, drained) : [];
  if (hopeless.length > 0) throw new FindingsError(hopeless);

  return {
    losses: await lossesOf(cluster, view, rebooted),
    async run(onDone) {
      const isOutdated = ({ name, stage }: RollHost): boolean =>
        records.has(name) && (stage !== 'done' || (records.get(name)?.stage ?? 'done') !== 'done');
      await allFinished(
        view.hosts.filter(isOutdated).map(({ name, stage, excused }) => {
          const { boot } = watch.boots.get(name)!;
          return writeRecord(hostNamed(cluster, name), { job: job.job, since: job.since, stage, excused, boot });
        }),
      );
      // The question and the search for updates may have taken long, and a host that is under way is held to more.
      const roll = new Roll(cluster, job, watch, await watch.look(view, view.hosts), onDone);
      await roll.run().catch((error: unknown) => {
        throw error instanceof FindingsError ? withWayOn(error, roll.begun) : error;
      });
    },
  };
}
