import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { packageFile } from '../../src/core/package-files.js';

export const CLI = packageFile('dist/cli.js');

export interface Timed {
  readonly seconds: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Usage extends Timed {
  /** Of the controller and the programs that it has started. */
  readonly cpuSeconds: number;
  readonly mebibytes: number;
}

interface Options {
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string;
  readonly cwd?: string;
  /** By default, 0. */
  readonly exitCode?: number;
}

/** From start to exit. A program that fails gives no figure. */
export async function timed(program: string, args: readonly string[], options: Options = {}): Promise<Timed> {
  const { env, input, cwd } = options;
  const began = performance.now();
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env } });
  child.stdin.end(input);
  const [stdout, stderr, [exitCode]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  const seconds = (performance.now() - began) / 1000;
  // The recap of many hosts fills the end of the output.
  const fatal = stdout.match(/^fatal: .*/gm)?.slice(0, 10) ?? [];
  const shown = [`${program} ${args.join(' ')}`, ...fatal, stdout.slice(-4000), stderr.slice(-4000)];
  assert.equal(exitCode, options.exitCode ?? 0, shown.join('\n'));
  return { seconds, stdout, stderr };
}

export const PRINT_PEAK = `data:text/javascript,process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))`;

/** Runs the built command line under a shell, whose `times` counts the children of tsprov too. */
export async function tsprovUsage(args: readonly string[], options?: Options): Promise<Usage> {
  const words = [process.execPath, '--import', PRINT_PEAK, CLI, ...args];
  const run = await timed('sh', ['-c', '"$@"; status=$?; times >&2; exit $status', 'sh', ...words], options);
  const [user, system] = [...run.stderr.matchAll(/(\d+)m([\d.]+)s/g)]
    .slice(-2)
    .map(([, minutes, seconds]) => 60 * Number(minutes) + Number(seconds));
  return { ...run, cpuSeconds: user! + system!, mebibytes: Number(/^peak (\d+)$/m.exec(run.stderr)![1]) / 1024 };
}

/** Each work's median run. The works take turns, so that a busy moment of the machine hits them alike. */
export async function medians<T extends { seconds: number }>(
  repeats: number,
  works: readonly (() => Promise<T>)[],
): Promise<T[]> {
  const runs = works.map((): T[] => []);
  for (let round = 0; round < repeats; round++) {
    for (const [index, work] of works.entries()) runs[index]!.push(await work());
  }
  return runs.map((each) => each.sort((one, other) => one.seconds - other.seconds)[repeats >> 1]!);
}

export function printRow(work: string, ...cells: string[]): void {
  console.log(`  ${work.padEnd(36)}${cells.map((cell) => cell.padStart(16)).join('')}`);
}

export function inSeconds(seconds: number): string {
  return `${seconds.toLocaleString('en', { minimumSignificantDigits: 3, maximumSignificantDigits: 3 })} s`;
}

export function ratio(one: number, other: number): string {
  return `${(one / other).toFixed(2)}x`;
}

export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'tsprov-bench-'));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true });
  }
}
