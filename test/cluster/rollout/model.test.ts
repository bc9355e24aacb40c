import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { PartName } from '../../../src/cluster/components/part.js';
import { describeStep } from '../../../src/cluster/rollout/describe.js';
import { next } from '../../../src/cluster/rollout/next.js';
import { afterStep, foreseeSteps, leavesUpgrade } from '../../../src/cluster/rollout/simulate.js';
import type { Check, Goal, RolloutStep, RolloutView } from '../../../src/cluster/rollout/view.js';
import { GOAL, node, partsOf, viewOf } from './views.js';

/** With `silent`, the program runs and the node does not report. */
type Files = { readonly id: number; readonly fault?: 'crash' | 'silent' | undefined };

interface Program {
  disk: Files;
  running: Files | undefined;
  earlier?: Files;
  upAt: number;
  /** It served until it was restarted with these files. */
  wasRisked?: boolean;
}

interface Machine {
  readonly name: string;
  readonly programs: Map<PartName, Program>;
  version: number;
  marked: PartName[];
  excused: readonly Check[];
  isCordoned: boolean;
  deafUntil: number;
  /** It is out by a step of the rollout until then. */
  outUntil: number;
}

const TICKS = { start: 3, deaf: 12, hiccup: 4, lasting: 8, limit: 40 };
const BY_ROLE: readonly PartName[] = ['containerd', 'kubelet'];

class Killed extends Error {}
class Failed extends Error {}

/** Nodes as Kubernetes' documentation describes them, written apart from the code under test. */
class World {
  now = 100;
  version = 0;
  hiccupUntil = 0;
  readonly wanted = new Map<PartName, Files>();
  readonly machines: Machine[];
  private lastId = 0;

  constructor(
    servers: number,
    workers: number,
    readonly batchSize: number,
  ) {
    const names = [
      ...Array.from({ length: servers }, (_, n) => `c${n}`),
      ...Array.from({ length: workers }, (_, n) => `w${n}`),
    ];
    const first = { id: 0 };
    this.machines = names.map((name) => ({
      name,
      programs: new Map(partsOf(name).map((part) => [part, { disk: first, running: first, upAt: 0 }])),
      ...{ version: 0, marked: [], excused: [], isCordoned: false, deafUntil: 0, outUntil: 0 },
    }));
    for (const part of GOAL.parts) this.wanted.set(part, first);
  }

  change(part: PartName, fault?: Files['fault']) {
    this.wanted.set(part, { id: ++this.lastId, fault });
  }

  machine = (name: string) => this.machines.find((each) => each.name === name)!;
  serves = ({ running, upAt }: Program) => running !== undefined && running.fault !== 'crash' && this.now >= upAt;

  get hasApi() {
    const servers = this.machines.flatMap(({ programs }) => programs.get('control-plane') ?? []);
    return this.now >= this.hiccupUntil && servers.some(this.serves);
  }

  problemsOf({ programs }: Machine) {
    const problems: Partial<Record<Check, string>> = {};
    for (const [part, program] of programs) {
      const needsApi = part === 'api-proxy' ? !this.hasApi : part === 'control-plane' && this.now < this.hiccupUntil;
      if (!this.serves(program) || needsApi) problems[part] = 'no';
    }
    const isSilent = [...programs.values()].some((program) => !this.serves(program) || program.running!.fault);
    if (this.hasApi && isSilent) problems.lease = 'no';
    return problems;
  }

  start(machine: Machine, part: PartName, isRisked: boolean) {
    const program = machine.programs.get(part)!;
    Object.assign(program, { running: program.disk, upAt: this.now + TICKS.start, wasRisked: isRisked });
    if (isRisked) machine.outUntil = program.upAt;
    const cutsWatch = !BY_ROLE.includes(part) || machine.isCordoned;
    if (cutsWatch) machine.deafUntil = this.now + TICKS.deaf;
  }

  assertSafe() {
    const broken = this.machines.filter(({ programs }) =>
      [...programs.values()].some(({ running, wasRisked }) => running?.fault && wasRisked),
    );
    assert.ok(broken.length <= 1, `${broken.map(({ name }) => name).join()} have all been broken`);
    const out = this.machines.filter(
      (machine) => machine.isCordoned || this.now < machine.outUntil || broken.includes(machine),
    );
    const restarting = out.filter((machine) => this.now < machine.outUntil || broken.includes(machine));
    assert.ok(restarting.length <= this.batchSize, `${restarting.map(({ name }) => name).join()} are out`);
    assert.ok(out.filter(({ isCordoned }) => isCordoned).length <= this.batchSize, 'too many are cordoned');
    assert.ok(
      restarting.length <= 1 || restarting.every(({ name }) => name.startsWith('w')),
      'a control-plane host is not out alone',
    );
  }
}

/** One `apply`, which is killed before its so-manieth write. */
class Run {
  readonly taken: string[] = [];
  planned: string[] = [];
  private view!: RolloutView;
  private goal!: Goal;
  private readonly troubledSince = new Map<string, number>();

  constructor(
    private readonly world: World,
    private writesLeft: number,
    private looksToHiccup: number,
  ) {}

  apply(): 'done' | 'failed' | 'killed' {
    const { world } = this;
    try {
      for (const machine of world.machines) {
        for (const part of BY_ROLE) {
          this.keep(machine, part);
          this.write(() => (machine.programs.get(part)!.disk = world.wanted.get(part)!));
        }
      }
      const batchSizes = [world.batchSize];
      this.roll({ parts: ['containerd'], batchSizes, mayDefer: true });
      this.roll({ ...GOAL, batchSizes });
      return 'done';
    } catch (error) {
      if (error instanceof Killed) return 'killed';
      if (error instanceof Failed) return 'failed';
      throw error;
    }
  }

  private keep(machine: Machine, part: PartName) {
    const program = machine.programs.get(part)!;
    if (program.running === program.disk && program.disk.fault !== 'crash' && !machine.marked.includes(part))
      program.earlier = program.disk;
  }

  private write(effect: () => unknown) {
    if (this.writesLeft-- === 0) throw new Killed();
    effect();
    this.world.assertSafe();
  }

  private roll(goal: Goal) {
    const { world } = this;
    const nodes = world.machines.map(({ name, programs, version, marked, excused }) => {
      const parts = [...programs]
        .filter(([part]) => goal.parts.includes(part))
        .map(([part, { running }]) => {
          const isUpgrade = part === 'kubelet' && version !== world.version;
          const isDown = BY_ROLE.includes(part) && (!running || running.fault === 'crash');
          const restarts =
            isUpgrade || (!isDown && running !== world.wanted.get(part)) ? [{ what: part, reason: 'it changed' }] : [];
          return [part, { phase: isDown ? 'down' : 'running', restarts, isUpgrade }];
        });
      return { ...node(name, { marked: [...marked], excused }), parts: Object.fromEntries(parts) };
    });
    [this.goal, this.view] = [goal, viewOf(nodes)];
    this.troubledSince.clear();
    this.look();
    this.planned.push(
      ...foreseeSteps(goal, this.view).flatMap(({ step, view }) =>
        describeStep(goal, view, step).map((each) => JSON.stringify(each)),
      ),
    );
    try {
      this.takeSteps();
    } catch (error) {
      if (!(error instanceof Failed)) throw error;
      const withCopies = this.view.nodes.map((each) => {
        const parts = Object.entries(each.parts).map(([part, state]) => {
          const { earlier, disk } = world.machine(each.name).programs.get(part as PartName)!;
          const isKnown = BY_ROLE.includes(part as PartName) || each.marked.includes(part as PartName);
          return [part, { ...state, hasEarlierFiles: isKnown && earlier !== undefined && earlier !== disk }];
        });
        return { ...each, parts: Object.fromEntries(parts) };
      });
      this.view = { ...this.view, nodes: withCopies, hasFailed: true };
      this.takeSteps();
      throw error;
    }
    for (const { name, changed } of this.view.nodes)
      for (const part of changed) if (BY_ROLE.includes(part)) this.keep(world.machine(name), part);
  }

  private look() {
    const { world } = this;
    world.now++;
    if (this.looksToHiccup-- === 0) world.hiccupUntil = world.now + TICKS.hiccup;
    const nodes = this.view.nodes.map((each) => {
      const machine = world.machine(each.name);
      const problems = world.problemsOf(machine);
      if (Object.keys(problems).length === 0) this.troubledSince.delete(each.name);
      else if (!this.troubledSince.has(each.name)) this.troubledSince.set(each.name, world.now);
      const isLasting = world.now - (this.troubledSince.get(each.name) ?? Infinity) >= TICKS.lasting;
      return { ...each, problems, isLasting, ...(world.hasApi && { isCordoned: machine.isCordoned }) };
    });
    this.view = { ...this.view, nodes, hasApi: world.hasApi };
  }

  private takeSteps() {
    for (let [waited, count] = [0, 0]; ; count++) {
      assert.ok(count < 5000, 'the rollout does not end');
      const step = next(this.goal, this.view);
      if (step.kind === 'done' || step.kind === 'stop') return;
      if (step.kind === 'wait') {
        this.look();
        const hasDied = (name: string) =>
          this.view.nodes
            .find((each) => each.name === name)!
            .changed.some((part) => this.world.machine(name).programs.get(part)!.running?.fault === 'crash');
        if (++waited > TICKS.limit || (step.until === 'back' && step.hosts.some(hasDied))) throw new Failed();
      } else {
        waited = 0;
        const before = this.view;
        this.view = afterStep(this.goal, before, step);
        this.act(step, before);
        this.taken.push(...describeStep(this.goal, before, step).map((each) => JSON.stringify(each)));
      }
    }
  }

  private act(step: RolloutStep, before: RolloutView) {
    const { world } = this;
    const machines = 'hosts' in step ? step.hosts.map(world.machine) : [];
    if (step.kind === 'start' || step.kind === 'restart') {
      for (const { host, parts } of step.targets) {
        const [machine, seen] = [world.machine(host), before.nodes.find(({ name }) => name === host)!];
        const served =
          world.now >= machine.outUntil &&
          [...machine.programs.values()].every(({ running }) => running && !running.fault);
        this.troubledSince.delete(host);
        if (step.kind === 'restart')
          this.write(() => {
            for (const part of parts)
              if (!BY_ROLE.includes(part) && !machine.marked.includes(part))
                machine.programs.get(part)!.earlier = machine.programs.get(part)!.disk;
            machine.marked = [...new Set([...machine.marked, ...parts])];
            machine.excused = this.view.nodes.find(({ name }) => name === host)!.excused;
          });
        for (const part of parts)
          this.write(() => {
            const program = machine.programs.get(part)!;
            program.disk = world.wanted.get(part)!;
            if (
              part === 'kubelet' &&
              !leavesUpgrade(this.goal, seen, step.part, part) &&
              machine.version !== world.version
            ) {
              assert.ok(machine.isCordoned, `${host} is upgraded with its pods`);
              machine.version = world.version;
            }
            world.start(machine, part, served || Boolean(program.running?.fault && program.wasRisked));
          });
      }
    }
    if (step.kind === 'put-back') {
      for (const target of [...step.idle, ...step.targets]) {
        for (const part of target.parts)
          this.write(() => {
            const machine = world.machine(target.host);
            const program = machine.programs.get(part)!;
            program.disk = program.earlier!;
            if (step.targets.includes(target)) world.start(machine, part, false);
          });
      }
    }
    if (step.kind === 'probe') world.now = Math.max(world.now, ...machines.map(({ deafUntil }) => deafUntil));
    if (step.kind === 'drain') {
      const deaf = world.machines.filter(
        (machine) => world.now < machine.deafUntil && !world.problemsOf(machine).lease,
      );
      assert.deepEqual(
        deaf.map(({ name }) => name),
        [],
        'pods are moved while a node that serves does not hear of it',
      );
    }
    for (const machine of machines) {
      if (step.kind === 'unmark') this.write(() => (machine.marked = []));
      if (step.kind === 'drain' || step.kind === 'uncordon')
        this.write(() => (machine.isCordoned = step.kind === 'drain'));
    }
  }
}

const part = fc.constantFrom<PartName>('containerd', 'control-plane', 'api-proxy', 'kubelet');
const sometimes = (most: number) => fc.oneof(fc.constant(-1), fc.nat(most));
const episode = fc.record({
  changes: fc.array(fc.tuple(part, fc.constantFrom<Files['fault']>(undefined, undefined, 'crash', 'silent')), {
    maxLength: 3,
  }),
  upgrades: fc.constantFrom(false, false, true),
  killAfter: sometimes(50),
  hiccupAfter: sometimes(40),
});
const history = fc.record({
  servers: fc.integer({ min: 1, max: 3 }),
  workers: fc.nat(5),
  batchSize: fc.integer({ min: 1, max: 3 }),
  episodes: fc.array(episode, { minLength: 1, maxLength: 6 }),
});

describe('the rollout, through histories of changes, faults and kills', function () {
  this.timeout(120_000);

  it('risks one node on a wrong change, keeps to its batches, and ends with every node as wanted', () => {
    const endings = { done: 0, failed: 0, killed: 0 };
    const property = fc.property(history, ({ servers, workers, batchSize, episodes }) => {
      const world = new World(servers, workers, batchSize);
      const allServe = () => world.machines.every((machine) => Object.keys(world.problemsOf(machine)).length === 0);
      for (const { changes, upgrades, killAfter, hiccupAfter } of episodes) {
        for (const [each, fault] of changes) world.change(each, fault);
        if (upgrades) world.version++;
        const wasCalm = allServe() && world.machines.every(({ marked }) => marked.length === 0);
        const run = new Run(world, killAfter, hiccupAfter);
        const ending = run.apply();
        endings[ending]++;
        if (ending === 'done' && wasCalm && hiccupAfter < 0) assert.deepEqual(run.taken, run.planned);
        world.now = Math.max(world.now, world.hiccupUntil);
        if (ending === 'failed' && wasCalm) assert.ok(allServe(), 'a wrong change has not been put back');
      }
      for (const each of GOAL.parts) if (world.wanted.get(each)!.fault) world.change(each);
      assert.equal(new Run(world, -1, -1).apply(), 'done');
      assert.ok(allServe());
      for (const { programs, marked, isCordoned, version } of world.machines) {
        assert.deepEqual([marked, isCordoned, version], [[], false, world.version]);
        for (const [each, { running }] of programs) assert.equal(running, world.wanted.get(each));
      }
    });
    fc.assert(property, { seed: 20, numRuns: 3000 });
    for (const count of Object.values(endings)) assert.ok(count > 1000, JSON.stringify(endings));
  });
});
