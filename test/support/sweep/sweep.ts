// Strikes a host at seeded steps of each command, on several labs side by side.
import assert from 'node:assert/strict';
import { createHash, randomUUID } from 'node:crypto';
import PQueue from 'p-queue';
import { messageOf } from '../../../src/core/errors.js';
import type { Finding } from '../../../src/core/findings.js';
import { etcdctl, eventually } from '../cluster.js';
import { Operator } from '../day-two.js';
import { firstBuildTimeoutMs, temporaryLab, type TestLabOptions } from '../lab.js';
import { mustSucceed, type JsonOutcome } from '../tsprov.js';
import { FAULTS, fitsStep, type FaultName } from './faults.js';
import { assertFairVerdict, outcomeOf, watchRun, type Step, type Strike, type WatchedRun } from './strike.js';

export interface Scenario {
  readonly name: string;
  /** Brings a whole cluster, or what this scenario has left of one, to where the command starts. Gives its arguments. */
  prepare(operator: Operator): Promise<string[]> | string[];
  /** Throws unless a run that says ok has done its job. `usual` is the outcome of an undisturbed one. */
  verify(operator: Operator, outcome: JsonOutcome, usual: JsonOutcome): Promise<void> | void;
  /** Makes the cluster whole for the next scenario. */
  finish?(operator: Operator): Promise<unknown>;
  /** What the command is meant to replace or to delete. */
  readonly replaces?: readonly ('data' | 'CA')[];
}

export interface Sweep {
  readonly lab: TestLabOptions;
  readonly labs: number;
  /** For each scenario. The faults take turns. */
  readonly strikes: number;
  readonly scenarios: readonly Scenario[];
}

export const seed = process.env.TSPROV_TEST_SEED || '1';
/** A wait asks the same again and again. */
const MOST_REPEATS = 3;
/** The lease of a run whose link was dropped lasts for two minutes. */
const RECOVERY_SECONDS = 150;
const PRINT_AUTHORITIES = 'cat /etc/ssl/etcd/ssl/ca.pem /etc/kubernetes/ssl/ca.crt 2>/dev/null; true';

export function shuffled<T>(items: readonly T[], nameOf: (item: T) => string): T[] {
  const rank = (item: T) =>
    createHash('sha256')
      .update(`${seed}\n${nameOf(item)}`)
      .digest('hex');
  return items.toSorted((one, other) => rank(one).localeCompare(rank(other)));
}

/** Each fault goes round the kinds of step, so that a command's few writes are not lost among its reads. */
function drawStrikes(scenario: string, steps: readonly Step[], count: number): Strike[] {
  const faults = shuffled(
    Object.keys(FAULTS).filter((name) => name.match(process.env.TSPROV_TEST_FAULTS ?? '')) as FaultName[],
    (fault) => scenario + fault,
  );
  const queues = faults.map((fault) => {
    const fit = steps.filter((step) => step.repeats <= MOST_REPEATS && fitsStep(fault, step));
    const drawn = shuffled(fit, ({ id }) => scenario + fault + id);
    const turn = (step: Step) => drawn.filter(({ kind }) => kind === step.kind).indexOf(step);
    return drawn.toSorted((one, other) => turn(one) - turn(other)).map((step) => ({ step, fault }));
  });
  return steps.flatMap((_, round) => queues.flatMap((queue) => queue[round] ?? [])).slice(0, count);
}

/** That is a true plan, although not the usual one. */
function waitsForFrozenMember({ changes }: JsonOutcome, { fault, step }: Strike): boolean {
  const steps = (changes as { steps: string[] }[] | undefined)?.flatMap((change) => change.steps);
  return fault === 'frozen etcd' && steps?.join() === `wait for etcd on ${step.host} to serve a quorum read`;
}

/** Runs the command under the fault, and again without if it gave up. Throws if the cluster has come to harm. */
async function strikeOnce(operator: Operator, scenario: Scenario, usual: JsonOutcome, strike: Strike) {
  const { lab } = operator;
  const { replaces = [] } = scenario;
  const args = await scenario.prepare(operator);
  const key = randomUUID();
  if (!replaces.includes('data')) await eventually(() => etcdctl(lab, 'node1', `put ${key} kept`), 30);
  let authorities = await lab.output('node1', PRINT_AUTHORITIES);

  const run = await watchRun(lab, args, strike);
  let isDone = false;
  let offence: string | undefined;
  try {
    const outcome = outcomeOf(run);
    assertFairVerdict(outcome, usual, strike, run.seconds ?? 0);
    isDone = outcome.ok && !waitsForFrozenMember(outcome, strike);
    if (isDone) await scenario.verify(operator, outcome, usual);
  } catch (error) {
    offence = messageOf(error);
  }
  report(scenario, strike, run, offence);

  // A first install keeps the CA that it has got as far as making.
  authorities ||= await lab.output('node1', PRINT_AUTHORITIES);
  if (!isDone) await scenario.verify(operator, await eventually(() => mustSucceed(args), RECOVERY_SECONDS), usual);
  if (!replaces.includes('data'))
    assert.equal(await eventually(() => etcdctl(lab, 'node1', `get --print-value-only ${key}`), 30), 'kept');
  if (!replaces.includes('CA')) assert.ok((await lab.output('node1', PRINT_AUTHORITIES)).includes(authorities));
  return { offence, isMet: run.seconds !== undefined };
}

const labelOf = ({ fault, step }: Strike) =>
  `${fault} at ${step.id} ${JSON.stringify(step.what.replace(/^\(?(export PATH|cat\(\)).*\n/gm, '').slice(0, 70))}`;

function report({ name }: Scenario, strike: Strike, run: WatchedRun, offence: string | undefined): void {
  const findings: Finding[] = run.stdout.startsWith('{') ? JSON.parse(run.stdout).findings : [];
  const codes = new Set(findings.filter(({ severity }) => severity === 'error').map(({ code }) => code));
  const end = run.seconds === undefined ? 'not met' : `${[...codes].join() || 'finished'} after ${run.seconds} s`;
  console.log(`      ${name}: ${labelOf(strike)}: ${end}`);
  if (!offence) return;
  console.log(`WRONG: ${offence}\n${run.stderr.split('\n').slice(-8).join('\n')}`);
  for (const { severity, code, hosts, causedBy, message, evidence } of findings)
    console.log(`> ${severity} ${code} [${hosts.join()}] <- ${causedBy}: ${[message, ...evidence].join(' | ')}`);
}

async function sweepScenario(operator: Operator, scenario: Scenario, strikes: number): Promise<void> {
  const undisturbed = await watchRun(operator.lab, await scenario.prepare(operator));
  const usual = outcomeOf(undisturbed);
  assert.ok(usual.ok, undisturbed.stdout);
  await scenario.verify(operator, usual, usual);
  const offences: string[] = [];
  let met = 0;
  for (const strike of drawStrikes(scenario.name, undisturbed.steps, strikes)) {
    const { offence, isMet } = await strikeOnce(operator, scenario, usual, strike);
    if (offence) offences.push(`${labelOf(strike)}: ${offence}`);
    met += Number(isMet);
  }
  await scenario.finish?.(operator);
  console.log(`      ${scenario.name}: ${met} faults in ${undisturbed.steps.length} steps`);
  assert.deepEqual(offences, []);
  assert.ok(met > 0, 'no step was met');
}

/** `TSPROV_TEST_COMMANDS` and `_FAULTS` are patterns that narrow it; `_STRIKES` and `_LABS` set those numbers. */
export function describeSweep(title: string, sweep: Sweep): void {
  const scenarios = sweep.scenarios.filter(({ name }) => name.match(process.env.TSPROV_TEST_COMMANDS ?? ''));
  const strikes = Number(process.env.TSPROV_TEST_STRIKES || sweep.strikes);

  describe(`${title} (TSPROV_TEST_SEED=${seed})`, function () {
    this.timeout(0);
    const labs: Awaited<ReturnType<typeof temporaryLab>>[] = [];
    const verdicts = new Map<Scenario, Promise<void>>();

    before('start the labs', async function () {
      this.timeout(firstBuildTimeoutMs);
      while (labs.length < Math.min(Number(process.env.TSPROV_TEST_LABS || sweep.labs), scenarios.length))
        labs.push(await temporaryLab(sweep.lab));
      const idle = labs.map(({ lab }) => new Operator(lab));
      for (const operator of idle) {
        operator.set('elections', { etcd_election_timeout: 1000, etcd_heartbeat_interval: 100 });
        await mustSucceed(operator.apply());
      }
      const queue = new PQueue({ concurrency: Math.max(1, idle.length) });
      for (const scenario of scenarios) {
        const verdict = queue.add(() => {
          const operator = idle.pop()!;
          return sweepScenario(operator, scenario, strikes).finally(() => idle.push(operator));
        });
        // Its test may not have begun yet.
        verdict.catch(() => {});
        verdicts.set(scenario, verdict);
      }
    });
    after('remove the labs', () => Promise.all(labs.map(({ remove }) => remove())));

    for (const scenario of scenarios) it(`${scenario.name} finishes or names the host`, () => verdicts.get(scenario));
  });
}
