import assert from 'node:assert/strict';
import fc from 'fast-check';
import type { InitialCluster } from '../../../src/cluster/components/etcd/environment.js';
import { nextStep, type Step } from '../../../src/cluster/components/etcd/next.js';
import { nextRemoval } from '../../../src/cluster/components/etcd/removal.js';
import type { EtcdView, Member } from '../../../src/cluster/components/etcd/view.js';
import { bare, healthy, peerUrl } from './views.js';

interface Machine {
  readonly n: number;
  url: string;
  runs: boolean;
  /** It has served since it started, so systemd calls it running. */
  wasReady: boolean;
  isStale: boolean;
  memberId?: string;
  initial?: InitialCluster;
}

/** etcd as its documentation describes it, written apart from the code under test. */
class World {
  machines: Machine[] = [];
  members: Member[] = [];
  private lastId = 0;
  private lastMachine = 0;

  constructor(
    size: number,
    readonly inPods = false,
  ) {
    while (this.machines.length < size) this.addMachine();
  }

  addMachine() {
    const n = ++this.lastMachine;
    this.machines.push({ n, url: peerUrl(n), runs: false, wasReady: false, isStale: true });
  }

  get voters() {
    return this.members.filter(({ isLearner }) => !isLearner);
  }

  get liveVoters() {
    return this.voters.filter(({ id }) => this.machines.some(({ runs, memberId }) => runs && memberId === id));
  }

  get hasQuorum() {
    return this.liveVoters.length > this.voters.length / 2;
  }

  observe(): EtcdView {
    const { hasQuorum } = this;
    const leaderId = hasQuorum ? this.liveVoters[0]!.id : undefined;
    if (hasQuorum)
      this.members = this.members.map((member) => ({
        ...member,
        name: member.name || this.machines.flatMap((m) => (m.runs && m.memberId === member.id ? `n${m.n}` : [])).join(),
        hasStarted: member.hasStarted || this.machines.some((m) => m.runs && m.memberId === member.id),
      }));
    const hosts = this.machines.map((machine) => {
      machine.wasReady = machine.runs && (machine.wasReady || hasQuorum);
      const data = machine.memberId === undefined ? undefined : { memberId: machine.memberId, clusterId: '77' };
      const isVoter = this.voters.some(({ id }) => id === machine.memberId);
      const phase = machine.wasReady ? 'running' : machine.runs ? 'starting' : 'stopped';
      return bare(machine.n, {
        peerUrl: machine.url,
        service: { ...healthy(1).service, phase, stale: machine.isStale },
        changedSettings: [],
        initial: machine.initial,
        keepsFirstSettings: this.inPods,
        data,
        answer: machine.wasReady
          ? { ...healthy(1).answer!, ...data, leaderId, hasQuorum: hasQuorum && isVoter }
          : undefined,
      });
    });
    return { hosts, members: hasQuorum ? this.members : undefined, isInUse: false };
  }

  take(step: Step) {
    const enrol = (url: string, isLearner: boolean) =>
      this.members.push({ id: String(++this.lastId), name: '', peerUrl: url, isLearner, hasStarted: false });
    const change = (id: string, fields: Partial<Member>) =>
      (this.members = this.members.map((member) => (member.id === id ? { ...member, ...fields } : member)));
    if (step.kind === 'bootstrap') {
      assert.ok(
        !this.members.some(({ hasStarted }) => hasStarted),
        'a cluster that had served was replaced by an empty one',
      );
      this.members = [];
      for (const { url } of this.machines) enrol(url, false);
    }
    if (step.kind === 'add-learner') enrol(step.peerUrl, true);
    if (step.kind === 'promote') change(step.memberId, { isLearner: false });
    if (step.kind === 'move') change(step.memberId, { peerUrl: step.peerUrl });
    if (step.kind === 'remove-lost') {
      assert.ok(!this.machines.some(({ memberId }) => memberId === step.memberId), 'a member with data was removed');
      this.members = this.members.filter(({ id }) => id !== step.memberId);
    }
    for (const { host, initial } of 'launches' in step ? step.launches : []) {
      const machine = this.machines.find(({ n }) => `n${n}` === host)!;
      machine.initial = initial;
      if (step.kind !== 'record') this.restart(machine);
    }
  }

  /** One step of `remove-node`, after which the run dies. A machine leaves the inventory with its member. */
  removeOneOf(leaving: readonly Machine[]) {
    const step = nextRemoval(this.observe(), ({ id }) => leaving.some(({ memberId }) => memberId === id));
    if (step.kind !== 'remove') return;
    this.members = this.members.filter(({ id }) => id !== step.member.id);
    this.machines = this.machines.filter(({ memberId }) => memberId !== step.member.id);
    assert.ok(this.hasQuorum, `removing ${step.member.name} cost the quorum`);
  }

  /** systemd and the kubelet both start it again as its file says. Alone, a `new` member needs nobody's consent. */
  loseSoleData() {
    const machine = this.machines[0]!;
    Object.assign(machine, { runs: false, wasReady: false, memberId: undefined });
    assert.notEqual(machine.initial?.state, 'new', 'it started an empty cluster');
  }

  private restart(machine: Machine) {
    const hadQuorum = this.hasQuorum;
    machine.runs = false;
    assert.ok(this.hasQuorum || !hadQuorum || this.voters.length < 3, `stopping n${machine.n} cost the quorum`);
    if (machine.memberId === undefined) {
      const seat = this.members.find((member) => member.peerUrl === machine.url);
      assert.ok(seat && !seat.hasStarted, `n${machine.n} was started without data under an ID that has voted`);
      machine.memberId = seat.id;
    }
    Object.assign(machine, { runs: true, wasReady: false, isStale: false });
  }
}

const FAULTS = {
  none() {},
  crash: (_: World, machine: Machine) => (machine.runs = false),
  'new setting': (world: World) => world.machines.forEach((machine) => (machine.isStale = true)),
  'new host': (world: World) => world.machines.length < 7 && world.addMachine(),
  removal: (world: World, machine: Machine) => world.removeOneOf([machine]),
  'removal of two': (world: World, machine: Machine) => world.removeOneOf([machine, world.machines[0]!]),
  'new address': (world: World, machine: Machine) =>
    machine.memberId && Object.assign(machine, { url: `${machine.url}0`, runs: false, isStale: true }),
  // Only while the others could form a quorum and have been told that the cluster exists: past that, nothing helps.
  rebuild(world: World, machine: Machine) {
    const keepers = world.machines.filter(
      (other) => other !== machine && world.voters.some(({ id }) => id === other.memberId),
    );
    if (keepers.length <= world.voters.length / 2 || keepers.some(({ initial }) => initial?.state !== 'existing'))
      return;
    world.observe();
    // Without its data, a host is tied to its member by its address or its name.
    if (!world.members.some(({ peerUrl: url, name }) => url === machine.url || name === `n${machine.n}`)) return;
    Object.assign(machine, { runs: false, isStale: true, memberId: undefined, initial: undefined });
  },
};

const event = fc.record({
  fault: fc.oneof({ arbitrary: fc.constant('none'), weight: 2 }, fc.constantFrom(...Object.keys(FAULTS))),
  victim: fc.nat(6),
  stepIsLost: fc.nat(4).map((draw) => draw === 0),
});

describe("etcd's steps through random histories", () => {
  it('never give up a quorum or a member with data, and end in health once the faults stop', () => {
    const property = fc.property(
      fc.constantFrom(1, 2, 3, 5),
      fc.array(event, { maxLength: 40, size: 'max' }),
      (size, events) => {
        const world = new World(size);
        const advance = (isLost: boolean) => {
          const view = world.observe();
          const step = nextStep(view);
          if (!isLost) world.take(step);
          assert.ok(world.hasQuorum || !view.members, `${step.kind} cost the quorum`);
          assert.ok(world.members.length - world.voters.length <= 1, 'two learners at once');
          return step;
        };
        for (const { fault, victim, stepIsLost } of events) {
          FAULTS[fault](world, world.machines[victim % world.machines.length]!);
          advance(stepIsLost);
        }
        let step = advance(false);
        for (let left = 80; left > 0 && step.kind !== 'done'; left--) step = advance(false);
        assert.equal(step.kind, 'done', JSON.stringify(step));
        assert.deepEqual(
          world.liveVoters.map((member) => member.peerUrl).sort(),
          world.machines.map(({ url }) => url).sort(),
        );
      },
    );
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});

describe('a sole member that loses its data', () => {
  it('is refused, as a unit or as a pod, however its first start went', () => {
    const mishaps = fc.array(fc.constantFrom('none', 'crash', 'lost step'), { maxLength: 8 });
    const property = fc.property(fc.boolean(), mishaps, (inPods, history) => {
      const world = new World(1, inPods);
      for (const mishap of [...history, 'none', 'none', 'none']) {
        const step = nextStep(world.observe());
        if (mishap !== 'lost step') world.take(step);
        if (mishap === 'crash') world.machines[0]!.runs = false;
      }
      assert.equal(nextStep(world.observe()).kind, 'done');
      world.loseSoleData();
      const step = nextStep(world.observe());
      assert.equal(step.kind === 'refuse' && step.finding.code, 'etcd-data-missing');
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
