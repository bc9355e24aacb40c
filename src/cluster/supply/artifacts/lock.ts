import { mkdir, mkdtemp, readdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ActivitySink } from '../../../core/events.js';

interface LockContext {
  readonly emit?: ActivitySink | undefined;
  readonly signal?: AbortSignal | undefined;
}

export function isProcessAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/**
 * Keeps the processes of this machine apart. The lock is a folder holding one file named after its holder:
 * renaming a folder over it succeeds only while it is empty, and a dead holder's file is simply deleted.
 */
export async function withLock<T>(path: string, context: LockContext, work: () => Promise<T>): Promise<T> {
  await mkdir(dirname(path), { recursive: true });
  const claim = await mkdtemp(`${path}.`);
  const holder = `${process.pid}-${claim.slice(-6)}`;
  try {
    await writeFile(join(claim, holder), '');
    await acquire(path, claim, context);
    return await work();
  } finally {
    await rm(claim, { recursive: true, force: true });
    await rm(join(path, holder), { force: true });
    await rmdir(path).catch(() => 'the next holder has it already');
  }
}

async function acquire(path: string, claim: string, { emit, signal }: LockContext): Promise<void> {
  let announced: string | undefined;
  for (;;) {
    try {
      return await rename(claim, path);
    } catch (error) {
      if (!['ENOTEMPTY', 'EEXIST'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
    }
    const [holder] = await readdir(path).catch(() => []);
    if (holder === undefined) continue;
    const pid = Number.parseInt(holder);
    if (!isProcessAlive(pid)) {
      await rm(join(path, holder), { force: true });
      continue;
    }
    if (holder !== announced)
      emit?.({ type: 'waiting', pending: `process ${pid} to finish ${basename(path, '.lock')}` });
    announced = holder;
    await sleep(100, undefined, { signal });
  }
}
