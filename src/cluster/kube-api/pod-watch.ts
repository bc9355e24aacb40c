// For waits on pods: tells when one can no longer become ready by itself.
import { FindingsError } from '../../core/errors.js';
import { finding, type Finding } from '../../core/findings.js';
import type { Cluster } from '../hosts/cluster.js';
import { waitFor, type Pending } from '../hosts/wait.js';
import { controllerOf, isReady, type PodObject } from '../spec/objects/types.js';
import { subjectNamed } from '../spec/subjects.js';
import type { KubeClient } from './client.js';
import { PodProgress } from './pod-progress.js';
import { containersOf, crashError, describePod, appOf } from './system-pods.js';

const LIMIT_SECONDS = 300;
const CRASHES_TOLERATED = 1;
const SANDBOX_FAILURES_TOLERATED = 1;
/** The kubelet hardly reports on a pod after 25 events, and each failure may come with a second one. */
const EVENTS_BEFORE_SILENCE = 10;
const SILENT_PATIENCE_MS = 45_000;
/** A pod's events are read once it has been waiting this long, and then this often. */
const EVENTS_EVERY_MS = 3000;
const PODS_ASKED_ABOUT = 10;
/** Long enough for nodes that have just become Ready to lose their taints. */
const UNSCHEDULABLE_PATIENCE_MS = 20_000;
const SCHEDULER_LEASE = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-scheduler';

interface Failures {
  readonly count: number;
  /** That of the last. */
  readonly message: string | undefined;
}

export interface PodEvent {
  readonly message?: string;
  readonly count?: number;
}

/** Failed pulls of a pod's own images and of its sandbox's. Only events show the latter, or tell a retry from a failure. */
export function failedPulls(events: readonly PodEvent[]): Failures {
  return failuresAmong(events, /failed to (pull|get sandbox) image/i);
}

/** Mostly the pod network's plugin. Only events show these. */
export function failedSandboxes(events: readonly PodEvent[]): Failures {
  return failuresAmong(events, /^Failed to create pod sandbox(?!.*sandbox image)/);
}

function failuresAmong(events: readonly PodEvent[], pattern: RegExp): Failures {
  const failures = events.filter(({ message = '' }) => pattern.test(message));
  return { count: failures.reduce((sum, { count = 1 }) => sum + count, 0), message: failures.at(-1)?.message };
}

export function warningsOf(api: KubeClient, { metadata: { name, namespace } }: PodObject): Promise<PodEvent[]> {
  const selector = encodeURIComponent(`involvedObject.name=${name},type=Warning`);
  return api.list(`/api/v1/namespaces/${namespace}/events?fieldSelector=${selector}`);
}

export function sandboxFailure({ metadata, spec }: PodObject, hosts: readonly string[], message: string): Finding {
  const cause = message.replace(/^.*?desc = (failed to setup network for sandbox "\w+": )?/, '');
  return finding({
    code: 'pod-sandbox-failing',
    hosts,
    message: `${metadata.name} cannot be started on ${spec.nodeName}: ${cause}`,
    fix: 'Mend that cause, which lies in the pod network or the container runtime, and run apply again.',
  });
}

interface Lease {
  readonly spec: { readonly holderIdentity?: string; readonly renewTime?: string };
}

/** A scheduler that is restarting leaves its last refusal on a pod, however long the cause has been gone. */
export function hasHadItsChance(first: Lease['spec'], now: Lease['spec']): boolean {
  const ledMs = Date.parse(now.renewTime ?? '') - Date.parse(first.renewTime ?? '');
  return first.holderIdentity === now.holderIdentity && ledMs >= UNSCHEDULABLE_PATIENCE_MS;
}

interface SurveyOutcome {
  readonly restarts: Map<string, number>;
  eventsReadAt: number;
  failedPulls?: number;
  failedSandboxes?: { readonly count: number; readonly at: number };
  /** The scheduler's lease when the pod was first seen refused. */
  refusedUnder?: Lease['spec'] | undefined;
}

class PodWatch {
  readonly progress: PodProgress;
  private readonly surveys = new Map<string, SurveyOutcome>();

  constructor(
    private readonly cluster: Cluster,
    private readonly api: KubeClient,
  ) {
    this.progress = new PodProgress(cluster);
  }

  /** Throws once a pod keeps crashing, keeps failing to get an image or a sandbox, or fits on none of the Ready nodes. */
  async check(pods: readonly PodObject[], { nodesAreReady = false } = {}): Promise<void> {
    await this.progress.note(pods);
    for (const pod of pods.filter((candidate) => !isReady(candidate)).slice(0, PODS_ASKED_ABOUT)) {
      const { name } = pod.metadata;
      const seen = this.surveys.get(name) ?? { restarts: new Map<string, number>(), eventsReadAt: Date.now() };
      this.surveys.set(name, seen);
      await this.checkCrashes(pod, seen);
      if (pod.spec.nodeName === undefined) {
        if (nodesAreReady) await this.checkScheduling(pod, seen);
      } else if (Date.now() - seen.eventsReadAt >= EVENTS_EVERY_MS) {
        seen.eventsReadAt = Date.now();
        const events = await warningsOf(this.api, pod);
        this.checkImages(pod, seen, failedPulls(events));
        // Until the pod network's own pods are ready, sandboxes fail as a matter of course.
        const isNetworkUp = pods.every((other) => isReady(other) || controllerOf(other)?.kind !== 'DaemonSet');
        if (isNetworkUp) this.checkSandbox(pod, seen, failedSandboxes(events));
      }
    }
  }

  private hostsOf({ spec }: PodObject): string[] {
    return this.cluster.nodes.filter(({ nodeName }) => nodeName === spec.nodeName).map(({ name }) => name);
  }

  private async checkCrashes(pod: PodObject, { restarts }: SurveyOutcome): Promise<void> {
    for (const container of containersOf(pod)) {
      const { name, restartCount } = container;
      if (!restarts.has(name)) restarts.set(name, restartCount);
      if (restartCount - restarts.get(name)! > CRASHES_TOLERATED)
        throw await crashError(this.api, pod, container, this.hostsOf(pod));
    }
  }

  private checkSandbox(pod: PodObject, seen: SurveyOutcome, { count, message }: Failures): void {
    const first = (seen.failedSandboxes ??= { count, at: Date.now() });
    const isSilenced = count >= EVENTS_BEFORE_SILENCE && Date.now() - first.at > SILENT_PATIENCE_MS;
    if (isSilenced || count - first.count > SANDBOX_FAILURES_TOLERATED)
      throw new FindingsError([sandboxFailure(pod, this.hostsOf(pod), message!)]);
  }

  private checkImages(pod: PodObject, seen: SurveyOutcome, { count, message }: Failures): void {
    const { name } = pod.metadata;
    // Failures from before this wait may have been mended since.
    seen.failedPulls ??= count;
    const isHopeless = containersOf(pod).some(({ state }) =>
      /InvalidImageName|NeverPull/.test(state.waiting?.reason ?? ''),
    );
    if (!isHopeless && (count < 2 || count === seen.failedPulls)) return;
    throw new FindingsError([
      finding({
        code: 'image-unavailable',
        subject: subjectNamed(appOf(pod)),
        hosts: this.hostsOf(pod),
        message: message ? `${name} on ${pod.spec.nodeName}: ${message}` : describePod(pod),
        fix: 'Give the nodes a route to the registry, name a mirror, or list the image in tsprov_image_archives.',
      }),
    ]);
  }

  private async checkScheduling(pod: PodObject, seen: SurveyOutcome): Promise<void> {
    const isRefused = pod.status.conditions?.some(({ type, status }) => type === 'PodScheduled' && status === 'False');
    const lease = isRefused ? (await this.api.get<Lease>(SCHEDULER_LEASE))?.spec : undefined;
    if (lease?.holderIdentity !== seen.refusedUnder?.holderIdentity) seen.refusedUnder = lease;
    if (!lease || !seen.refusedUnder || !hasHadItsChance(seen.refusedUnder, lease)) return;
    const fix = 'Leave one node without a NoSchedule taint from node_taints, uncordoned, and with room for the pod.';
    throw new FindingsError([
      finding({ code: 'component-down', subject: subjectNamed(appOf(pod)), message: describePod(pod), fix }),
    ]);
  }
}

/** A wait whose probe shows the watch the pods that it waits for. Its limit counts from their last progress. */
export function waitForPods(
  cluster: Cluster,
  api: KubeClient,
  probe: (watch: PodWatch) => Promise<Pending | undefined>,
): Promise<void> {
  const watch = new PodWatch(cluster, api);
  return waitFor<undefined>(cluster, LIMIT_SECONDS, () => probe(watch), watch.progress.mark);
}
