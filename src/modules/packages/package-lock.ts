import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { ModuleFailure, type ModuleContext } from '../../engine/module.js';
import { sh, type Command } from '../../transport/command.js';
import type { Host } from '../../transport/host.js';
import type { ToolOutput } from '../../transport/probe.js';
import { runTool } from '../support/system-tools.js';

const POLL_MS = 500;
const NOT_OUR_TURN = 75;

const LOCK_MESSAGE =
  /Could not get lock|(frontend|database) lock (is|was) locked by|is locked by another process|already locked by|Failed to obtain rpm transaction lock|can't create transaction lock.*temporarily/;

/** Who holds the lock, going by the complaint of apt, dpkg, debconf, dnf or rpm; undefined if it is about something else. */
export function lockHolder(complaint: string): string | undefined {
  if (!LOCK_MESSAGE.test(complaint)) return undefined;
  const pid = /(?:held by process|with pid|already locked by) (\d+)/.exec(complaint)?.[1];
  const program = /held by process \d+ \((.+?)\)|application with PID \d+ is: (\S+)/.exec(complaint);
  const name = program?.[1] ?? program?.[2];
  if (!pid) return 'another process';
  return name ? `${name} (process ${pid})` : `process ${pid}`;
}

/**
 * Runs one program when no other package tool is at work. Our own tasks take turns for as long as it takes, by a lock
 * on a folder that leaves no file behind; any other holder is waited for until `timeoutSeconds` have passed.
 */
export async function runWhenUnlocked(
  host: Host,
  program: Command,
  timeoutSeconds: number,
  { emit, signal }: Pick<ModuleContext, 'emit' | 'signal'>,
  input: () => string | Readable = () => '',
): Promise<ToolOutput> {
  let deadline: number | undefined;
  let announced: string | undefined;
  for (;;) {
    const output = await runTool(host, sh`flock -n -o -E ${NOT_OUR_TURN} /var/lib ${program}`, { stdin: input() });
    const isQueued = output.exitCode === NOT_OUR_TURN;
    const foreignHolder = output.exitCode === 0 ? undefined : lockHolder(output.stderr + output.stdout);
    const holder = isQueued ? 'another package task' : foreignHolder;
    if (holder === undefined) return output;
    deadline = isQueued ? undefined : (deadline ?? Date.now() + timeoutSeconds * 1000);
    if (deadline !== undefined && Date.now() >= deadline) {
      const advice = 'let it finish, or raise lock_timeout';
      throw new ModuleFailure(
        `Failed to get the package lock in ${timeoutSeconds} s, as ${holder} holds it: ${advice}`,
      );
    }
    if (holder !== announced) emit({ type: 'waiting', pending: `the package lock, held by ${holder}` });
    announced = holder;
    await sleep(POLL_MS, undefined, { signal });
  }
}
