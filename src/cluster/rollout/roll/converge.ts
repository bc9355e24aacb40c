// The loop of a roll: look, ask `nextInRoll`, and take that one step.
import { FindingsError } from '../../../core/errors.js';
import { finding, type Finding } from '../../../core/findings.js';
import { handOver } from '../../components/etcd/maintenance.js';
import { hostView, memberOf } from '../../components/etcd/view.js';
import { hostNamed, type WritableCluster, type WritableHost } from '../../hosts/cluster.js';
import { reboot } from '../../hosts/reboot.js';
import { watchUnit } from '../../hosts/units.js';
import { allFinished, Pending, waitFor } from '../../hosts/wait.js';
import { drainForUpgrade, uncordon } from '../../kube-api/drain.js';
import { CONTAINERD_UNIT, ETCD_UNIT, KUBELET_UNIT } from '../../spec/layout.js';
import { listNames, namesOf } from '../../spec/spec.js';
import { onceApiAnswers, probe } from '../act.js';
import { nextInRoll } from './next.js';
import type { RollWatch } from './observe.js';
import { writeRecord, type RollRecord } from './record.js';
import { afterStep, failedChecks, isBegun, lacking } from './view.js';
import type { HostCheck, RollGoal, RollHost, RollStep, RollView } from './view.js';

/** After a boot, a control plane has to elect its leaders again. */
const LIMIT_SECONDS = 300;

type StepOf<Kind> = RollStep & { readonly kind: Kind };

export interface RollJob extends RollGoal, Pick<RollRecord, 'job' | 'since'> {
  /** Runs the playbook and updates the packages. */
  work(hosts: readonly string[]): Promise<void>;
}

/** Each throws once its unit is dead, which ends a wait that could only run out. */
function unitWatches(host: WritableHost): (readonly [HostCheck, () => Promise<unknown>])[] {
  const units = [
    ['containerd', CONTAINERD_UNIT],
    ['kubelet', KUBELET_UNIT],
    ['etcd', ETCD_UNIT],
  ] as const;
  return units
    .filter(([check]) => check !== 'etcd' || host.survey.installed.etcd)
    .map(([check, unit]) => [check, watchUnit(host, unit)]);
}

export class Roll {
  constructor(
    private readonly cluster: WritableCluster,
    private readonly job: RollJob,
    private readonly watch: RollWatch,
    private view: RollView,
    /** Told of each host that is back. */
    private readonly onDone: (host: string) => void,
  ) {}

  async run(): Promise<void> {
    for (;;) {
      const step = nextInRoll(this.job, this.view);
      if (step.kind === 'done') return;
      if (step.kind === 'refuse') throw new FindingsError([this.refusal(step)]);
      await (step.kind === 'wait' ? this.wait(step) : this.take(step));
      if (step.kind === 'work' || step.kind === 'reboot') for (const name of step.hosts) this.watch.forget(name);
      if (step.kind !== 'take-out') this.view = await this.watch.look(this.view, this.view.hosts);
    }
  }

  /** Those that are out of service. */
  get begun(): string[] {
    return namesOf(this.view.hosts.filter((host) => isBegun(host) && host.stage !== 'out'));
  }

  private named(names: readonly string[]): RollHost[] {
    return this.view.hosts.filter(({ name }) => names.includes(name));
  }

  private note({ name, stage, excused }: RollHost, boot?: string): Promise<void> {
    const { job, since } = this.job;
    return writeRecord(hostNamed(this.cluster, name), { job, since, stage, excused, boot });
  }

  private async take(step: RollStep): Promise<void> {
    const deaf = await this.act(step);
    const before = this.view;
    const after = afterStep(before, step);
    this.view = {
      ...after,
      hosts: after.hosts.map((host) => (deaf?.includes(host.name) ? { ...host, followsApi: false } : host)),
    };
    const moved = this.view.hosts.filter(({ stage }, index) => stage !== before.hosts[index]!.stage);
    await allFinished(moved.map((host) => this.note(host)));
    if (step.kind === 'release') step.hosts.forEach(this.onDone);
  }

  /** Gives the nodes that have failed a probe ahead of their turn. */
  private async act(step: RollStep): Promise<readonly string[] | void> {
    const { cluster } = this;
    const changed = (message: string): void => cluster.emit({ type: 'changed', message });
    const onEach = async (work: (host: WritableHost, view: RollHost) => Promise<void>): Promise<void> => {
await allFinished(this.named(step.hosts).map((host) => work(hostNamed(cluster, host.name), host)));};
    switch (step.kind) {
      case 'probe':
        return (await probe(cluster, step)).deaf;
      case 'drain':
        return onEach(async (host) => {
          await onceApiAnswers(cluster, (api) => drainForUpgrade(cluster, api, host));
          changed(`drain ${host.name}`);
        });
      case 'hand-over': {
        const etcd = this.watch.etcd!;
        const leader = memberOf(hostView(etcd, step.hosts[0]!), etcd.members ?? []);
        return leader && handOver(cluster, leader, hostView(etcd, step.successor));
      }
      case 'work':
        return this.job.work(step.hosts);
      case 'reboot':
        return onEach(async (host, view) => {
          const { boot, rebootReason } = this.watch.boots.get(host.name)!;
          await this.note({ ...view, stage: 'rebooting' }, boot);
          await reboot(cluster, host, boot);
          changed(`reboot ${host.name}${rebootReason ? `: ${rebootReason}` : ''}`);
        });
      case 'release':
        return onEach(async ({ name, nodeName }, { isNode }) => {
          if (!isNode) return;
          await onceApiAnswers(cluster, async (api) => {
            if (await uncordon(api, nodeName)) changed(`uncordon ${name}`);
          });
        });
      case 'take-out':
      case 'wait':
      case 'refuse':
      case 'done':
        return;
    }
  }

  private async wait(step: StepOf<'wait'>): Promise<void> {
    const { cluster } = this;
    const watches = new Map(step.hosts.map((name) => [name, unitWatches(hostNamed(cluster, name))]));
    await waitFor(cluster, LIMIT_SECONDS, async () => {
      this.view = await this.watch.look(this.view, this.named(step.hosts));
      const now = nextInRoll(this.job, this.view);
      if (now.kind !== 'wait' || now.until !== step.until || now.hosts.some((name) => !step.hosts.includes(name)))
        return undefined;
      const away = this.named(now.hosts);
      const troubles = (host: RollHost): ReturnType<typeof lacking> =>
        step.until === 'back' ? lacking(this.view, host) : failedChecks(host);
      // During a boot, a unit may wait for another, or fail once.
      const settled = away.filter(({ name, isLasting }) => isLasting && !this.watch.boots.get(name)!.isBooting);
      for (const host of step.until === 'back' ? settled : [])
        for (const [unit, check] of watches.get(host.name)!) if (troubles(host).includes(unit)) await check();
      const evidence = away.flatMap((host) =>
        troubles(host).map((check) => `${host.name}: ${host.problems[check] ?? 'no API server answers'}`),
      );
      const names = listNames(now.hosts);
      const condition = { api: 'an API server to answer', settled: `${names} to settle`, back: `${names} to serve` };
      return new Pending(condition[step.until], now.hosts, [...new Set(evidence)]);
    });
  }

  private refusal({ hosts, service, down }: StepOf<'refuse'>): Finding {
    const loss = service === 'etcd' ? 'etcd would lose its quorum' : 'no API server would serve';
    const cause = down.length > 0 ? `it is down on ${listNames(down)}` : 'it has members that the inventory lacks';
    return finding({
      code: service === 'etcd' ? 'unsafe-member-change' : 'apiserver-down',
      hosts: down.length > 0 ? down : hosts,
      message: `without ${listNames(hosts)} ${loss}, as ${cause}`,
      evidence: this.named(down).map(({ name, problems }) => `${name}: ${problems[service]}`),
      fix: 'Run doctor, and mend that first.',
    });
  }
}
