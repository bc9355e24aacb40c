// Runs a selection of the test suites, and ends with the line `N passed, N failed`.
import type { SpawnOptions } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { closeSync, existsSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connectEngine } from '../src/lab/engine.js';
import { removeAbandonedLabs } from '../src/lab/containers/removal.js';
import { interruptedExitCode, interruption, runAttached } from './child.js';
import { laneOf, runInLanes, shardOf, type Lane } from './test-lanes.js';
import { TestRecord, type Counts } from './test-record.js';
import { isMainJob, selections, selectTests, type Selection } from './test-selection.js';

const signal = interruption();

interface Suite {
  readonly files: readonly string[];
  /** Without one, no other suite runs beside it. */
  readonly lane?: Lane;
}

/** The longest lane goes first. Where Linux shares the processors out by session, `nice` counts only within one. */
const YIELDING = ['nice', '-n', '5', 'sh', '-c', '{ echo 5 > /proc/self/autogroup; } 2>/dev/null; exec "$@"', 'sh'];

const NOTHING: Counts = { passes: 0, failures: 0, pending: 0 };

/** In a lane the output is held back and returned, so that it can be shown in one piece. */
async function runMocha({ files, lane }: Suite): Promise<{ counts: Counts; output: string }> {
  const dir = mkdtempSync(join(tmpdir(), 'tsprov-counts-'));
  const [countsFile, logFile] = [join(dir, 'counts.json'), join(dir, 'output')];
  const reporter = ['--reporter', 'scripts/counting-reporter.cjs', '--reporter-option', `counts=${countsFile}`];
  const mocha = [process.execPath, 'node_modules/mocha/bin/mocha.js', '--exit', '--forbid-only', ...reporter];
  const log = openSync(logFile, 'a');
  const options: SpawnOptions = lane
    ? { detached: lane !== 'kubernetes', stdio: ['ignore', log, log], env: { ...process.env, TSPROV_TEST_LANE: lane } }
    : {};
  const exitCode = await runAttached(
    [...(lane && lane !== 'kubernetes' ? YIELDING : []), ...mocha, ...files],
    signal,
    options,
  );
  closeSync(log);
  const counts: Counts = existsSync(countsFile) ? JSON.parse(readFileSync(countsFile, 'utf8')) : NOTHING;
  const output = readFileSync(logFile, 'utf8');
  rmSync(dir, { recursive: true });
  // A suite that does not load, or whose process dies, is a failure although no test reported one.
  return { counts: exitCode === 0 ? counts : { ...counts, failures: Math.max(counts.failures, 1) }, output };
}

/** Spares the labs of the other lanes, whose processes live. One that cannot be removed counts as a failure. */
async function sweepLabs(): Promise<Counts> {
  try {
    // Without an engine there is nothing to remove.
    await connectEngine().then(removeAbandonedLabs, () => undefined);
    return NOTHING;
  } catch (error) {
    console.error(`A lab was left behind: ${(error as Error).message}`);
    return { ...NOTHING, failures: 1 };
  }
}

function refuse(problem: string): never {
  console.error(problem);
  process.exit(2);
}

const laneFor = (files: readonly string[]): Lane => laneOf(files, (file) => readFileSync(file, 'utf8'));

function chooseSuites(selection: Selection): string[][] {
  const seed = process.env.TSPROV_TEST_SEED || String(randomInt(1_000_000));
  const size = process.env.TSPROV_TEST_SAMPLE || '2';
  if (!selections.includes(selection)) refuse(`Name one of these selections: ${selections.join(', ')}.`);
  if (!/^\d+$/.test(size)) refuse(`TSPROV_TEST_SAMPLE is '${size}'. Set it to a number of suites.`);
  const names = readdirSync('test', { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => name.endsWith('.test.ts')).map((name) => `test/${name}`);
  const startsNodes = (file: string): boolean => laneFor([file]) === 'kubernetes';
  const suites = selectTests(files.sort(), selection, { seed, size: Number(size), startsNodes });
  if (selection !== 'default') return suites;
  if (!files.some(isMainJob)) refuse('The main job has no test in test/integration/.');
  console.log(`Lab suites (repeat this choice with TSPROV_TEST_SEED=${seed}):\n  ${suites.slice(1).join('\n  ')}`);
  return suites;
}

function chooseShard(suites: readonly Suite[]): Suite[] {
  const shard = process.env.TSPROV_TEST_SHARD || '1/1';
  const [, number = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(shard)?.map(Number) ?? [];
  if (number < 1 || number > count) refuse(`TSPROV_TEST_SHARD is '${shard}'. Write 2/4 for the second of four parts.`);
  return shardOf(suites, number, count);
}

function timeSince(start: number): string {
  const seconds = Math.round((performance.now() - start) / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

const nameOf = ({ files }: Suite): string => (files.length > 1 ? 'the unit tests' : files[0]!);

async function runSuite(suite: Suite, record: TestRecord | undefined): Promise<Counts[]> {
  if (signal.aborted) return [];
  const earlier = record?.passed(suite.files);
  if (earlier) {
    console.log(`Passed earlier on this source: ${nameOf(suite)}`);
    return [earlier];
  }
  console.log(`Started ${nameOf(suite)}${suite.lane ? ` in the ${suite.lane} lane` : ''}`);
  const start = performance.now();
  const { counts, output } = await runMocha(suite);
  if (!signal.aborted) record?.note(suite.files, counts);
  const verdict = signal.aborted ? 'Interrupted' : counts.failures > 0 ? 'Failed' : 'Passed';
  console.log(`${output}${verdict} after ${timeSince(start)}: ${nameOf(suite)}`);
  return [counts, await sweepLabs()];
}

const selection = process.argv[2] as Selection;
process.env.TSPROV_TEST_SELECTION = selection;
const hasLanes = selection === 'default' || selection === 'all';
const suites = chooseShard(
  chooseSuites(selection).map((files): Suite => (hasLanes ? { files, lane: laneFor(files) } : { files })),
);
const resumes = selection !== 'default' && selection !== 'unit' && existsSync('.git');
const record = resumes ? new TestRecord('.', 'node_modules/.cache/tsprov-passed') : undefined;
const outcomes = await runInLanes(suites, (suite) => runSuite(suite, record));

// A suite that failed may have ended long before the last one.
const failed = suites.filter((_, index) => outcomes[index]!.some(({ failures }) => failures > 0));
if (failed.length > 0 && !signal.aborted) console.log(`Failures in:\n  ${failed.map(nameOf).join('\n  ')}`);
console.log(`The run took ${timeSince(0)}.`);
const total = (name: keyof Counts): number => outcomes.flat().reduce((sum, counts) => sum + counts[name], 0);
if (total('pending') > 0) console.log(`${total('pending')} skipped`);
console.log(`${total('passes')} passed, ${total('failures')} failed`);
const hasFailed = total('failures') > 0 || total('passes') === 0;
process.exitCode = signal.aborted ? interruptedExitCode : Number(hasFailed);
