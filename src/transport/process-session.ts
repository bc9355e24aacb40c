import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { ignore } from './abort.js';
import type { Session } from './connection.js';

/** Starts a program on the controller, in a process session of its own, out of reach of the terminal's Ctrl-C. */
export async function startProcess(program: string, args: readonly string[], options: SpawnOptions): Promise<Session> {
  const child = spawn(program, args, { ...options, stdio: 'pipe', detached: true });
  await once(child, 'spawn');
  const { stdin, stdout, stderr } = child;
  for (const stream of [stdin, stdout, stderr]) stream.on('error', ignore);
  return {
    stdin,
    stdout,
    stderr,
    close() {
      for (const stream of [stdin, stdout, stderr]) stream.destroy();
      child.unref();
    },
  };
}
