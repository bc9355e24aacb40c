import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/errors.js';
import type { Arguments, ArgumentSpecs } from '../../engine/argument-spec.js';
import { ModuleFailure, type AsyncOptions, type Diff, type Module, type ModuleContext } from '../../engine/module.js';
import { shortName } from '../../playbook/module-names.js';
import { UnreachableError } from '../../transport/errors.js';
import type { Host } from '../../transport/host.js';
import type { PlainRecord } from '../../values/plain.js';
import { startCommand, stdinFor, type CommandInspection, type Execution } from '../commands/execution.js';
import { detach, newJob, removeJob, writeJob, type Job } from './job-files.js';
import { jobStatus, resultOf, timeLimitResult, withJobMarks } from './job-status.js';

/** What Ansible carries out on the controller, and so cannot run with `async`. */
const NEVER_ASYNC = new Set(
  `add_host assemble assert async_status copy debug fail fetch group_by include_vars pause raw reboot script set_fact
  set_stats synchronize template unarchive validate_argument_spec wait_for_connection`.split(/\s+/),
);

interface Call extends AsyncOptions {
  readonly module: Module;
  readonly args: Arguments<ArgumentSpecs>;
  readonly context: ModuleContext;
  readonly job: Job;
  readonly diffs: Diff[];
}

function startedResult({ id }: Job, path: string): PlainRecord {
  return { failed: 0, started: 1, finished: 0, ansible_job_id: id, results_file: path };
}

function announce({ context, job }: Call, state: 'POLL' | 'OK' | 'FAILED'): void {
  const progress = state === 'POLL' ? ' started=1 finished=0' : '';
  context.emit({ type: 'notice', message: `ASYNC ${state} on ${context.hostName}: jid=${job.id}${progress}` });
}

/** Looks often at first, so that a short job does not cost a whole `poll`. The job may break the connection meanwhile. */
async function awaitJob(host: Host, call: Call): Promise<PlainRecord> {
  const { job, seconds, poll, context } = call;
  let announced = Date.now();
  const deadline = Date.now() + (seconds + poll) * 1000;
  for (let pause = 20; ; pause = Math.min(pause * 1.5, poll * 1000)) {
    await sleep(pause, undefined, { signal: context.signal });
    try {
      const status = await jobStatus(host, job);
      if (status.finished) return await removeJob(host, job).then(() => ({ changed: false, ...status }));
      if (Date.now() > deadline) return { changed: false, ...timeLimitResult(seconds) };
      if (Date.now() - announced < poll * 1000) continue;
      announced = Date.now();
      announce(call, 'POLL');
    } catch (error) {
      if (!(error instanceof UnreachableError) || Date.now() > deadline) throw error;
    }
  }
}

async function runOnHost(host: Host, call: Call, execution: Execution): Promise<PlainRecord> {
  const { job, seconds, poll } = call;
  const { shown, chdir, strip_empty_ends } = execution;
  const path = await writeJob(host, job, { started: 1, finished: 0, seconds, shown, chdir, strip_empty_ends });
  await detach(host, job, startCommand(execution), seconds, stdinFor(execution));
  return poll > 0 ? awaitJob(host, call) : startedResult(job, path);
}

async function runToEnd({ module, args, context, seconds, job, limited, diffs }: Call): Promise<PlainRecord> {
  const { host, signal } = limited();
  const about = { started: 1, finished: 1, ansible_job_id: job.id };
  try {
    const outcome = await resultOf(async () => {
      const found = await module.inspect(args, { ...context, host, signal, isJob: true });
      const applied = context.checkMode ? undefined : await found.apply?.(host);
      diffs.push(...(found.diffs ?? []));
      return { changed: found.apply !== undefined, ...found.result, ...applied };
    });
    return { ...outcome, ...about };
  } catch (error) {
    if (!signal.aborted || context.signal.aborted) throw error;
    return { changed: false, ...timeLimitResult(seconds), ...about };
  }
}

/** A module's logic is on the controller, so the run stays until the job has ended. */
async function runOnController(host: Host, call: Call): Promise<PlainRecord> {
  const { job, context } = call;
  if (call.poll > 0) return runToEnd(call);
  const path = await writeJob(host, job, { started: 1, finished: 0 });
  const ended = runToEnd(call).catch((error: unknown) => ({ finished: 1, failed: true, msg: messageOf(error) }));
  context.controller.inBackground(ended.then((result) => writeJob(host, job, result)));
  return startedResult(job, path);
}

/** The module as it runs under the `async` keyword. */
export function asynchronous(module: Module, options: AsyncOptions): Module {
  const name = shortName(module.name);
  return {
    ...module,
    async inspect(args, context) {
      if (NEVER_ASYNC.has(name)) throw new ModuleFailure(`This action (${name}) does not support async.`);
      const call: Call = { ...options, module, args, context, job: newJob(context), diffs: [] };
      const isCommand = name === 'command' || name === 'shell';
      if (context.checkMode) {
        if (isCommand || options.poll > 0) return module.inspect(args, context);
        // The job only inspects, but its record has to be written.
        return { result: withJobMarks({ changed: true, ...(await runOnController(options.host, call)) }, context) };
      }
      const found: CommandInspection = isCommand ? await module.inspect(args, context) : {};
      const { execution } = found;
      return {
        diffs: call.diffs,
        async apply(host) {
          const result = await (execution ? runOnHost(host, call, execution) : runOnController(host, call));
          if (options.poll > 0) announce(call, result.failed ? 'FAILED' : 'OK');
          return withJobMarks(result, context);
        },
      };
    },
  };
}
