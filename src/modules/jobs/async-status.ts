import { defineModule, ModuleFailure } from '../../engine/module.js';
import { jobNamed, removeJob } from './job-files.js';
import { jobStatus, withJobMarks } from './job-status.js';

export const asyncStatusModule = defineModule({
  name: 'ansible.builtin.async_status',
  summary: 'Tells how a task that was started with async is doing.',
  arguments: {
    jid: { type: 'str', required: true },
    mode: { type: 'str', choices: ['status', 'cleanup'], default: 'status' },
  },

  async inspect({ jid, mode }, context) {
    if (!/^\w[\w.]*$/.test(jid)) throw new ModuleFailure('could not find job', { started: 1, finished: 1 });
    const job = jobNamed(jid, context);
    const status = await jobStatus(context.host, job);
    if (mode === 'status') return { result: withJobMarks(status, context) };
    return {
      result: { changed: false, ansible_job_id: jid, erased: status.results_file, started: 0, finished: 0 },
      apply: (host) => removeJob(host, job),
    };
  },
});
