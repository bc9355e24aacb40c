import type { Etcd3 } from 'etcd3';
import { FindingsError, messageOf } from '../../../core/errors.js';
import { publishWrite } from '../../../core/write-channel.js';
import { fileDiff, type Change, interrupting, withEffect, type Step as PlannedStep } from '../../hosts/change.js';
import { hostNamed, type Cluster, type WritableCluster } from '../../hosts/cluster.js';
import { readFiles } from '../../hosts/read.js';
import { isAlive } from '../../hosts/units.js';
import { allFinished, Pending, waitFor } from '../../hosts/wait.js';
import { etcdAuthorityPaths, etcdLeafPaths } from '../../spec/layout.js';
import { listNames } from '../../spec/spec.js';
import { installPrograms } from '../../supply/install.js';
import type { Supplies } from '../../supply/supplies.js';
import { alarmFindings } from './alarms.js';
import { withEtcd } from './client.js';
import { etcdEnvironment } from './configuration.js';
import { nextStep, type Launch, type Step } from './next.js';
import { observeEtcd } from './observe.js';
import { putBack, type Trial } from './put-back.js';
import { withRebuildAdvice } from './refusals.js';
import { runnerOf } from './runners.js';
import { describeStep, foreseeSteps, onceAnswering } from './simulate.js';
import { flushingFirst } from './v2-flush.js';
import { hostView, isHealthy, type EtcdView, type HostView } from './view.js';
import { ApiServerWatch } from './api-servers.js';

/** Starts, grows, repairs and rolls etcd, until every member serves a quorum read under one leader. */
export async function inspectEtcd(cluster: Cluster, supplies: Supplies): Promise<Change> {
  const upgrades = await supplies.upgrades('etcd', cluster.etcdHosts);
  const view = await withForecast(cluster, await observe(cluster, upgrades));
  const flushing = flushingFirst(view);
  const upgradesAfter = flushing === view ? [] : foreseeSteps(view).filter(({ kind }) => kind === 'restart');
  const foreseen = foreseeSteps(flushing).flatMap((step) => (step.kind === 'done' ? [...upgradesAfter, step] : step));
  const [first] = foreseen;
  if (first?.kind === 'refuse') throw new FindingsError([first.finding]);
  if (first?.kind === 'done') throwIfAlarmed(view);
  const described = foreseen.flatMap(plannedStep);
  const steps = first?.kind === 'wait' ? [`wait for ${first.condition}`] : described;
  const last = foreseen.at(-1);
  if (cluster.forecast && last?.kind === 'refuse') steps.push(`then stop: ${last.finding.message}`);
  const launches = foreseen.flatMap((step) => ('launches' in step ? step.launches : []));
  const diffs = Array.from(new Map(launches.map((launch) => [launch.host, launch])).values(), async (launch) => {
    const host = hostNamed(cluster, launch.host);
    const { file } = runnerOf(host);
    const installed = await readFiles(host.remote, [file]);
    return fileDiff(host.name, file, installed.get(file), await settingsText(cluster, view, launch));
  });
  return {
    steps,
    diffs: await Promise.all(diffs),
    apply: (target) => convergeEtcd(target, supplies, upgrades).then(() => ({ steps: [] })),
  };
}

function plannedStep(step: Step): PlannedStep[] {
  const sentence = describeStep(step);
  if (sentence === undefined) return [];
  if (step.kind === 'remove-lost') return [withEffect(sentence, 'removal', "etcd's lost member", step.host)];
  if (step.kind !== 'restart') return [sentence];
  const what = step.isOutage ? 'etcd, with a short outage,' : 'etcd';
  return [withEffect(interrupting('etcd', sentence), 'restart', what, ...step.launches.map(({ host }) => host))];
}

async function observe(cluster: Cluster, upgrades: ReadonlyMap<string, string>): Promise<EtcdView> {
  const view = await observeEtcd(cluster);
  return { ...view, hosts: view.hosts.map((host) => ({ ...host, upgrade: upgrades.get(host.host) })) };
}

/** What `apply` will see, after the files that a plan has left unwritten. */
async function withForecast(cluster: Cluster, view: EtcdView): Promise<EtcdView> {
  const { forecast } = cluster;
  if (!forecast) return view;
  const hosts = view.hosts.map(async (found) => {
    const host = hostNamed(cluster, found.host);
    return { ...found, service: await runnerOf(host).foresee(host, found.service, forecast) };
  });
  const foreseen = { ...view, hosts: await Promise.all(hosts) };
  // etcd reads its certificate at each handshake, so a member that is silent for want of one answers once it is back.
  const getsCredentials = ({ host }: HostView): boolean => {
    const place = hostNamed(cluster, host);
    const leaves = [etcdLeafPaths('admin', place), etcdLeafPaths('member', place)];
    return (
      forecast.among(
        host,
        [etcdAuthorityPaths(place), ...leaves].map(({ certificate }) => certificate),
      ).size > 0
    );
  };
  const silent = view.hosts.filter(({ service, answer }) => service.phase === 'running' && !answer);
  return silent.length > 0 && silent.every(getsCredentials) ? onceAnswering(foreseen) : foreseen;
}

/** Only once nothing is left to do, since a larger quota has to reach the members first. */
function throwIfAlarmed(view: EtcdView): void {
  const alarms = alarmFindings(view);
  if (alarms.length > 0) throw new FindingsError(alarms);
}

async function convergeEtcd(
  cluster: WritableCluster,
  supplies: Supplies,
  upgrades: Map<string, string>,
): Promise<void> {
  const started = new Set<string>();
  const report = (step: Step): void => cluster.emit({ type: 'changed', message: describeStep(step)! });
  let trial: Trial | undefined;
  const apiServers = new ApiServerWatch(cluster);
  const advance = async (): Promise<Pending | void> => {
    const view = flushingFirst(await observe(cluster, upgrades));
    if (trial && isHealthy(hostView(view, trial.host.name))) trial = undefined;
    await throwIfDied(cluster, view, started);
    const step = nextStep(view);
    if (step.kind === 'done') return throwIfAlarmed(view);
    if (step.kind === 'refuse') throw new FindingsError([step.finding]);
    if (step.kind === 'wait') {
      const evidence = view.hosts.flatMap(({ host, problem }) => (problem ? [`${host}: ${problem}`] : []));
      const units = [...new Set(view.hosts.flatMap(({ hindrance }) => hindrance?.queuedBehind ?? []))];
      if (units.length === 0) return new Pending(step.condition, step.hosts, evidence);
      const fix = `Let ${listNames(units)} finish, or stop that, and run the same command again.`;
      return new Pending(
        `${step.condition}; its start is queued behind ${listNames(units)}`,
        step.hosts,
        evidence,
        fix,
      );
    }
    const condition = `this step: ${describeStep(step)}`;
    if ('launches' in step) {
      const away = step.kind === 'restart' && (await apiServers.awayBeforeRestart(step.launches[0].host));
      if (away) return away;
      if (step.kind === 'restart') trial = await trialOf(cluster, hostView(view, step.launches[0].host));
      for (const { host } of step.launches)
        if (!hostView(view, host).interim && upgrades.delete(host))
          await installPrograms(cluster, supplies, host, ['etcd']);
      await launch(cluster, view, step.launches, step.kind !== 'record');
      report(step);
      if (step.kind !== 'record') for (const { host } of step.launches) started.add(host);
      return new Pending(condition);
    }
    // etcd refuses a change until its members have been connected for a while; the next look shows what happened.
    const refused = await changeMembers(cluster, view, step).then(
      () => [],
      (error: unknown) => [messageOf(error)],
    );
    if (refused.length === 0) report(step);
    return new Pending(condition, [step.host], refused);
  };
  try {
    await waitFor(cluster, runnerOf(cluster.etcdHosts[0]!).limitSeconds, advance);
  } catch (error) {
    throw trial ? await putBack(cluster, trial, error) : error;
  }
}

/** Earlier settings are no way back from another version, which may have changed the data. */
async function trialOf(cluster: WritableCluster, member: HostView): Promise<Trial | undefined> {
  if (!isHealthy(member) || member.changedSettings.length === 0 || member.upgrade) return undefined;
  const host = hostNamed(cluster, member.host);
  const { file } = runnerOf(host);
  const previous = (await readFiles(host.remote, [file])).get(file);
  return previous === undefined ? undefined : { host, previous };
}

async function throwIfDied(cluster: Cluster, view: EtcdView, started: ReadonlySet<string>): Promise<void> {
  const died = view.hosts.filter(
    ({ host, service }) => started.has(host) && (!isAlive(service) || service.restarts > 0),
  );
  if (died.length === 0) return;
  const described = died.map(async (member) => {
    const host = hostNamed(cluster, member.host);
    const death = await runnerOf(host).describeDeath(host, member.service);
    return death && withRebuildAdvice(death, member, view);
  });
  const findings = (await Promise.all(described)).filter((found) => found !== undefined);
  if (findings.length > 0) throw new FindingsError(findings);
}

function settingsText(cluster: Cluster, view: EtcdView, { host: name, initial }: Launch): Promise<string> {
  const { memberName, interim } = hostView(view, name);
  const host = hostNamed(cluster, name);
  return runnerOf(host).text(host, interim ?? etcdEnvironment(host, memberName, initial));
}

/** Settings, like a new version, reach a host only when its turn comes, so that a wrong one never lies in wait on the others. */
async function launch(
  cluster: WritableCluster,
  view: EtcdView,
  launches: readonly Launch[],
  restart: boolean,
): Promise<void> {
  await allFinished(
    launches.map(async (each) => {
      const host = hostNamed(cluster, each.host);
      await runnerOf(host).write(host, await settingsText(cluster, view, each), restart);
    }),
  );
  const hosts = restart ? launches.map(({ host }) => hostNamed(cluster, host)) : [];
  await allFinished(hosts.map((host) => runnerOf(host).start(cluster, host)));
}

type MemberStep = Extract<Step, { host: string }>;

async function changeMembers(cluster: Cluster, view: EtcdView, step: MemberStep): Promise<void> {
  const send = ({ cluster: members }: Etcd3): Promise<unknown> => {
    switch (step.kind) {
      case 'add-learner':
        return members.memberAdd({ peerURLs: [step.peerUrl], isLearner: true });
      case 'promote':
        return members.memberPromote({ ID: step.memberId });
      case 'remove-lost':
        return members.memberRemove({ ID: step.memberId });
      case 'move':
        return members.memberUpdate({ ID: step.memberId, peerURLs: [step.peerUrl] });
    }
  };
  await withEtcd(hostNamed(cluster, view.hosts.find(isHealthy)!.host), { isOnce: true }, send);
  publishWrite({ host: step.host, what: step.kind });
}
