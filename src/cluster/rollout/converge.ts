// The loop: look, ask `next`, and take that one step. Nothing else restarts or drains a node.
import type { Code } from '../../core/codes/index.js';
import { FindingsError } from '../../core/errors.js';
import { finding } from '../../core/findings.js';
import { script } from '../../transport/command.js';
import { kubeletPart } from '../components/kubelet/service.js';
import type { PartName } from '../components/part.js';
import { sentenceOf } from '../hosts/change.js';
import { hostNamed, type WritableCluster, type WritableHost } from '../hosts/cluster.js';
import { keepFiles, restoreFiles } from '../hosts/earlier-files.js';
import { allFinished, Pending, waitFor } from '../hosts/wait.js';
import { mustRun } from '../hosts/write.js';
import { withApi } from '../kube-api/client.js';
import { deletePodsOn, drainForUpgrade, uncordon } from '../kube-api/drain.js';
import { listNames, namesOf } from '../spec/spec.js';
import { describeStep } from './describe.js';
import type { HealthWatch } from './health.js';
import { mark, UNMARK } from './marks.js';
import { next } from './next.js';
import { withEarlierFiles, type Observation } from './observe.js';
import { withOutcome } from './outcome.js';
import { keepFilesInUse, PARTS } from './parts.js';
import { pause } from './pauses.js';
import { probeRouting } from './routing-probe.js';
import { afterStep, leavesUpgrade } from './simulate.js';
import { failedChecks, lacking, type Goal, type NodeView, type RolloutStep, type RolloutView } from './view.js';

const LIMIT_SECONDS = 120;
/** Any other means that a host could not be asked, which says nothing against the change. */
const OF_THE_CHANGE: readonly Code[] = [
  'unit-failed',
  'component-down',
  'apiserver-down',
  'wait-timed-out',
  'command-failed',
  'transfer-failed',
  'drain-blocked',
];

type StepOf<Kind extends RolloutStep['kind']> = RolloutStep & { readonly kind: Kind };

export class Rollout {
  private view: RolloutView;
  /** What could not be put back, by host. */
  private readonly kept = new Map<string, string>();

  constructor(
    private readonly cluster: WritableCluster,
    private readonly goal: Goal,
    private readonly observation: Observation,
    private readonly health: HealthWatch,
    private readonly onceApiAnswers: { run: (() => Promise<unknown>) | undefined },
  ) {
    this.view = observation.view;
  }

  async run(): Promise<void> {
    try {
      await this.takeSteps();
    } catch (error) {
      if (this.cluster.signal.aborted || !(error instanceof FindingsError)) throw error;
      throw error.findings.every(({ code }) => OF_THE_CHANGE.includes(code)) ? await this.recover(error) : error;
    }
    await allFinished(
      this.view.nodes.map(({ name, changed }) => keepFilesInUse(this.cluster, this.host(name), changed)),
    );
  }

  private host(name: string): WritableHost {
    return hostNamed(this.cluster, name);
  }

  private node(name: string): NodeView {
    return this.view.nodes.find((node) => node.name === name)!;
  }

  private async takeSteps(): Promise<void> {
    // A wait looks at its own hosts alone, and a node is risked only on a look at them all.
    for (let isFresh = true; ;) {
      const step = next(this.goal, this.view);
      if (step.kind === 'done' || step.kind === 'stop') return;
      if (!isFresh && (step.kind === 'restart' || step.kind === 'drain')) await this.lookAtAll();
      else if (step.kind === 'wait') await this.wait(step);
      else await this.take(step);
      isFresh = !isFresh && (step.kind === 'restart' || step.kind === 'drain');
    }
  }

  private async lookAtAll(): Promise<void> {
    this.view = await this.health.look(this.cluster, this.view, this.view.nodes, () => true);
  }

  private async recover(failure: FindingsError): Promise<FindingsError> {
    const before = this.view;
    try {
      this.view = { ...(await withEarlierFiles(this.cluster, this.goal, this.view)), hasFailed: true };
      await this.takeSteps();
      return withOutcome(failure, { before, after: this.view, observation: this.observation, kept: this.kept });
    } catch (error) {
      if (!(error instanceof FindingsError)) throw error;
      return withOutcome(failure, {
        before,
        after: this.view,
        observation: this.observation,
        kept: this.kept,
        secondFailure: error,
      });
    }
  }

  private async wait(step: StepOf<'wait'>): Promise<void> {
    const { cluster, goal } = this;
    const nodes = (): NodeView[] => this.view.nodes.filter(({ name }) => step.hosts.includes(name));
    const watches = new Map(
      nodes().map(({ name, changed }) => [name, changed.map((part) => PARTS[part].watch(cluster, this.host(name)))]),
    );
    const limits = nodes().flatMap(({ changed }) => changed.map((part) => PARTS[part].limitSeconds));
    const troubles = (node: NodeView): ReturnType<typeof lacking> =>
      step.until === 'back' ? lacking(this.view, node) : failedChecks(node);
    // A node whose parts serve has only to be seen by the API, which takes no pull of an image.
    let partsServedAt: number | undefined;
    await waitFor(cluster, Math.max(LIMIT_SECONDS, ...limits), async () => {
      this.view = await this.health.look(
        cluster,
        this.view,
        nodes(),
        (node, check) => step.until !== 'back' || !node.excused.includes(check),
      );
      if (this.view.hasApi) await this.runOnceApiAnswers();
      const now = next(goal, this.view);
      if (now.kind !== 'wait' || now.until !== step.until || now.hosts.some((name) => !step.hosts.includes(name)))
        return undefined;
      const away = nodes().filter(({ name }) => now.hosts.includes(name));
      const isStarting = (node: NodeView): boolean => node.changed.some((part) => node.problems[part] !== undefined);
      if (step.until === 'back')
        await allFinished(away.filter(isStarting).flatMap(({ name }) => watches.get(name)!.map((watch) => watch())));
      const evidence = away.flatMap((node) =>
        troubles(node).map((check) => `${node.name}: ${node.problems[check] ?? 'no API server answers'}`),
      );
      const pending = new Pending(conditionOf(step.until, away), namesOf(away), [...new Set(evidence)]);
      partsServedAt = away.some(isStarting) ? undefined : (partsServedAt ?? Date.now());
      if (Date.now() - (partsServedAt ?? Infinity) > LIMIT_SECONDS * 1000) throw pending.timedOut(LIMIT_SECONDS);
      return pending;
    });
  }

  private async runOnceApiAnswers(): Promise<void> {
    const { run } = this.onceApiAnswers;
    this.onceApiAnswers.run = undefined;
    await run?.();
  }

  private async take(step: RolloutStep): Promise<void> {
    const { cluster, goal, view: before } = this;
    const sentences = describeStep(goal, before, step);
    await this.requireLeave(
      step,
      sentences.flatMap((each) => (typeof each === 'string' ? [] : each.sentence)),
    );
    // Noted first: a step that fails may have been taken in part.
    this.view = afterStep(goal, before, step);
    await this.act(step, before);
    for (const sentence of sentences) cluster.emit({ type: 'changed', message: sentenceOf(sentence) });
  }

  /** A takeover has been agreed to by its plan, and what has come up since needs its own yes. */
  private async requireLeave(step: RolloutStep, interruptions: readonly string[]): Promise<void> {
    const { agreed, confirm } = this.cluster;
    if (!agreed || interruptions.length === 0 || !('part' in step)) return;
    const isAgreed = step.targets.every(({ host, parts }) => parts.every((part) => agreed.isRestarted(host, part)));
    if (isAgreed || (await confirm?.(interruptions))) return;
    const message = 'the takeover has stopped before a restart that its plan did not have';
    const evidence = interruptions.map((sentence) => `this would ${sentence}`);
    const fix = 'Run plan to see what is left, and then apply.';
    throw new FindingsError([finding({ code: 'confirmation-required', message, evidence, fix })]);
  }

  private async act(step: RolloutStep, before: RolloutView): Promise<unknown> {
    const { cluster } = this;
    const onEach = (hosts: readonly string[], work: (host: WritableHost) => Promise<unknown>): Promise<unknown> =>
      allFinished(hosts.map((name) => work(this.host(name))));
    switch (step.kind) {
      case 'start':
      case 'restart':
        return allFinished(
          step.targets.map(({ host, parts }) =>
            this.restart(
              step,
              before.nodes.find(({ name }) => name === host)!,
              parts,
            ),
          ),
        );
      case 'update':
        return onEach(
          step.targets.map(({ host }) => host),
          (host) => {
            const work = this.observation.works.get(host.name)![step.part]!;
            return work.applyUpdate?.(host) ?? work.restart(cluster, host);
          },
        );
      case 'put-back':
        return this.putBack(step);
      case 'pause':
        return pause(
          cluster,
          step.hosts.map((name) => this.host(name)),
          step.when,
        );
      case 'probe':
        return this.probe(step);
      case 'drain':
        return onEach(step.hosts, (host) => withApi(cluster, (api) => drainForUpgrade(cluster, api, host)));
      case 'unmark':
        return onEach(step.hosts, (host) => mustRun(host, 'note that it serves', UNMARK));
      case 'uncordon':
        return onEach(step.hosts, ({ nodeName }) => withApi(cluster, (api) => uncordon(api, nodeName)));
      case 'wait':
      case 'done':
      case 'stop':
        return undefined;
    }
  }

  private async restart(step: StepOf<'start' | 'restart'>, node: NodeView, parts: readonly PartName[]): Promise<void> {
    const { cluster } = this;
    const host = this.host(node.name);
    this.health.forget(node.name);
    if (step.kind === 'restart') {
      // Under a mark, the copy is already of the last files that served.
      const unkept = parts
        .filter((part) => !PARTS[part].isWrittenByRole && !node.marked.includes(part))
        .map((part) => PARTS[part]);
      const copies = unkept.map((part) => keepFiles(part.key, part.settingsFiles(cluster, host)));
      await mustRun(host, 'note the restart', mark(parts, this.node(node.name).excused, script(copies)));
    }
    // Its pods have addresses from a range that the node no longer has.
    if (node.isUnregistered && parts.includes('kubelet'))
      await withApi(
        cluster,
        (api) => deletePodsOn(api, host.nodeName),
        () => {},
      );
    for (const part of parts) {
      const work = this.observation.works.get(node.name)![part];
      const isAsInstalled = !work || leavesUpgrade(this.goal, node, step.part, part);
      await (isAsInstalled ? kubeletPart.restart(cluster, host) : work.restart(cluster, host));
    }
  }

  private async putBack({ targets, idle }: StepOf<'put-back'>): Promise<void> {
    const { cluster } = this;
    const restore = async ({ host: name, parts }: (typeof idle)[number]): Promise<void> => {
      const host = this.host(name);
      const commands = parts.map((part) => restoreFiles(PARTS[part].key, PARTS[part].settingsFiles(cluster, host)));
      for (const command of commands) await mustRun(host, 'put back the earlier files', command);
    };
    // First, as putting a control plane back may restart its kubelet.
    await allFinished(idle.map(restore));
    await allFinished(
      targets.map(async ({ host, parts }) => {
        this.health.forget(host);
        for (const part of parts.toReversed()) {
          const kept = await PARTS[part].putBack(cluster, this.host(host));
          if (kept) this.kept.set(host, kept);
        }
      }),
    );
  }

  private async probe({ hosts, when }: StepOf<'probe'>): Promise<void> {
    try {
      await probeRouting(this.cluster, hosts);
    } catch (error) {
      const deaf =
        error instanceof FindingsError
          ? error.findings.find(({ code }) => code === 'wait-timed-out')?.hosts
          : undefined;
      if (!deaf || when === 'after') throw error;
      this.cluster.emit({
        type: 'warning',
        message: `New Services are not routed on ${listNames(deaf)}, as was so before this step.`,
      });
      this.view = {
        ...this.view,
        nodes: this.view.nodes.map((node) => (deaf.includes(node.name) ? { ...node, followsApi: false } : node)),
      };
    }
  }
}

function conditionOf(until: StepOf<'wait'>['until'], away: readonly NodeView[]): string {
  if (until === 'api') return 'an API server to answer';
  if (until === 'settled') return `${listNames(namesOf(away))} to settle`;
  const starting = away.flatMap((node) => node.changed.filter((part) => node.problems[part] !== undefined));
  const labels = [...new Set(starting)].map((part) => PARTS[part].label);
  return `${labels.length > 0 ? `${listNames(labels)} on ` : ''}${listNames(namesOf(away))} to serve`;
}
