// A thread's whole program, built as dist/hash-worker.js.
import { parentPort, workerData } from 'node:worker_threads';
import { computeHash, type HashJob } from './hash-job.js';

const { password, job } = workerData as { password: Uint8Array; job: HashJob };
parentPort!.postMessage(computeHash(Buffer.from(password), job));
