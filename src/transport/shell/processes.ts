// What a shell is running, as another shell of the same user sees it.
import { sh, type Command } from '../command.js';
import { IS_LINUX } from './protocol.js';
import type { Shell } from './shell.js';

interface Process {
  readonly pid: number;
  readonly parent: number;
  readonly group: number;
  readonly session: number;
}

/** Other systems have no /proc, and no common way to show a session: there the process group stands for it. */
const LIST_PROCESSES = sh`echo $$
if ${IS_LINUX}; then cat /proc/[0-9]*/stat 2>/dev/null
else ps -A -o pid= -o ppid= -o pgid= | awk '{ print $1, "() S", $2, $3, $3, "" }'; fi`;

/** Ends the shell `victimPid` and all that it is running. `helper` is another shell of the same user. */
export async function killShell(helper: Shell, victimPid: number): Promise<void> {
  const { stdout } = await helper.evaluate(LIST_PROCESSES);
  const targets = killTargets(stdout, victimPid, Number.parseInt(stdout, 10));
  await helper.evaluate(terminate(targets));
}

/** A text that changes as the processes of the shell `shellPid` come and go, compute, read or write. */
export async function readActivity(helper: Shell, shellPid: number): Promise<string> {
  const { stdout } = await helper.evaluate(LIST_PROCESSES);
  const folders = processesOf(stdout, shellPid, Number.parseInt(stdout, 10)).map(({ pid }) => `/proc/${pid}`);
  // The fields are the CPU times of the process and of its ended children.
  const counters = sh`for _tsprov_folder in ${folders}; do
  echo $_tsprov_folder; sed 's/.*) //' $_tsprov_folder/stat | cut -d ' ' -f 12-15; cat $_tsprov_folder/io; done`;
  return (await helper.evaluate(counters)).stdout;
}

/** As arguments for `kill`. Whole process groups are named, to catch what is forked meanwhile. */
export function killTargets(table: string, victimPid: number, helperPid: number): number[] {
  if (!table.includes(')')) return [victimPid];
  const doomed = processesOf(table, victimPid, helperPid);
  const leaders = new Set(doomed.map(({ pid }) => pid));
  return [...new Set(doomed.map(({ pid, group }) => (leaders.has(group) ? -group : pid)))];
}

/** A shell, its descendants and its process session, which has the orphans. `table` is every /proc/PID/stat. */
function processesOf(table: string, shellPid: number, helperPid: number): Process[] {
  const processes = Array.from(table.matchAll(/^(\d+) \(.*\) \S (\d+) (\d+) (\d+) /gm), (match): Process => {
    const [pid, parent, group, session] = match.slice(1).map(Number) as [number, number, number, number];
    return { pid, parent, group, session };
  });
  const shell = processes.find(({ pid }) => pid === shellPid);
  const helper = processes.find(({ pid }) => pid === helperPid);
  if (!shell) return [];

  const hasOwnSession = shell.session > 1 && shell.session !== helper?.session;
  const found = new Set(hasOwnSession ? processes.filter(({ session }) => session === shell.session) : [shell]);
  for (const { pid } of found) {
    for (const candidate of processes) if (candidate.parent === pid) found.add(candidate);
  }
  return [...found];
}

/** TERM first, so that commands can clean up; KILL for what is left after a second. */
function terminate(targets: readonly number[]): Command {
  return sh`_tsprov_signal() { _tsprov_any=1; for _tsprov_target in ${targets}; do
  kill -$1 $_tsprov_target 2>/dev/null && _tsprov_any=0; done; return $_tsprov_any; }
_tsprov_signal TERM
for _tsprov_pause in 0.01 0.04 0.15 0.3 0.5; do _tsprov_signal 0 && sleep $_tsprov_pause; done
_tsprov_signal KILL`;
}
