import { FindingsError, InputError } from '../core/errors.js';
import { finding, type Finding } from '../core/findings.js';
import type { WritableHost, SurveyedCluster } from '../cluster/hosts/cluster.js';
import { namesOf, withHosts, type HostSpec } from '../cluster/spec/spec.js';
import type { Host } from '../transport/host.js';
import type { OpenCluster } from './open-cluster.js';
import { tolerateAbsences, type Intent } from './reach.js';

/** A host outside the limit counts only in the roles that it already plays. */
function held(host: WritableHost): WritableHost {
  const { etcd, apiServer, kubelet } = host.survey.installed;
  const [isControlPlane, isNode] = [host.isControlPlane && apiServer, host.isNode && kubelet];
  const isEtcd = host.isEtcd && (etcd || host.survey.versions.etcd_version !== undefined);
  return { ...host, isHeld: true, isEtcd, isControlPlane, isNode, isWorker: host.isWorker && isNode };
}

/** The cluster with the hosts outside `limit` held as they are. A worker among them may even be down. */
export async function withinLimit(
  open: OpenCluster,
  limit: string | undefined,
  reach: (intent?: Intent) => Promise<SurveyedCluster<Host>>,
): Promise<SurveyedCluster<Host>> {
  if (limit === undefined) return reach();
  const chosen = open.inventory.matchLimit(limit);
  if (!open.spec.hosts.some(({ name }) => chosen.has(name)))
    throw new InputError(`--limit ${limit} matches no host of the cluster`, {
      code: 'limit-empty',
      fix: 'Correct it.',
    });

  const isNeeded = ({ name, isEtcd, isControlPlane }: HostSpec): boolean =>
    chosen.has(name) || isEtcd || isControlPlane;
  const { cluster, absent, findings } = await reach({
    exempt: ({ hosts }) => namesOf(hosts.filter((host) => !isNeeded(host))),
  });
  const missed = absent.filter(isNeeded);
  const stops = ({ hosts }: Finding): boolean => hosts.length === 0 || missed.some(({ name }) => hosts.includes(name));
  tolerateAbsences(open, { findings: findings.filter((found) => !stops(found)) });

  const hosts = cluster.hosts.map((host) => (chosen.has(host.name) ? host : held(host)));
  const limited = withHosts(
    cluster,
    hosts.filter(({ isEtcd, isNode }) => isEtcd || isNode),
  );
  const lacksControlPlane = limited.nodes.length > 0 && limited.controlPlanes.length === 0;
  if (missed.length === 0 && (limited.etcdHosts.length === 0 || lacksControlPlane)) {
    const message = `${lacksControlPlane ? 'no control plane' : 'no etcd'} is installed yet, and --limit leaves its hosts out`;
    throw new FindingsError([finding({ code: 'limit-too-narrow', message, fix: 'Run apply without --limit.' })]);
  }
  return { cluster: { ...cluster, ...limited }, absent: missed, findings: findings.filter(stops) };
}
