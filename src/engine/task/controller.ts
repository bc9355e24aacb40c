import { messageOf } from '../../core/errors.js';
import type { Controller } from '../module.js';
import type { TaskRun } from './task-run.js';

export function controllerFor({ execution: { run }, host, task }: TaskRun): Controller {
  const { inventory } = run;
  const reconciled = (changes: readonly boolean[]): boolean => {
    const changed = changes.includes(true);
    if (changed) inventory.reconcile();
    return changed;
  };
  return {
    verbosity: run.config.verbosity,
    ask: run.ask,
    readData: (path) => run.readData(path),
    inBackground(work) {
      const ended: Promise<unknown> = work
        .catch((error: unknown) => run.emit({ type: 'warning', host, message: `A job was lost: ${messageOf(error)}` }))
        .finally(() => run.background.delete(ended));
      run.background.add(ended);
    },
    addHost: (name, groups, variables) =>
      reconciled([
        inventory.addHost(name, variables, task.position),
        ...groups.map((group) => inventory.addToGroup(name, group)),
      ]),
    joinGroup: (group, parents) =>
      reconciled([
        inventory.addToGroup(host, group),
        ...parents.map((parent) => inventory.addChild(parent, group, task.position)),
      ]),
  };
}
