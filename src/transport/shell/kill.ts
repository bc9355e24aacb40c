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

/**
 * The victim's descendants and its process session, which has the orphans, as arguments for `kill`. Whole process
 * groups are named, to catch what is forked meanwhile. `table` is the content of every /proc/PID/stat.
 */
export function killTargets(table: string, victimPid: number, helperPid: number): number[] {
  const processes = Array.from(table.matchAll(/^(\d+) \(.*\) \S (\d+) (\d+) (\d+) /gm), (match): Process => {
    const [pid, parent, group, session] = match.slice(1).map(Number) as [number, number, number, number];
    return { pid, parent, group, session };
  });
  const victim = processes.find(({ pid }) => pid === victimPid);
  const helper = processes.find(({ pid }) => pid === helperPid);
  if (!victim) return processes.length === 0 ? [victimPid] : [];

  const hasOwnSession = victim.session > 1 && victim.session !== helper?.session;
  const doomed = new Set(hasOwnSession ? processes.filter(({ session }) => session === victim.session) : [victim]);
  for (const { pid } of doomed) {
    for (const candidate of processes) if (candidate.parent === pid) doomed.add(candidate);
  }
  const leaders = new Set([...doomed].map(({ pid }) => pid));
  return [...new Set([...doomed].map(({ pid, group }) => (leaders.has(group) ? -group : pid)))];
}

/** TERM first, so that commands can clean up; KILL for what is left after a second. */
function terminate(targets: readonly number[]): Command {
  return sh`_tsprov_signal() { _tsprov_any=1; for _tsprov_target in ${targets}; do
  kill -$1 $_tsprov_target 2>/dev/null && _tsprov_any=0; done; return $_tsprov_any; }
_tsprov_signal TERM
for _tsprov_pause in 0.01 0.04 0.15 0.3 0.5; do _tsprov_signal 0 && sleep $_tsprov_pause; done
_tsprov_signal KILL`;
}
