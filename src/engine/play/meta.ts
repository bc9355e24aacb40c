import { reloadInventory } from '../../inventory/load.js';
import { FREE_FORM } from '../../playbook/key-value.js';
import type { Task } from '../../playbook/tree.js';
import { pyStr } from '../../values/text.js';
import type { RunState } from '../state.js';
import { taskHost } from '../task/connect.js';
import { Keywords } from '../task/keywords.js';
import type { Batch, Flow } from './batch.js';
import { labelOf } from './selection.js';

/** The condition of these is judged for each host; that of the others once, for the first. */
const PER_HOST = new Set(['noop', 'reset_connection', 'end_host', 'end_role', 'flush_handlers']);

/** What `add_host` and `group_by` have done outlasts the refresh. */
async function refreshInventory({ inventory, inventoryChanges }: RunState): Promise<void> {
  await reloadInventory(inventory);
  for (const change of inventoryChanges) change();
}

/** A host that is in an `always` section goes on. Any other sits out the rest of this play, and takes part in the next. */
function clearErrors(batch: Batch, host: string): void {
  const { failed, unreachable } = batch.execution;
  const wasFailing = [...batch.failingAfterAlways].map((hosts) => hosts.delete(host)).includes(true);
  const goesOn = wasFailing && !batch.failing.has(host);
  const [hadFailed, wasUnreachable] = [failed.delete(host), unreachable.delete(host)];
  if (wasUnreachable || (hadFailed && !goesOn)) batch.ended.add(host);
  if (batch.ended.has(host)) batch.failing.delete(host);
}

export async function runMeta(flow: Flow, task: Task, flush: (flow: Flow) => Promise<void>): Promise<void> {
  const { batch } = flow;
  const { execution, started } = batch;
  const action = pyStr(task.action.args.get(FREE_FORM)!);
  const holdsFor = (host: string): boolean => {
    const skipped = new Keywords(task, batch.scope(host, task.context)).firstUnmet(task.context.when) !== undefined;
    execution.run.emit({ type: 'meta', task: labelOf(batch, task, host), host, action, skipped });
    return !skipped;
  };
  const hosts = (PER_HOST.has(action) ? flow.hosts : flow.hosts.slice(0, 1)).filter(holdsFor);
  if (hosts.length === 0) return;
  switch (action) {
    case 'flush_handlers':
      return flush({ ...flow, hosts });
    case 'end_host':
      return hosts.forEach((host) => batch.ended.add(host));
    case 'end_role':
      return hosts.forEach((host) => batch.leavingRole.set(host, task.context.role!));
    case 'end_play':
    case 'end_batch':
      batch.endsPlay = action === 'end_play';
      return batch.hosts.forEach((host) => batch.ended.add(host));
    case 'clear_facts':
      return batch.hosts.forEach((host) => started.store.clearFacts(host));
    case 'clear_host_errors':
      return batch.hosts.forEach((host) => clearErrors(batch, host));
    case 'reset_connection': {
      const label = labelOf(batch, task, hosts[0]!);
      const taskRuns = hosts.map((host) => ({
        execution,
        task,
        label,
        host,
        audience: [host],
        scope: batch.scope(host, task.context),
      }));
      await Promise.all(taskRuns.map((taskRun) => taskHost(taskRun, undefined).reconnect()));
      return;
    }
    case 'refresh_inventory':
      return refreshInventory(execution.run);
    default:
  }
}
