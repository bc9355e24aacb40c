// The task graph unfolds here: blocks, includes and handlers decide what comes next as the hosts get there.
import { META } from '../../playbook/module-names.js';
import { isInclude } from '../../playbook/task.js';
import type { Block, RoleBody, Step, Task } from '../../playbook/tree.js';
import { addTo, type Flow } from './batch.js';
import { loadBranches } from './includes.js';
import { runMeta } from './meta.js';
import { resolveNotifications } from './notify.js';
import { runTask } from './run-task.js';
import { isDue } from './selection.js';

export async function runSteps(outer: Flow, steps: readonly Step[]): Promise<void> {
  for (const step of steps) {
    const flow = { ...outer, hosts: outer.batch.active(outer.hosts) };
    if (flow.hosts.length === 0) return;
    if (step.kind === 'block') await runBlock(flow, step);
    else if (step.kind === 'role') await runRole(flow, step);
    else if (isDue(flow.batch, step)) await runStep(flow, step);
  }
}

async function runStep(flow: Flow, task: Task): Promise<void> {
  if (task.action.name === META) return runMeta(flow, task, flushHandlers);
  const outcomes = await runTask(flow, task);
  if (!isInclude(task)) return;
  for (const { hosts, steps } of await loadBranches(flow, task, outcomes)) await runSteps({ ...flow, hosts }, steps);
}

async function runBlock(flow: Flow, { tasks, rescue, always }: Block): Promise<void> {
  const { batch } = flow;
  const takeFailing = (): string[] => flow.hosts.filter((host) => batch.isPresent(host) && batch.failing.delete(host));
  const inner = { ...flow, hasAlways: flow.hasAlways || always.length > 0 };
  await runSteps({ ...inner, isRescuable: flow.isRescuable || rescue.length > 0 }, tasks);
  if (rescue.length > 0) {
    const hosts = takeFailing();
    for (const host of hosts) if (batch.passingRescue.delete(host)) batch.fail(host, flow.isRescuable);
    await runSteps({ ...inner, hosts }, rescue);
  }
  if (always.length === 0) return;
  const failed = new Set(takeFailing());
  batch.failingAfterAlways.add(failed);
  await runSteps(flow, always);
  batch.failingAfterAlways.delete(failed);
  for (const host of failed) batch.failing.add(host);
}

async function runRole(flow: Flow, { role, tasks }: RoleBody): Promise<void> {
  const { batch } = flow;
  const { identity } = role;
  const hosts = flow.hosts.filter((host) => role.allowDuplicates || !batch.finishedRoles.get(identity)?.has(host));
  await runSteps({ ...flow, hosts }, tasks);
  for (const host of hosts) if (batch.leavingRole.get(host) === role) batch.leavingRole.delete(host);
  for (const host of batch.active(hosts)) {
    // A role whose every task was skipped may run again.
    if (batch.begunRoles.get(identity)?.has(host)) addTo(batch.finishedRoles, identity, host);
  }
}

/** Runs the notified handlers, in the order in which they are defined. */
export async function flushHandlers(flow: Flow): Promise<void> {
  const { batch } = flow;
  resolveNotifications(batch, flow.hosts);
  if (batch.notified.size === 0) return;
  const forced = batch.started.forcesHandlers ? flow.hosts.filter((host) => batch.failing.delete(host)) : [];
  for (const handler of batch.contents.handlers.flat()) {
    const notified = batch.notified.get(handler);
    if (!notified?.size) continue;
    const hosts = batch.active(flow.hosts).filter((host) => notified.delete(host));
    await runSteps({ ...flow, hosts }, [handler]);
  }
  for (const host of forced) batch.failing.add(host);
}
