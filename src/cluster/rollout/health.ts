// Whether nodes serve: as their hosts show it, and as the API does.
import { readSections } from '../../transport/probe.js';
import { NOW, textOf } from '../../transport/question.js';
import { reachesApiService } from '../components/dns/health.js';
import { upgradeProblem } from '../components/kubelet/service.js';
import { PART_NAMES, type PartName } from '../components/part.js';
import { hostNamed, type Cluster, type ClusterHost } from '../hosts/cluster.js';
import { startTimeFile } from '../hosts/units.js';
import { ApiError, withApi, type KubeClient } from '../kube-api/client.js';
import { isCordonedByUs } from '../kube-api/drain.js';
import { describePod, listSystemPods } from '../kube-api/system-pods.js';
import { KUBELET_UNIT } from '../spec/layout.js';
import {
  controllerOf,
  isReady,
  readyCondition,
  type Metadata,
  type NodeObject,
  type PodObject,
} from '../spec/objects/types.js';
import { listNames } from '../spec/spec.js';
import { PARTS } from './parts.js';
import {
  API_CHECKS,
  isAtRisk,
  type Check,
  type Health,
  type NodeView,
  type Problems,
  type RolloutView,
} from './view.js';
import { labelOf, podsOn } from '../kube-api/node-pods.js';
import { groupBy } from '../../core/group-by.js';

const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases';
/** A kubelet renews its lease every ten seconds. */
const LEASE_MS = 15_000;
/** One that has just started reports on its pods within moments of its first lease. */
const FIRST_REPORT_MS = 2000;
/** It calls those with a readiness probe unready until it has probed them. Any other delay is the pod's own affair. */
const WORKLOAD_PATIENCE_MS = 45_000;
const HICCUP_MS = 20_000;
const ASKED_SINGLY = 8;

interface Lease {
  metadata: Metadata;
  spec: { renewTime?: string };
}

/** What the API says of one node. */
export interface Report {
  readonly node: NodeObject | undefined;
  readonly renewed: string | undefined;
  readonly systemPods: readonly PodObject[];
  /** All of them, if it has been restarted. */
  readonly pods: readonly PodObject[];
}

/** In milliseconds on the node's clock, which its kubelet writes the lease and the pods' conditions by. */
export interface Times {
  readonly now: number;
  /** Only a lease from after this counts: the old kubelet may have renewed it once more before it ended. */
  readonly since: number | undefined;
  readonly isKubeletNew?: boolean;
}

export function reportedProblems(
  { node, renewed, systemPods, pods }: Report,
  { now, since, isKubeletNew }: Times,
): Problems {
  if (!node) return { lease: 'it is not registered', ready: 'it is not registered', pods: 'it is not registered' };
  const renewedAt = Date.parse(renewed ?? '');
  // The Ready condition outlives a dead kubelet by most of a minute.
  const isInTouch = now - renewedAt < LEASE_MS && renewedAt > (since ?? 0);
  const unready = isReady(node) ? undefined : (readyCondition(node)?.message ?? 'it has no status');
  const lacksNetwork = unready?.includes('NetworkReady=false');
  const broken = systemPods.filter((pod) => !isReady(pod)).map(describePod);
  // Its own answer comes ten seconds ahead of the kubelet's probes. Only a new kubelet may be about to restart it.
  const isAskedItself = (pod: PodObject): boolean =>
    controllerOf(pod)?.kind === 'Node' && pod.metadata.labels?.tier === 'control-plane' && !isCordonedByUs(node);
  const isUpset = (pod: PodObject): boolean =>
    !isAskedItself(pod) &&
    pod.status.phase === 'Running' &&
    !pod.metadata.deletionTimestamp &&
    !isReady(pod) &&
    Date.parse(readyCondition(pod)?.lastTransitionTime ?? '') + 1000 >= since!;
  const upset = since !== undefined && now - since < WORKLOAD_PATIENCE_MS ? pods.filter(isUpset).map(labelOf) : [];
  const isEarly = isKubeletNew && now - renewedAt < FIRST_REPORT_MS && renewedAt - since! < LEASE_MS;
  const found = {
    lease: !isInTouch && 'its kubelet does not renew its lease',
    ready: !lacksNetwork && unready,
    pods: lacksNetwork ? unready : broken.join('; '),
    workloads:
      upset.length > 0 ? `${listNames(upset)} not ready yet` : isEarly && 'its kubelet has yet to report on its pods',
  };
  return Object.fromEntries(Object.entries(found).filter(([, problem]) => problem));
}

/** Looks at nodes, and remembers since when each has had problems. */
export class HealthWatch {
  private readonly troubledSince = new Map<string, number>();
  /** By the node's clock: when a part that has been restarted was last seen not to serve. */
  private readonly lastAway = new Map<string, number>();

  /** For a node that has just been restarted. */
  forget(name: string): void {
    this.troubledSince.delete(name);
    this.lastAway.delete(name);
  }

  /** The view with these nodes as they are now. Only the checks that `asks` are made, and the others pass. */
  async look(
    cluster: Cluster,
    view: RolloutView,
    nodes: readonly NodeView[],
    asks: (node: NodeView, check: Check) => boolean,
  ): Promise<RolloutView> {
    const local = await Promise.all(nodes.map((node) => partProblems(cluster, node, asks)));
    const hasServer = view.nodes.some((node) => node.isControlPlane && isInstalled(cluster, node, 'control-plane'));
    const reported = hasServer
      ? await orWithoutApi(cluster, (api) => this.ask(cluster, api, nodes, local, asks))
      : undefined;
    const found = new Map(
      nodes.map((node, index) => {
        const { problems, ...rest } = reported?.[index] ?? { problems: {} };
        return [node.name, { ...node, ...rest, ...this.timed(node.name, { ...local[index], ...problems }) }];
      }),
    );
    return { ...view, hasApi: reported !== undefined, nodes: view.nodes.map((node) => found.get(node.name) ?? node) };
  }

  timed(name: string, problems: Problems): Pick<Health, 'problems' | 'isLasting'> {
    if (Object.keys(problems).length === 0) this.troubledSince.delete(name);
    else if (!this.troubledSince.has(name)) this.troubledSince.set(name, Date.now());
    return { problems, isLasting: Date.now() - (this.troubledSince.get(name) ?? Infinity) >= HICCUP_MS };
  }

  private async ask(
    cluster: Cluster,
    api: KubeClient,
    nodes: readonly NodeView[],
    local: readonly Problems[],
    asks: (node: NodeView, check: Check) => boolean,
  ): Promise<Omit<Health, 'isLasting'>[]> {
    const isAsked = (node: NodeView): boolean => API_CHECKS.some((check) => asks(node, check));
    const reportOf = await readReports(
      api,
      nodes.map(({ name }) => hostNamed(cluster, name).nodeName),
      nodes.some(isAsked),
    );
    return Promise.all(
      nodes.map(async (node, index) => {
        const host = hostNamed(cluster, node.name);
        const report = reportOf(host.nodeName);
        const state = {
          isCordoned: report.node !== undefined && isCordonedByUs(report.node),
          isUnregistered: !report.node && host.survey.installed.kubelet,
        };
        if (!isAsked(node)) return { ...state, problems: {} };
        if (!report.node) return { ...state, problems: reportedProblems(report, { now: 0, since: undefined }) };
        const times = await this.timesOf(host, node, local[index]!);
        const pods = node.marked.length > 0 ? await podsOn(api, host.nodeName) : [];
        const isUpgraded =
          node.marked.includes('kubelet') &&
          node.changed.includes('kubelet') &&
          (state.isCordoned || cluster.savedVersions);
        const upgrade =
          isUpgraded && !local[index]!.kubelet && (await upgradeProblem(api, host, report.node).catch(reasonOf));
        const isRouted = !asks(node, 'routes') || (await reachesApiService(cluster, host));
        const more = {
          ...(upgrade && { kubelet: upgrade }),
          ...(!isRouted && { routes: "it does not route the API's service address" }),
        };
        return { ...state, problems: { ...reportedProblems({ ...report, pods }, times), ...more } };
      }),
    );
  }

  private async timesOf(host: ClusterHost, node: NodeView, local: Problems): Promise<Times> {
    const output = await readSections(host.remote, { now: NOW, started: textOf(startTimeFile(KUBELET_UNIT)) });
    const now = Number(output.now) * 1000;
    if (node.marked.length === 0) return { now, since: undefined };
    // The kubelet's own lease is proof of it. For another part, the kubelet has to report after that has come up.
    const others = node.marked.filter((part) => part !== 'kubelet');
    if (others.some((part) => local[part] !== undefined || !this.lastAway.has(host.name)))
      this.lastAway.set(host.name, now);
    const started = node.marked.includes('kubelet') ? Number(output.started) * 1000 : 0;
    return { now, since: Math.max(started, this.lastAway.get(host.name) ?? 0), isKubeletNew: started > 0 };
  }
}

function reasonOf(error: unknown): string {
  if (error instanceof ApiError) return error.reason;
  throw error;
}

/** A request that a ready server has failed says nothing of a node, so it counts as no answer. */
function orWithoutApi<T>(cluster: Cluster, use: (api: KubeClient) => Promise<T>): Promise<T | undefined> {
  return withApi<T | undefined>(cluster, use, () => undefined).catch((error: unknown) => void reasonOf(error));
}

function isInstalled(cluster: Cluster, node: NodeView, part: PartName): boolean {
  const host = hostNamed(cluster, node.name);
  const { installed } = host.survey;
  if (!PARTS[part].runsOn(cluster, host)) return false;
  if (node.parts[part]) return node.parts[part].phase !== 'absent';
  if (isAtRisk(node) && [...node.marked, ...node.changed].includes(part)) return true;
  return {
    containerd: true,
    // The survey is from before this run, which starts a host's control plane together with its kubelet.
    'control-plane': installed.apiServer || node.parts.kubelet?.phase === 'running',
    'kube-vip': false,
    'api-proxy': installed.apiProxy,
    kubelet: true,
  }[part];
}

/** One after another, as each request that overlaps with another costs the host a shell. */
async function partProblems(
  cluster: Cluster,
  node: NodeView,
  asks: (node: NodeView, check: Check) => boolean,
): Promise<Problems> {
  const problems: Partial<Record<Check, string>> = {};
  for (const part of PART_NAMES.filter((each) => asks(node, each) && isInstalled(cluster, node, each))) {
    const problem = await PARTS[part].problem(cluster, hostNamed(cluster, node.name));
    if (problem !== undefined) problems[part] = problem;
  }
  return problems;
}

async function readReports(
  api: KubeClient,
  names: readonly string[],
  inFull: boolean,
): Promise<(name: string) => Report> {
  const list = async <T>(path: string): Promise<T[]> => {
    const paths =
      names.length > ASKED_SINGLY ? [path] : names.map((name) => `${path}?fieldSelector=metadata.name%3D${name}`);
    const items: T[] = [];
    for (const each of paths) items.push(...(await api.list<T>(each)));
    return items;
  };
  const byName = <T extends { metadata: Metadata }>(items: readonly T[]): Map<string, T> =>
    new Map(items.map((item) => [item.metadata.name, item]));
  const nodes = byName(await list<NodeObject>('/api/v1/nodes'));
  const leases = byName(inFull ? await list<Lease>(LEASES) : []);
  const systemPods = groupBy(inFull ? await listSystemPods(api) : [], ({ spec }) => spec.nodeName);
  return (name) => ({
    node: nodes.get(name),
    renewed: leases.get(name)?.spec.renewTime,
    systemPods: systemPods.get(name) ?? [],
    pods: [],
  });
}
