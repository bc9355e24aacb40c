// etcd as an API server sees it: from its host, with its certificate.
import { setTimeout as sleep } from 'node:timers/promises';
import { FindingsError, messageOf } from '../../../core/errors.js';
import { finding, type Finding } from '../../../core/findings.js';
import type { Cluster, ClusterHost } from '../../hosts/cluster.js';
import { ifServiceFails } from '../../hosts/tunnel.js';
import { backOffMs } from '../../hosts/wait.js';
import { hostPort, type Endpoint } from '../../spec/addresses/endpoints.js';
import { ETCD_CLIENT_PORT } from '../../spec/layout.js';
import { etcdCredentialFiles, withEtcd, type EtcdAccess } from '../etcd/client.js';
import { quorumReadProblem } from '../etcd/observe.js';

const WATCH_PAUSE_MS = 2000;
const LEAST_TIMEOUT_MS = 4000;

/** A finding if none of the endpoints serves the host a quorum read. */
export async function etcdAccessFailure(
  host: ClusterHost,
  endpoints: readonly Endpoint[],
  access: EtcdAccess,
): Promise<Finding | undefined> {
  const problems = await Promise.all(
    endpoints.map((endpoint) =>
      withEtcd(host, { ...access, endpoint }, quorumReadProblem).catch(ifServiceFails(messageOf)),
    ),
  );
  if (problems.includes(undefined)) return undefined;
  return finding({
    code: 'apiserver-etcd-unreachable',
    hosts: [host.name],
    message: `the API server on ${host.name} has no working etcd`,
    evidence: endpoints.map((endpoint, index) => {
      const [target, problem] = [hostPort(endpoint), problems[index]!];
      return problem.startsWith(target) ? problem : `${target}: ${problem}`;
    }),
    fix: 'Mend etcd first. If etcd is healthy, open its client port to this host and run apply, which rewrites the endpoints.',
  });
}

/** Runs work that needs an API server, and ends it as soon as etcd has not served for longer than an election. */
export async function whileEtcdServes<C extends Cluster, T>(cluster: C, work: (cluster: C) => Promise<T>): Promise<T> {
  // Two signals, because what the work returns may hold on to its own.
  const [outage, done] = [new AbortController(), new AbortController()];
  awaitOutage(cluster, done.signal).then(
    (failure) => done.signal.aborted || outage.abort(new FindingsError([failure])),
    (error: unknown) => done.signal.aborted || outage.abort(error),
  );
  try {
    return await work({ ...cluster, signal: AbortSignal.any([cluster.signal, outage.signal]) });
  } catch (error) {
    outage.signal.throwIfAborted();
    throw error;
  } finally {
    done.abort();
  }
}

async function awaitOutage({ controlPlanes, etcdHosts }: Cluster, signal: AbortSignal): Promise<Finding> {
  const host = controlPlanes[0]!;
  const endpoints = etcdHosts.map(({ addresses }) => ({ address: addresses.etcd.value, port: ETCD_CLIENT_PORT }));
  // A follower waits between one and two election timeouts for a dead leader.
  const patienceMs = 2 * etcdHosts[0]!.settings.etcd_election_timeout;
  let failingSince: number | undefined;
  const answersMs: number[] = [];
  for (;;) {
    await sleep(WATCH_PAUSE_MS + backOffMs(answersMs), undefined, { signal });
    const asked = Date.now();
    const failure = await etcdAccessFailure(host, endpoints, {
      files: etcdCredentialFiles('node', host),
      // An overloaded host answers ever later, which is no outage.
      timeoutMs: Math.max(LEAST_TIMEOUT_MS, 10 * Math.max(...answersMs)),
    });
    answersMs.push(failure ? 0 : Date.now() - asked);
    if (failure && failingSince !== undefined && Date.now() - failingSince >= patienceMs) return failure;
    failingSince = failure ? (failingSince ?? asked) : undefined;
  }
}
