import { FindingsError } from '../core/errors.js';
import { hasErrors } from '../core/findings.js';
import { waive } from '../cluster/checks/check.js';
import {
  copiedData,
  membersAmong,
  hostsOfOtherClusters,
  duplicatesAmong,
} from '../cluster/components/etcd/identity.js';
import { observeEtcd } from '../cluster/components/etcd/observe.js';
import { withHostVersions } from '../cluster/components/versions/choose.js';
import { runningVersions } from '../cluster/components/versions/in-use.js';
import { onEachHost, surveyCluster, type SurveyOutcome } from '../cluster/connect.js';
import { waitForCloudInit } from '../cluster/hosts/cloud-init.js';
import type { Cluster, Absences, SurveyedCluster } from '../cluster/hosts/cluster.js';
import { takeLease } from '../cluster/hosts/lease.js';
import { AS_ROOT, PRINT_USER, requireRoot } from '../cluster/hosts/root.js';
import { parseUserland, READ_USERLAND, userlandFindings } from '../cluster/hosts/userland.js';
import { allFinished } from '../cluster/hosts/wait.js';
import { withHosts, type ClusterSpec, type HostSpec } from '../cluster/spec/spec.js';
import { withAdoption } from '../cluster/takeover/read.js';
import type { Host, LockingHost } from '../transport/host.js';
import { suppliesFor, type OpenCluster } from './open-cluster.js';

export interface LoggedInHost extends HostSpec {
  readonly remote: LockingHost;
}

/** Logs in to every host once it has booted. With the name of a command, it keeps other runs off them too. */
export async function logIn(
  open: OpenCluster,
  command: string | undefined,
): Promise<Absences & { readonly present: LoggedInHost[] }> {
  const { hosts } = open.spec;
  open.emit({ type: 'waiting', pending: `SSH and preflight on ${hosts.length} host${hosts.length === 1 ? '' : 's'}` });
  const booted = await onEachHost(hosts, async (host) => {
    const remote = open.run.hostAsRoot(host.name);
    const userland = parseUserland(await waitForCloudInit({ name: host.name, remote }, open, READ_USERLAND));
    const unfit = userlandFindings(host, userland);
    if (hasErrors(waive(unfit, open.spec.settings.tsprov_waive))) throw new FindingsError(unfit);
    open.require(unfit);
    return { ...host, remote };
  });
  await allFinished(booted.present.map(({ name }) => requireRootForTasks(open, name)));
  if (command !== undefined) await takeLease(booted.present, command, open);
  return booted;
}

/** `-e` wins over the variables that make the roles root. Only then is there anything to ask the host. */
async function requireRootForTasks({ run }: OpenCluster, hostName: string): Promise<void> {
  const overruled = run.hostOverruling(hostName, AS_ROOT);
  if (!overruled) return;
  const names = overruled.names.join(' and ');
  requireRoot(hostName, (await overruled.remote.read(PRINT_USER)).stdout, {
    cause: `-e sets ${names}`,
    fix: `Leave ${names} out of -e. The user who logs in is ansible_user.`,
  });
}

/** A look that proves nothing, for commands that only report. */
export async function survey(open: OpenCluster, spec: ClusterSpec = open.spec): Promise<SurveyOutcome<Host>> {
  const surveyed = await surveyCluster(spec, (name) => open.run.hostAsRoot(name), open);
  const cluster = await withAdoption(surveyed.cluster, open.variablesOf);
  return { ...surveyed, cluster: { ...(await withHostVersions(cluster, suppliesFor(open))), confirm: open.confirm } };
}

export interface Intent {
  /** What the command does with the cluster's data; `change` by default. */
  readonly data?: 'read' | 'change' | 'discard';
  /** Names the hosts that need not be of this cluster. */
  readonly exempt?: (cluster: Cluster) => readonly string[] | Promise<readonly string[]>;
}

/** Throws unless the hosts are of one cluster. Every command that saves or changes anything passes through here. */
export async function proveIdentity(
  open: OpenCluster,
  { cluster, unplanned }: Pick<SurveyOutcome, 'cluster' | 'unplanned'>,
  { data = 'change', exempt }: Intent = {},
): Promise<void> {
  const exempted = new Set(await exempt?.(cluster));
  const hosts = [...cluster.hosts, ...unplanned]
    .filter(({ name }) => !exempted.has(name))
    .map(({ name, isEtcd, survey: { affiliation } }) => ({ name, isEtcd, affiliation }));
  const unexpected = hostsOfOtherClusters(hosts, data === 'discard');
  if (unexpected) open.require([unexpected]);
  if (data !== 'change' || duplicatesAmong(membersAmong(hosts)).length === 0) return;
  const copied = copiedData(await observeEtcd(cluster));
  if (copied) open.require([copied]);
}

/** For a command that saves something of the cluster: those of the hosts that answer, if `isEnough`. It takes no lease. */
export async function reachForReading(
  open: OpenCluster,
  hosts: readonly HostSpec[],
  isEnough: (cluster: Cluster) => boolean,
): Promise<Cluster<Host>> {
  const surveyed = await survey(open, withHosts(open.spec, hosts));
  if (!isEnough(surveyed.cluster)) throw new FindingsError(surveyed.findings);
  tolerateAbsences(open, surveyed);
  await proveIdentity(open, surveyed, { data: 'read' });
  open.onLabel?.({ found: runningVersions(surveyed.cluster) });
  return surveyed.cluster;
}

/** `logIn`, a look at each host that answered, and `proveIdentity`. */
export async function reachHosts(
  open: OpenCluster,
  command: string | undefined,
  intent?: Intent,
): Promise<SurveyedCluster<Host>> {
  const booted = await logIn(open, command);
  const surveyed = await survey(open, withHosts(open.spec, booted.present));
  await proveIdentity(open, surveyed, intent);
  open.onProven?.(surveyed.cluster);
  return {
    cluster: surveyed.cluster,
    absent: [...booted.absent, ...surveyed.absent],
    findings: [...booted.findings, ...surveyed.findings],
  };
}

/** For a command that can do without some hosts: they are still named. */
export function tolerateAbsences(open: OpenCluster, { findings }: Pick<Absences, 'findings'>): void {
  open.require(findings.map((found) => ({ ...found, severity: 'warning' })));
}
