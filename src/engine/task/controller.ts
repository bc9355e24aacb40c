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
