import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';

export const interruptedExitCode = 130;

/** Aborts on Ctrl-C or a request to end, in place of ending this process, which has a lab to remove first. */
export function interruption(): AbortSignal {
  const abort = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => abort.abort());
  return abort.signal;
}

/** Runs a program, by default on this terminal, and gives its exit code. An interruption is passed on, and waited out. */
export async function runAttached(
  argv: readonly string[],
  signal?: AbortSignal,
  options: SpawnOptions = {},
): Promise<number> {
  if (signal?.aborted) return interruptedExitCode;
  const child = spawn(argv[0]!, argv.slice(1), { stdio: 'inherit', ...options });
  const interrupt = (): boolean => child.kill('SIGTERM');
  signal?.addEventListener('abort', interrupt);
  const [exitCode] = await once(child, 'exit');
  signal?.removeEventListener('abort', interrupt);
  return exitCode ?? interruptedExitCode;
}
