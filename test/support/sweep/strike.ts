// One run of a command under a fault, and what it may answer.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { $ } from 'zx/core';
import type { Finding } from '../../../src/core/findings.js';
import { packageFile } from '../../../src/core/package-files.js';
import type { Lab } from '../../../src/lab/index.js';
import { startTsprov, withoutEnded, type JsonOutcome } from '../tsprov.js';
import { FAULTS, isTrueOf, type FaultName } from './faults.js';

export interface Step {
  /** The same in every run that takes this step. */
  readonly id: string;
  readonly host: string;
  readonly kind: string;
  readonly what: string;
  /** How often the run has asked this before. */
  readonly repeats: number;
  readonly at: number;
}

export interface Strike {
  readonly step: Step;
  readonly fault: FaultName;
}

export interface WatchedRun {
  readonly steps: readonly Step[];
  /** From the fault to the command's end. Undefined if the run never came to the step. */
  readonly seconds: number | undefined;
  readonly exitCode: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

const HOOK = pathToFileURL(packageFile('test/support/sweep/hook.js')).href;
/** A silent host is given up after 9 s, and a login after 5 s. */
const IMPATIENT = ['--timeout', '5', '--ssh-extra-args', '-o ServerAliveInterval=3 -o ServerAliveCountMax=2'];
/** For a command that gives up: the minute for which it waits for a member, and its last looks. */
const DEADLINE_SECONDS = 90;
const HUNG_SECONDS = 240;
/** Warnings that come and go with the load on the machine that all the hosts share. */
export const OF_A_BUSY_MACHINE = ['disk-slow', 'login-slow'];

export async function watchRun(lab: Lab, args: readonly string[], strike?: Strike): Promise<WatchedRun> {
  const log = join(lab.dir, 'requests');
  writeFileSync(log, '');
  const fault = strike && FAULTS[strike.fault](lab.host(strike.step.host).container);
  const env = {
    NODE_OPTIONS: `--import=${HOOK}`,
    TSPROV_TEST_STRIKE: JSON.stringify({ log, stepId: strike?.step.id, ...fault }),
  };
  const run = startTsprov([...args, ...IMPATIENT, '--json'], { env });
  const hung = setTimeout(() => run.child.kill('SIGKILL'), HUNG_SECONDS * 1000);
  const ended = await run.finished;
  clearTimeout(hung);
  const lines = readFileSync(log, 'utf8').split('\n').filter(Boolean);
  const steps: Step[] = lines.map((line) => JSON.parse(line));
  const met = steps.find(({ id }) => id === strike?.step.id);
  const seconds = met && Math.round((Date.now() - met.at) / 1000);
  if (met && fault?.heal) await $({ quiet: true })`docker ${fault.heal}`;
  return { ...ended, steps, seconds };
}

export function outcomeOf({ stdout, stderr, exitCode }: WatchedRun): JsonOutcome {
  assert.notEqual(exitCode, null, `it had not ended after ${HUNG_SECONDS} s`);
  assert.doesNotMatch(stderr, /^\s+at .*:\d+:\d+\)?$/m, 'it printed a stack trace');
  const outcome = JSON.parse(stdout);
  assert.equal(exitCode === 0, outcome.ok, 'its exit code is at odds with its verdict');
  return { ...withoutEnded(outcome), progress: stderr };
}

/** It has finished, or named the struck host in time. No finding that an undisturbed run lacks blames another. */
export function assertFairVerdict(
  outcome: JsonOutcome,
  usual: JsonOutcome,
  { step: { host }, fault }: Strike,
  seconds: number,
): void {
  const isUsual = ({ code }: Finding) =>
    OF_A_BUSY_MACHINE.includes(code) || usual.findings.some((found) => found.code === code);
  const news = outcome.findings.filter((found) => !isUsual(found));
  assert.ok(!news.some(({ code }) => code === 'internal-error'), 'it ended in internal-error');
  // What follows from a fault may well show on other hosts.
  const causes = news.filter(({ causedBy }) => causedBy === null);
  assert.ok(!causes.some(({ hosts }) => hosts.some((name) => name !== host)), 'it blamed another host');
  if (outcome.ok) return;
  const errors = causes.filter(({ severity }) => severity === 'error');
  assert.ok(errors.length > 0 && errors.every(({ hosts }) => hosts.includes(host)), 'an error does not name the host');
  assert.ok(
    errors.every((found) => isTrueOf(fault, found)),
    'it named a wrong cause',
  );
  assert.ok(seconds <= DEADLINE_SECONDS, `it took more than ${DEADLINE_SECONDS} s to give up`);
}
