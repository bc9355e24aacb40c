// The loop: look, ask `next`, and take that one step. Nothing else restarts or drains a node.
import type { Code } from '../../core/codes/index.js';
import { FindingsError } from '../../core/errors.js';
import { sentenceOf } from '../hosts/change.js';
import { hostNamed, type WritableCluster, type WritableHost } from '../hosts/cluster.js';
import { allFinished, Pending, waitFor } from '../hosts/wait.js';
import { listNames, namesOf } from '../spec/spec.js';
import { describeStep } from './describe.js';
import type { HealthWatch } from './health.js';
import { next } from './next.js';
import { withEarlierFiles, type Observation } from './observe.js';
import { withOutcome } from './outcome.js';
import { keepFilesInUse, PARTS } from './parts.js';
import { requireLeave } from './pauses.js';
import { afterStep } from './simulate.js';
import {
  failedChecks,
  lacking,
  type Goal,
  type NodeView,
  type RolloutStep,
  type RolloutView,
  type StepOf,
} from './view.js';
import { act } from './act.js';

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

export class Rollout {
  private view: RolloutView;
  private knowsNodes: boolean;
  private hasChanged = false;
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
    this.knowsNodes = this.view.hasApi || goal.mayDefer === true;
  }

  /** Tells whether it has changed anything: a problem that called for a step may have passed. */
  async run(): Promise<boolean> {
    try {
      await this.takeSteps();
    } catch (error) {
      if (this.cluster.signal.aborted || !(error instanceof FindingsError)) throw error;
      throw error.findings.every(({ code }) => OF_THE_CHANGE.includes(code)) ? await this.recover(error) : error;
    }
    await allFinished(
      this.view.nodes.map(({ name, changed }) => keepFilesInUse(this.cluster, this.host(name), changed)),
    );
    return this.hasChanged;
  }

  private host(name: string): WritableHost {
    return hostNamed(this.cluster, name);
  }

  private async takeSteps(): Promise<void> {
    // A wait looks at its own hosts alone, and a node is risked only on a look at them all.
    for (let isFresh = true; ;) {
      const step = next(this.goal, this.view);
      const isRisky = step.kind === 'restart' || step.kind === 'drain';
      if (step.kind === 'stop' || (step.kind === 'done' && (this.knowsNodes || !this.view.hasApi))) return;
      // The API was away at first, so a cordon or a missing Node has not shown yet.
      if (step.kind === 'done') await this.lookAtAll(false);
      else if (isRisky && !isFresh) await this.lookAtAll(true);
      else await (step.kind === 'wait' ? this.wait(step) : this.take(step));
      isFresh = isRisky && !isFresh;
    }
  }

  private async lookAtAll(inFull: boolean): Promise<void> {
    this.view = await this.health.look(this.cluster, this.view, this.view.nodes, () => inFull);
    this.knowsNodes ||= this.view.hasApi;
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
    await requireLeave(cluster, step, sentences);
    // Noted first: a step that fails may have been taken in part.
    this.view = afterStep(goal, before, step);
    if ('targets' in step) for (const { host } of step.targets) this.health.forget(host);
    const { deaf = [], kept = [] } = await act({ cluster, goal, view: before, works: this.observation.works }, step);
    const nodes = this.view.nodes.map((node) => (deaf.includes(node.name) ? { ...node, followsApi: false } : node));
    this.view = { ...this.view, nodes };
    for (const [host, sentence] of kept) this.kept.set(host, sentence);
    for (const sentence of sentences) cluster.emit({ type: 'changed', message: sentenceOf(sentence) });
    this.hasChanged ||= sentences.length > 0;
  }
}

function conditionOf(until: StepOf<'wait'>['until'], away: readonly NodeView[]): string {
  if (until === 'api') return 'an API server to answer';
  if (until === 'settled') return `${listNames(namesOf(away))} to settle`;
  const starting = away.flatMap((node) => node.changed.filter((part) => node.problems[part] !== undefined));
  const labels = [...new Set(starting)].map((part) => PARTS[part].label);
  return `${labels.length > 0 ? `${listNames(labels)} on ` : ''}${listNames(namesOf(away))} to serve`;
}
