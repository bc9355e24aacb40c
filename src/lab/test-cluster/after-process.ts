import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { sh, type Command } from '../../transport/command.js';

/**
 * Runs a command once this process has ended, however it ends, and gives a function that calls it off. A shell waits
 * on a pipe that the kernel closes, so no signal handler is needed, and `kill -9` is covered.
 */
export function afterThisProcess(command: Command): () => void {
  const script = sh`read -r _ || { ${command}\n}`;
  const watcher = spawn('/bin/sh', ['-c', script.text], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  // Without its watcher, a temporary lab is still removed by the next one to start.
  for (const emitter of [watcher, watcher.stdin]) emitter.on('error', () => {});
  watcher.unref();
  (watcher.stdin as Socket).unref();
  return () => void watcher.stdin.end('\n');
}
