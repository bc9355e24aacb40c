import { FindingsError, findingsOf } from '../core/errors.js';
import { hasErrors, type Finding } from '../core/findings.js';
import type { HostReader } from '../transport/host.js';
import { readAnswer, ReadError } from '../transport/probe.js';
import { waive } from './checks/check.js';
import { sameMachineFindings } from './checks/host/names.js';
import { countHolders, discoverAddress, withPeerSources } from './hosts/addresses/discover.js';
import type { ClusterHost, SurveyedHost, Absences, SurveyedCluster } from './hosts/cluster.js';
import { surveyHost, type Survey } from './hosts/survey.js';
import { parseUserland, READ_USERLAND, userlandFindings } from './hosts/userland.js';
import type { Progress } from './hosts/wait.js';
import { BIND_VARIABLE, planAddresses } from './spec/addresses/plan.js';
import { withHosts, type ClusterSpec, type HostSpec } from './spec/spec.js';

export interface SurveyOutcome<Remote extends HostReader = HostReader> extends SurveyedCluster<Remote> {
  /** Those of the absent hosts that were looked at, but have no address plan. */
  readonly unplanned: readonly SurveyedHost[];
}

/** Runs a step on every host. One that fails is named, and does not keep the others from being looked at. */
export async function onEachHost<H extends HostSpec, T>(
  hosts: readonly H[],
  step: (host: H) => Promise<T>,
): Promise<Absences & { readonly present: T[] }> {
  const outcomes = await Promise.allSettled(hosts.map(step));
  const findings = outcomes.flatMap((outcome, index) => {
    if (outcome.status === 'fulfilled') return [];
    const host = hosts[index]!;
    return findingsOf(outcome.reason).map((found) => ({
      ...found,
      source: found.source ?? host.source(host.ssh.variable),
    }));
  });
  return {
    present: outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : [])),
    absent: hosts.filter((_, index) => outcomes[index]!.status === 'rejected'),
    findings,
  };
}

/** That a host is no Linux, or lacks the tools, explains a failed read better than the tool's own words. */
async function surveyOrExplain(remote: HostReader, host: HostSpec, { settings }: ClusterSpec): Promise<Survey> {
  try {
    return await surveyHost(remote, host, settings.kube_cert_dir);
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    const unfit = userlandFindings(host, parseUserland(await readAnswer(remote, READ_USERLAND)));
    throw hasErrors(waive(unfit, settings.tsprov_waive)) ? new FindingsError(unfit) : error;
  }
}

/** Looks at every host and completes the address plan. A host that cannot be reached or planned is absent. */
export async function surveyCluster<Remote extends HostReader>(
  spec: ClusterSpec,
  remoteOf: (hostName: string) => Remote,
  progress: Progress,
): Promise<SurveyOutcome<Remote>> {
  const surveyed = await onEachHost(spec.hosts, async (host): Promise<SurveyedHost<Remote>> => {
    const remote = remoteOf(host.name);
    return { ...host, remote, survey: await surveyOrExplain(remote, host, spec) };
  });
  // A diagnosis goes by what runs. Preflight refuses an inventory that says otherwise.
  const hasPods = surveyed.present.some(({ survey }) => survey.installed.etcdPod);
  const present = surveyed.present.map((host) =>
    hasPods ? { ...host, kubeadmCertDir: spec.settings.kube_cert_dir } : host,
  );
  const [reached, holders] = [withHosts(spec, present), countHolders(present)];
  const duplicates = sameMachineFindings(present);
  const planned = await onEachHost(present, async (host) => {
    const ofHost = duplicates.filter(({ hosts }) => hosts.includes(host.name));
    if (ofHost.length > 0) throw new FindingsError(ofHost);
    return planHost(reached, host, holders);
  });
  return {
    cluster: {
      ...withHosts(spec, await withPeerSources(planned.present)),
      emit: progress.emit,
      signal: progress.signal,
    },
    unplanned: present.filter((host) => planned.absent.includes(host)),
    absent: [...surveyed.absent, ...planned.absent],
    findings: [...surveyed.findings, ...planned.findings],
  };
}

async function planHost<Remote extends HostReader>(
  cluster: ClusterSpec<SurveyedHost>,
  host: SurveyedHost<Remote>,
  holders: ReadonlyMap<string, number>,
): Promise<ClusterHost<Remote>> {
  const unset = cluster.families.filter((family) => host.settings[BIND_VARIABLE[family]] === undefined);
  const discovered = await Promise.all(unset.map((family) => discoverAddress(cluster, host, family, holders)));
  const problems = discovered.filter((outcome): outcome is Finding => typeof outcome !== 'string');
  if (problems.length > 0) throw new FindingsError(problems);
  return {
    ...host,
    addresses: planAddresses(host, cluster.families, (family) => discovered[unset.indexOf(family)] as string),
  };
}
