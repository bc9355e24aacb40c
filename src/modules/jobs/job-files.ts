// A job is a JSON file on the host. A detached command has its output and exit code in files beside it.
import { randomInt } from 'node:crypto';
import type { ModuleContext } from '../../engine/module.js';
import { sh, type Command } from '../../transport/command.js';
import type { Host, HostReader } from '../../transport/host.js';
import { dumpJson, parseJson } from '../../values/json.js';
import { toDict, type PlainRecord } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import type { Dict } from '../../values/value.js';
import { hostPath } from '../support/host-path.js';
import { mustSucceed } from '../support/must-succeed.js';

export interface Job {
  readonly id: string;
  /** Sets `$f` to the job's file, or to where it would best be. */
  readonly find: Command;
  /** Follows `find`, and moves `$f` to a folder that can be written if need be. */
  readonly makeRoom: Command;
}

export interface JobState {
  readonly path: string;
  /** Undefined if there is no such job. */
  readonly record: Dict | undefined;
  /** How a detached command has ended, once it has. */
  readonly ending: 'timeout' | { exitCode: number; start: number; end: number } | undefined;
}

const MAKE_FOLDER = sh`mkdir -p "\${f%/*}"`;

/** For a user who cannot write to their home. Anyone could have made such a folder, so only the user's own counts. */
function inSpareFolder(id: string, makeIt: boolean): Command {
  return sh`for spare in /var/tmp /tmp; do
  spare=$spare/.ansible_async-$(id -u)
  ${makeIt ? sh`mkdir "$spare" 2>/dev/null` : sh`[ -e "$spare"/${id} ] || continue`}
  if [ ! -L "$spare" ] && [ -O "$spare" ] && [ -w "$spare" ]; then f=$spare/${id}; break; fi
done`;
}

export function jobNamed(id: string, { templar }: ModuleContext): Job {
  const chosen = templar.variable('ansible_async_dir') ?? undefined;
  const inFolder = sh`f=${hostPath(pyStr(chosen ?? '~/.ansible_async'))}/${id}`;
  if (chosen !== undefined) return { id, find: inFolder, makeRoom: MAKE_FOLDER };
  return {
    id,
    find: sh`${inFolder}; [ -e "$f" ] || ${inSpareFolder(id, false)}`,
    makeRoom: sh`${MAKE_FOLDER} 2>/dev/null && [ -w "\${f%/*}" ] || ${inSpareFolder(id, true)}`,
  };
}

export function newJob(context: ModuleContext): Job {
  return jobNamed(`j${randomInt(1e12)}.${process.pid}`, context);
}

/** Gives the file's path. */
export async function writeJob(host: Host, { find, makeRoom }: Job, record: PlainRecord): Promise<string> {
  const write = sh`${find}; umask 077; ${makeRoom}
cat >"$f.new" && mv "$f.new" "$f" && printf %s "$f"`;
  return mustSucceed(await host.run(write, { stdin: dumpJson(toDict(record)) })).stdout;
}

/** $1 is the job's file, $2 its time limit and $3 its command. At the limit, the whole process group is ended. */
const SUPERVISOR = `{
sleep "$2" & timer=$!
{ start=$(date +%s); /bin/sh -c "$3" <"$1.stdin" >"$1.stdout" 2>"$1.stderr"
  echo "$? $start $(date +%s)" >"$1.exit"; rm -f "$1.stdin"; kill $timer; } &
wait $timer && [ ! -s "$1.exit" ] && { echo timeout >"$1.exit"; rm -f "$1.stdin"; kill -KILL 0; }
} </dev/null >/dev/null 2>&1 &`;

/** Starts the command in a session of its own, so that it outlives the connection. */
export async function detach(host: Host, { find }: Job, command: Command, seconds: number, stdin = ''): Promise<void> {
  const start = sh`${find}; (umask 077; cat >"$f.stdin" && : >"$f.stdout" && : >"$f.stderr") &&
setsid /bin/sh -c ${SUPERVISOR} sh "$f" ${seconds} ${command.text}`;
  mustSucceed(await host.run(start, { stdin }));
}

export async function readJob(host: HostReader, { find }: Job): Promise<JobState> {
  const { stdout } = await host.read(sh`${find}; printf '%s\\n' "$f" "$(cat "$f.exit")"; cat "$f"`);
  const [path = '', exit = '', json = ''] = stdout.split('\n');
  const [exitCode = 0, start = 0, end = 0] = exit.split(' ').map(Number);
  const ending = exit === 'timeout' ? exit : { exitCode, start, end };
  return {
    path,
    record: json === '' ? undefined : (parseJson(json) as Dict),
    ending: exit === '' ? undefined : ending,
  };
}

export function readOutput(host: HostReader, { find }: Job): ReturnType<HostReader['read']> {
  return host.read(sh`${find}; cat "$f.stdout"; cat "$f.stderr" >&2`);
}

export async function removeJob(host: Host, { find }: Job): Promise<void> {
  mustSucceed(await host.run(sh`${find}; rm -f "$f" "$f.exit" "$f.stdin" "$f.stdout" "$f.stderr"`));
}
