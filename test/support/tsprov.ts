import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Finding } from '../../src/core/findings.js';
import { packageFile } from '../../src/core/package-files.js';

export interface Options {
  readonly env?: NodeJS.ProcessEnv;
  readonly cwd?: string;
  /** Another build's command line. */
  readonly program?: string;
}

/** Starts the built command line, for tests that signal it or watch its output as it comes. */
export function startTsprov(args: readonly string[], { env, cwd, program = packageFile('dist/cli.js') }: Options = {}) {
  const child = spawn(process.execPath, [program, ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const finished = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
    ([stdout, stderr, [exitCode]]) => ({ stdout, stderr, exitCode: exitCode as number | null }),
  );
  const logs = process.env.TSPROV_TEST_LOGS;
  if (logs)
    void finished.then(({ stdout, stderr }) =>
      appendFileSync(join(logs, 'tsprov.log'), `$ tsprov ${args.join(' ')}\n${stderr}${stdout}\n`),
    );
  /** Resolves once a line of progress matches; rejects if the run ends first. */
  const printed = (pattern: RegExp) =>
    new Promise<void>((resolve, reject) => {
      for (const stream of [child.stdout, child.stderr])
        stream.on('data', (chunk) => pattern.test(String(chunk)) && resolve());
      void finished.then(({ stdout, stderr }) =>
        reject(new Error(`${pattern} was never printed:\n${stdout}${stderr}`)),
      );
    });
  return { child, finished, printed };
}

export const tsprov = (args: readonly string[], options?: Options) => startTsprov(args, options).finished;

export interface JsonOutcome {
  readonly ok: boolean;
  readonly findings: Finding[];
  readonly changed: number;
  /** The progress lines, for an assertion's message. */
  readonly progress: string;
  readonly [field: string]: unknown;
}

/** Which versions have ended depends on the day, so those warnings stand apart from the findings that tests compare. */
export function withoutEnded<T extends { findings: readonly Finding[] }>(outcome: T) {
  const isEnded = ({ code }: Finding) => code === 'version-ended';
  const { findings } = outcome;
  return { ...outcome, findings: findings.filter((found) => !isEnded(found)), ended: findings.filter(isEnded) };
}

/** Runs a cluster command with `--json`, and checks that its exit code agrees with `ok`. */
export async function tsprovJson(args: readonly string[], options?: Options): Promise<JsonOutcome> {
  const { stdout, stderr, exitCode } = await tsprov([...args, '--json'], options);
  assert.ok(stdout.startsWith('{'), `no JSON came:\n${stdout}${stderr}`);
  const outcome = JSON.parse(stdout);
  assert.equal(exitCode === 0, outcome.ok, `exit code ${exitCode}:\n${stdout}`);
  return { ...withoutEnded(outcome), progress: stderr };
}

export async function mustSucceed(args: readonly string[], options?: Options): Promise<JsonOutcome> {
  const outcome = await tsprovJson(args, options);
  assert.ok(outcome.ok, `${outcome.progress}\n${JSON.stringify(outcome.findings, null, 2)}`);
  return outcome;
}

/** Each error as `code host,host`, sorted: who is blamed for what. */
export function blamed({ findings }: { findings: readonly Finding[] }): string[] {
  const errors = findings.filter(({ severity }) => severity === 'error');
  return errors.map(({ code, hosts }) => `${code} ${hosts.join()}`.trim()).sort();
}
