import { ModuleFailure, type ModuleContext } from '../../engine/module.js';
import type { HostReader } from '../../transport/host.js';
import type { PlainRecord } from '../../values/plain.js';
import { pyStr } from '../../values/text.js';
import { commandResult, timesBetween, type ShownExecution } from '../commands/execution.js';
import { readJob, readOutput, type Job } from './job-files.js';

export function timeLimitResult(seconds: number): PlainRecord {
  return { failed: true, msg: `async task did not complete within the requested time - ${seconds}s` };
}

/** From ansible-core 2.19 a job's marks are booleans, which a strict condition can take as they are. */
export function withJobMarks(result: PlainRecord, { templar }: ModuleContext): PlainRecord {
  if (templar.typing !== 'native') return result;
  const marks = ['started', 'finished', 'failed'].filter((name) => result[name] !== undefined);
  return { ...result, ...Object.fromEntries(marks.map((name) => [name, Boolean(result[name])])) };
}

/** A module's return values, also when it fails. */
export async function resultOf(work: () => Promise<PlainRecord>): Promise<PlainRecord> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof ModuleFailure)) throw error;
    return { changed: false, stderr: error.result.module_stderr, ...error.result, failed: true, msg: error.message };
  }
}

/** What `async_status` returns: the task's own result, once `finished` is 1. */
export async function jobStatus(host: HostReader, job: Job): Promise<PlainRecord> {
  const { path, record, ending } = await readJob(host, job);
  const about = { started: 1, finished: 1, stdout: '', stderr: '', ansible_job_id: job.id, results_file: path };
  if (!record) throw new ModuleFailure('could not find job', about);
  const fields = Object.fromEntries(Array.from(record, ([name, value]) => [pyStr(name), value]));
  if (!ending) return fields.finished ? { ...about, ...fields } : { ...about, finished: 0 };
  if (ending === 'timeout') return { ...about, ...timeLimitResult(Number(fields.seconds)) };
  const output = { ...(await readOutput(host, job)), exitCode: ending.exitCode };
  const times = timesBetween(ending.start * 1e6, ending.end * 1e6);
  const result = await resultOf(async () => ({
    changed: true,
    ...commandResult(output, fields as ShownExecution, times),
  }));
  return { ...about, ...result };
}
