// Runs a selection of the test suites, and ends with the line `N passed, N failed`.
import { randomInt } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connectEngine } from '../src/lab/engine.js';
import { removeAbandonedLabs } from '../src/lab/containers/removal.js';
import { interruptedExitCode, interruption, runAttached } from './child.js';
import { TestRecord, type Counts } from './test-record.js';
import { isMainJob, selections, selectTests, type Selection } from './test-selection.js';

const signal = interruption();

async function runMocha(files: readonly string[]): Promise<Counts> {
  const dir = mkdtempSync(join(tmpdir(), 'tsprov-counts-'));
  const file = join(dir, 'counts.json');
  const reporter = ['--reporter', 'scripts/counting-reporter.cjs', '--reporter-option', `counts=${file}`];
  const mocha = [process.execPath, 'node_modules/mocha/bin/mocha.js', '--exit', '--forbid-only', ...reporter];
  const exitCode = await runAttached([...mocha, ...files], signal);
  const counts: Counts = existsSync(file)
    ? JSON.parse(readFileSync(file, 'utf8'))
    : { passes: 0, failures: 0, pending: 0 };
  rmSync(dir, { recursive: true });
  // A suite that does not load, or whose process dies, is a failure although no test reported one.
  return exitCode === 0 ? counts : { ...counts, failures: Math.max(counts.failures, 1) };
}

/** A lab that cannot be removed counts as a failure, and the run goes on to its last line. */
async function sweepLabs(): Promise<Counts> {
  try {
    // Without an engine there is nothing to remove.
    await connectEngine().then(removeAbandonedLabs, () => undefined);
    return { passes: 0, failures: 0, pending: 0 };
  } catch (error) {
    console.error(`A lab was left behind: ${(error as Error).message}`);
    return { passes: 0, failures: 1, pending: 0 };
  }
}

function refuse(problem: string): never {
  console.error(problem);
  process.exit(2);
}

function chooseSuites(selection: Selection): string[][] {
  const seed = process.env.TSPROV_TEST_SEED || String(randomInt(1_000_000));
  const size = process.env.TSPROV_TEST_SAMPLE || '2';
  if (!selections.includes(selection)) refuse(`Name one of these selections: ${selections.join(', ')}.`);
  if (!/^\d+$/.test(size)) refuse(`TSPROV_TEST_SAMPLE is '${size}'. Set it to a number of suites.`);
  const names = readdirSync('test', { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => name.endsWith('.test.ts')).map((name) => `test/${name}`);
  const suites = selectTests(files.sort(), selection, { seed, size: Number(size) });
  if (selection !== 'default') return suites;
  if (!files.some(isMainJob)) refuse('The main job has no test in test/integration/.');
  console.log(`Lab suites (repeat this choice with TSPROV_TEST_SEED=${seed}):\n  ${suites.slice(1).join('\n  ')}`);
  return suites;
}

const selection = process.argv[2] as Selection;
const suites = chooseSuites(selection);
const resumes = selection !== 'default' && selection !== 'unit' && existsSync('.git');
const record = resumes ? new TestRecord('.', 'node_modules/.cache/tsprov-passed') : undefined;
const results: Counts[] = [];
for (const files of suites) {
  if (signal.aborted) break;
  const earlier = record?.passed(files);
  if (earlier) {
    console.log(`Passed earlier on this source: ${files.length > 1 ? 'the unit tests' : files[0]}`);
    results.push(earlier);
    continue;
  }
  const counts = await runMocha(files);
  if (!signal.aborted) record?.note(files, counts);
  results.push(counts, await sweepLabs());
}

const total = (name: keyof Counts): number => results.reduce((sum, counts) => sum + counts[name], 0);
if (total('pending') > 0) console.log(`${total('pending')} skipped`);
console.log(`${total('passes')} passed, ${total('failures')} failed`);
const hasFailed = total('failures') > 0 || total('passes') === 0;
process.exitCode = signal.aborted ? interruptedExitCode : Number(hasFailed);
