// `node api-call.js CALL OPTIONS` makes one call of the built API, and prints its tasks as the command line does.
import { apply, doctor, plan, runPlaybook, snapshot, status, validate } from '../../../dist/index.js';

const CALLS = { apply, doctor, plan, runPlaybook, snapshot, status, validate };

function onEvent({ type, task, status, message }) {
  if (type === 'task-start') console.log(`TASK [${task.name}]`);
  if (type === 'task-end') console.log(`${status === 'failed' ? `fatal: ${message}` : status}: `);
}

const [call, options] = process.argv.slice(2);
const { ok, findings } = await CALLS[call]({ ...JSON.parse(options), onEvent });
if (!ok) console.error(findings);
process.exitCode = ok ? 0 : 1;
