// containerd and the kubelet: units whose files a role has written, and whose new version arrives at their turn.
import { createHash } from 'node:crypto';
import { sh, type Command } from '../../transport/command.js';
import { readSections } from '../../transport/probe.js';
import { fromFiles, textOf } from '../../transport/question.js';
import type { Cluster, ClusterHost, WritableHost } from '../hosts/cluster.js';
import { earlierSumsFile, keepFiles, restoreFiles } from '../hosts/earlier-files.js';
import {
  enableUnit,
  foreseeServiceState,
  parseServiceState,
  readServiceState,
  readUnit,
  restartService,
  serviceStateOf,
  watchUnit,
  type Service,
  type ServiceState,
} from '../hosts/units.js';
import { mustRun } from '../hosts/write.js';
import { listNames } from '../spec/spec.js';
import { installPrograms } from '../supply/install.js';
import type { Supplies } from '../supply/supplies.js';
import { upgradeReason, type Part, type PartWork } from './part.js';

export interface ServiceDefinition {
  readonly program: 'containerd' | 'kubelet';
  readonly serviceOf: (cluster: Cluster, host: ClusterHost) => Service;
  readonly settingsFiles: Part['settingsFiles'];
  /** Why it does not serve, although its unit runs. */
  readonly problem: Part['problem'];
  /** Throws if it will not, either. */
  readonly check?: (host: ClusterHost) => Promise<void>;
}

export interface ServicePart extends Part {
  /** As it is installed, leaving an upgrade for its turn. */
  restart(cluster: Cluster, host: WritableHost): Promise<void>;
  /** Copies the files, if they are those that it runs with and no restart is unverified. */
  keepFilesInUse(cluster: Cluster, host: WritableHost): Promise<void>;
}

function parseSums(text: string): Map<string, string> {
  return new Map(Array.from(text.matchAll(/^(\w{64}) +(.+)$/gm), ([, sum, path]) => [path!, sum!]));
}

const sumsOf = ({ unit, configuration }: Service): Record<'kept' | 'present', ReturnType<typeof textOf>> => ({
  kept: textOf(earlierSumsFile(unit)),
  present: fromFiles(`the files of ${unit}`, sh`sha256sum ${configuration}`),
});

/** Names the same files in a plan, where they are still to be written, as in the run that has written them. */
async function whyStale(cluster: Cluster, host: ClusterHost, service: Service, state: ServiceState): Promise<string> {
  const output = await readSections(host.remote, sumsOf(service));
  const [kept, sums] = [parseSums(output.kept || output.present), parseSums(output.present)];
  for (const [path, content] of cluster.forecast?.among(host.name, service.configuration) ?? [])
    sums.set(path, createHash('sha256').update(content).digest('hex'));
  const changed = [
    ...service.programs.filter((path) => state.replaced || state.upcoming?.includes(path)),
    ...service.configuration.filter((path) => sums.get(path) !== kept.get(path)),
  ];
  return `${listNames(changed) || 'its files'} changed`;
}

async function inspect(
  { program, serviceOf }: ServiceDefinition,
  cluster: Cluster,
  host: ClusterHost,
  supplies: Supplies,
): Promise<PartWork> {
  const service = serviceOf(cluster, host);
  const { unit } = service;
  const state = await foreseeServiceState(
    host,
    service,
    await readServiceState(host.remote, service),
    cluster.forecast,
  );
  const version = (await supplies.upgrades(program, [host])).get(host.name);
  const upgrade = version && upgradeReason(supplies.installedVersion(program, host), version);
  const isRunning = state.phase === 'running';
  const reason = upgrade ?? (isRunning && state.stale ? await whyStale(cluster, host, service, state) : undefined);
  return {
    phase: isRunning ? 'running' : 'down',
    restarts: reason ? [{ what: unit, reason }] : [],
    isUpgrade: upgrade !== undefined,
    update: state.enabled || reason || !isRunning ? undefined : `enable ${unit} on ${host.name}`,
    applyUpdate: (target) => enableUnit(target, unit),
    async restart(writable, target) {
      if (upgrade) await installPrograms(writable, supplies, host.name, [program]);
      await restartService(target, service);
    },
  };
}

export function servicePart(definition: ServiceDefinition): ServicePart {
  const { program, serviceOf, settingsFiles, problem, check } = definition;
  const unit = `${program}.service`;
  const restore = (cluster: Cluster, host: ClusterHost): Command => restoreFiles(unit, settingsFiles(cluster, host));
  return {
    label: unit,
    key: unit,
    isWrittenByRole: true,
    limitSeconds: 120,
    runsOn: () => true,
    settingsFiles,
    inspect: (cluster, host, supplies) => inspect(definition, cluster, host, supplies),
    async problem(cluster, host) {
      const { phase } = await readUnit(host, unit);
      return phase === 'running' ? problem(cluster, host) : `${unit} is ${phase}`;
    },
    watch(_, host) {
      const checkUnit = watchUnit(host, unit);
      return () => checkUnit().then(() => check?.(host));
    },
    async putBack(cluster, host) {
      await mustRun(host, `put back the files of ${unit}`, restore(cluster, host));
      await restartService(host, serviceOf(cluster, host));
    },
    restart: (cluster, host) => restartService(host, serviceOf(cluster, host)),
    async keepFilesInUse(cluster, host) {
      const service = serviceOf(cluster, host);
      const output = await readSections(host.remote, { state: serviceStateOf(service), ...sumsOf(service) });
      const { phase, stale, unverified } = parseServiceState(output.state);
      const [kept, present] = [parseSums(output.kept), parseSums(output.present)];
      const isKept = service.configuration.every((path) => kept.get(path) === present.get(path));
      if (phase !== 'running' || stale || unverified || isKept) return;
      const keep = keepFiles(unit, settingsFiles(cluster, host), service.configuration);
      await mustRun(host, `keep a copy of the files of ${unit}`, keep);
    },
  };
}
