import { ModuleFailure, type Inspection, type ModuleContext } from '../../engine/module.js';
import { Command, script, sh } from '../../transport/command.js';
import type { CommandResult, Host } from '../../transport/host.js';
import type { PlainRecord } from '../../values/plain.js';
import { hostPath } from '../support/host-path.js';
import { blockingGuard, type Guards } from '../support/guards.js';

export interface Execution extends Guards {
  /** The `cmd` of the result. */
  readonly shown: string | readonly string[];
  /** The program, then its arguments. */
  readonly words: readonly Command[];
  readonly stdin: string | undefined;
  readonly stdin_add_newline: boolean;
  readonly strip_empty_ends: boolean;
}

/** What the result depends on. */
export type ShownExecution = Pick<Execution, 'shown' | 'chdir' | 'strip_empty_ends'>;

export interface CommandInspection extends Inspection {
  /** What `apply` would run, so that `async` can detach it instead. */
  readonly execution?: Execution;
}

const NOT_RUN = { rc: 0, start: null, end: null, delta: null, stdout: '', stderr: '' };
const NOT_STARTED = 'tsprov-not-started:';
const SIGNALLED = 'tsprov-signalled';
const SIGNAL_BASE = 128;
const NO_FOLDER = 1;
const ERRORS: Readonly<Record<string, string>> = { 2: 'No such file or directory', 13: 'Permission denied' };

export function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n' || text[end - 1] === '\r') end--;
  return text.slice(0, end);
}

/** Starts a clock; the function that it returns gives `start`, `end` and `delta`. */
export function startClock(): () => PlainRecord {
  const now = (): number => Math.round((performance.timeOrigin + performance.now()) * 1000);
  const start = now();
  return () => timesBetween(start, now());
}

/** Both are microseconds since the epoch. */
export function timesBetween(start: number, end: number): PlainRecord {
  const offset = new Date().getTimezoneOffset() * 60e6;
  const delta = timestamp(end - start)
    .slice(11)
    .replace(/^0/, '');
  return { start: timestamp(start - offset), end: timestamp(end - offset), delta };
}

function timestamp(microseconds: number): string {
  const seconds = new Date(microseconds / 1000).toISOString().slice(0, 19).replace('T', ' ');
  return `${seconds}.${String(microseconds % 1e6).padStart(6, '0')}`;
}

/** The result of a command that ran, thrown as a failure unless it exited with 0. */
export function judgeExit(exitCode: number, result: PlainRecord): PlainRecord {
  if (exitCode === 0) return { ...result, rc: 0 };
  throw new ModuleFailure('non-zero return code', { ...result, rc: exitCode, changed: true });
}

/** What `command` and `shell` have in common. */
export async function inspectExecution(
  execution: Execution,
  { host, checkMode }: ModuleContext,
): Promise<CommandInspection> {
  const idle = { cmd: execution.shown, ...NOT_RUN };
  const reason = await blockingGuard(host, execution);
  if (reason) {
    const msg = `${checkMode ? 'Would' : 'Did'} not run command since '${reason.path}' ${reason.finding}`;
    return { result: { ...idle, msg, stdout: `skipped, since ${reason.path} ${reason.finding}` } };
  }
  const result = { ...idle, msg: checkMode ? 'Command would have run if not in check mode' : '' };
  if (checkMode && !execution.creates && !execution.removes) return { result: { ...result, skipped: true } };
  return { result, execution, apply: (target) => execute(target, execution) };
}

export function stdinFor({ stdin, stdin_add_newline }: Execution): string {
  return stdin && stdin_add_newline ? `${stdin}\n` : (stdin ?? '');
}

async function execute(host: Host, execution: Execution): Promise<PlainRecord> {
  const stopClock = startClock();
  const result = await host.run(startCommand(execution), { stdin: stdinFor(execution) });
  return commandResult(result, execution, stopClock());
}

/** The return values of a command that has ended. Throws ModuleFailure unless it succeeded. */
export function commandResult(result: CommandResult, execution: ShownExecution, times: PlainRecord): PlainRecord {
  if (result.stdout.startsWith(NOT_STARTED)) throw startFailure(result, execution);
  const trim = execution.strip_empty_ends ? withoutFinalNewlines : String;
  const wasSignalled = result.exitCode > SIGNAL_BASE && result.stderr.endsWith(SIGNALLED);
  const stderr = wasSignalled ? result.stderr.slice(0, -SIGNALLED.length) : result.stderr;
  const output = { stdout: trim(result.stdout), stderr: trim(stderr) };
  return judgeExit(wasSignalled ? SIGNAL_BASE - result.exitCode : result.exitCode, {
    cmd: execution.shown,
    msg: '',
    ...times,
    ...output,
  });
}

export function startCommand({ words, chdir }: Execution): Command {
  const program = words[0]!;
  return script([
    chdir ? sh`cd -P -- ${hostPath(chdir)} || { printf ${NOT_STARTED}; exit ${NO_FOLDER}; }` : undefined,
    sh`if [ -d ${program} ] || [ ! -x ${program} ]; then case ${program} in
*/*) printf %s ${NOT_STARTED} ${program}; [ -e ${program} ] && exit 13; exit 2;;
*) command -v -- ${program} >/dev/null || { printf %s ${NOT_STARTED} ${program}; exit 2; };;
esac; fi`,
    runNotingSignal(words),
  ]);
}

/**
 * A shell gives 137 both for `exit 137` and for SIGKILL. Only its remark on the signal, "Killed", tells them apart,
 * and bash makes none in a command substitution unless from a further subshell.
 */
function runNotingSignal(words: readonly Command[]): Command {
  return sh`{ _tsprov_remark=$( ( (exec ${words}) >&3 2>&4 3>&- 4>&-; exit $? ) 2>&1 ); } 3>&1 4>&2
_tsprov_status=$?
[ -z "$_tsprov_remark" ] || printf ${SIGNALLED} >&2
exit $_tsprov_status`;
}

function startFailure({ exitCode, stdout }: CommandResult, { chdir, shown }: ShownExecution): ModuleFailure {
  if (exitCode === NO_FOLDER) {
    const cause = `[Errno 2] ${ERRORS[2]}: b'${chdir}'`;
    return new ModuleFailure(`Unable to change directory before execution: ${cause}`, {
      cmd: shown,
      ...NOT_RUN,
      rc: null,
    });
  }
  const message = `[Errno ${exitCode}] ${ERRORS[exitCode]}: b'${stdout.slice(NOT_STARTED.length)}'`;
  return new ModuleFailure(message, { cmd: [shown].flat().join(' '), rc: exitCode, stdout: '', stderr: '' });
}
