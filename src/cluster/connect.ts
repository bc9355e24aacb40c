import { FindingsError } from '../core/errors.js';
import type { Finding } from '../core/findings.js';
import type { HostReader } from '../transport/host.js';
import { countHolders, discoverAddress } from './addresses/discover.js';
import { BIND_VARIABLE, planAddresses } from './addresses/plan.js';
import type { Cluster, SurveyedHost } from './cluster.js';
import { surveyHost } from './hosts/survey.js';
import { withHosts, type ClusterSpec } from './spec/spec.js';
import { allFinished, type Progress } from './wait.js';

/** Looks at every host and completes the address plan. A host that fails is named, never left out. */
export async function surveyCluster<Remote extends HostReader>(
  spec: ClusterSpec,
  remoteOf: (hostName: string) => Remote,
  progress: Progress,
): Promise<Cluster<Remote>> {
  const hosts = await allFinished(
    spec.hosts.map(async (host): Promise<SurveyedHost<Remote>> => {
      const remote = remoteOf(host.name);
      return { ...host, remote, survey: await surveyHost(remote, host) };
    }),
  );
  const surveyed = withHosts(spec, hosts);
  const holders = countHolders(hosts);
  const planned = hosts.map(async (host) => {
    const unset = spec.families.filter((family) => host.settings[BIND_VARIABLE[family]] === undefined);
    const discovered = await Promise.all(unset.map((family) => discoverAddress(surveyed, host, family, holders)));
    const problems = discovered.filter((outcome): outcome is Finding => typeof outcome !== 'string');
    if (problems.length > 0) throw new FindingsError(problems);
    return {
      ...host,
      addresses: planAddresses(host, spec.families, (family) => discovered[unset.indexOf(family)] as string),
    };
  });
  return { ...withHosts(spec, await allFinished(planned)), ...progress };
}
