import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import PQueue from 'p-queue';
import { packageFile } from '../../../../core/package-files.js';
import { awaitSlowResult } from '../../../effects.js';
import { computeHash, isSlow, type HashJob } from './hash-job.js';

/** A hash is slow by design, and every host of a play tends to ask for the same one. */
const known = new Map<string, string>();
const underWay = new WeakMap<AbortSignal, Map<string, Promise<void>>>();
const threads = new PQueue({ concurrency: availableParallelism() });

/** Computed once, and in another thread where the evaluation can wait for it. */
export function hashOf(password: Buffer, job: HashJob): string {
  const key = createHash('sha256').update(JSON.stringify(job)).update(password).digest('hex');
  const work = (signal: AbortSignal): Promise<void> => {
    const ofRun = underWay.get(signal) ?? new Map<string, Promise<void>>();
    underWay.set(signal, ofRun);
    const compute = async (): Promise<void> => {
      known.set(key, await inThread(password, job, signal));
    };
    if (!ofRun.has(key)) ofRun.set(key, threads.add(compute));
    return ofRun.get(key)!;
  };
  awaitSlowResult(key, isSlow(job) && !known.has(key) ? work : undefined);
  if (!known.has(key)) known.set(key, computeHash(password, job));
  return known.get(key)!;
}

async function inThread(password: Buffer, job: HashJob, signal: AbortSignal): Promise<string> {
  const { Worker } = await import('node:worker_threads');
  signal.throwIfAborted();
  const worker = new Worker(packageFile('dist/hash-worker.js'), { workerData: { password, job }, execArgv: [] });
  try {
    const [hash] = (await once(worker, 'message', { signal })) as [string];
    return hash;
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    void worker.terminate();
  }
}
