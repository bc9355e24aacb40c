import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { AnsibleConfig } from '../../core/ansible-config.js';
import { InputError } from '../../core/errors.js';
import type { Finding } from '../../core/findings.js';
import type { EventSink } from '../../engine/events.js';
import type { PlaybookOptions } from '../../engine/run.js';
import { failureFindings } from '../../operations/failure-findings.js';
import { openRun, type OpenRun } from '../../operations/open-run.js';
import { FILE_MISSING } from '../../playbook/loader.js';
import { Screen } from '../../report/ansible/screen.js';
import { describeError } from '../../report/errors.js';
import { VaultLocked } from '../../values/vault-secrets.js';
import { addRunOptions, runOptionsFrom, type RunFlags } from '../flags/run.js';
import { collect, positiveNumber } from '../flags/values.js';
import { interruptSignal } from '../terminal/interrupt.js';
import { newCommand } from './new-command.js';
import { RunOutputs, STDOUT, type OutputFlags } from './run-outputs.js';

export interface AnsibleFlags extends RunFlags, OutputFlags {
  readonly limit?: string;
  readonly forks?: number;
  readonly check?: boolean;
  readonly diff?: boolean;
  readonly modulePath?: string[];
  readonly listHosts?: boolean;
  readonly flushCache?: boolean;
  readonly playbookFolders?: readonly string[];
}

export const EXIT = { error: 1, unparsable: 4, badOptions: 5, interrupted: 99 } as const;

/** The codes of errors that are not the fault of a file's syntax. */
const WELL_FORMED = new Set([FILE_MISSING, 'limit-empty', 'handler-missing']);

/** A command with the flags that `ansible` and `ansible-playbook` share. */
export function ansibleCommand(name: string, description: string, ...examples: string[]): Command {
  const command = newCommand(name, description, ...examples)
    .option('-l, --limit <pattern>', 'run on these hosts only')
    .option('-f, --forks <count>', 'how many hosts work at once', positiveNumber)
    .option('-C, --check', 'change nothing, and tell what would change')
    .option('-D, --diff', 'show the differences in the files that change')
    .option('-M, --module-path <folders>', 'more folders of your own modules, separated by colons', collect)
    .option('--list-hosts', 'list the hosts, and run nothing')
    .option('--flush-cache', "forget the hosts' cached facts");
  return addRunOptions(command);
}

export function playbookOptionsFrom(flags: AnsibleFlags, config: AnsibleConfig): PlaybookOptions {
  const { limit, forks, flushCache } = flags;
  return { limit, forks, flushCache, checkMode: flags.check, diffMode: flags.diff ?? config.diffAlways };
}

/** Opens the run that the flags describe, and turns whatever ends `work` into Ansible's exit code. */
export async function withRun(
  flags: AnsibleFlags,
  report: (screen: Screen, config: AnsibleConfig) => EventSink,
  work: (opened: OpenRun, screen: Screen) => Promise<number>,
): Promise<number> {
  const options = { ...(await runOptionsFrom(flags)), playbookFolders: flags.playbookFolders };
  const given = (flags.modulePath ?? []).flatMap((folders) => folders.split(':'));
  const library = [...given.map((folder) => resolve(folder)), ...options.config.library];
  const outputs = new RunOutputs('tsprov playbook', flags);
  const stdout = flags.events === STDOUT ? process.stderr : process.stdout;
  const screen = new Screen({ stdout, stderr: process.stderr }, options.config);
  const signal = interruptSignal(EXIT.interrupted);
  const emit = report(screen, options.config);
  let opened: OpenRun | undefined;
  let exitCode: number;
  let findings: readonly Finding[] = [];
  try {
    opened = await openRun(outputs.watch({ ...options, config: { ...options.config, library }, signal, emit }));
    exitCode = await work(opened, screen);
    signal.throwIfAborted();
  } catch (error) {
    screen.error(signal.aborted ? ' [ERROR]: User interrupted execution' : describeError(error));
    exitCode = signal.aborted ? EXIT.interrupted : opened ? exitCodeOf(error) : EXIT.error;
    findings = failureFindings(error, signal);
  } finally {
    await opened?.run.close();
  }
  const isWritten = outputs.finish({ ok: exitCode === 0, findings }, stdout);
  return exitCode || (isWritten ? 0 : EXIT.error);
}

function exitCodeOf(error: unknown): number {
  if (error instanceof VaultLocked) return EXIT.error;
  return error instanceof InputError && !WELL_FORMED.has(error.code) ? EXIT.unparsable : EXIT.error;
}
