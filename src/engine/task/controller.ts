import { messageOf } from '../../core/errors.js';
import type { Controller } from '../module.js';
import type { TaskRun } from './task-run.js';

export function controllerFor({ execution: { run }, host, task }: TaskRun, argumentsFromHost: boolean): Controller {
  const { inventory } = run;
  const changeInventory = (change: () => boolean[]): boolean => {
    run.inventoryChanges.push(change);
    return change().includes(true);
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
    addHost(name, groups, variables) {
      if (argumentsFromHost) for (const variable of variables.keys()) run.addedFromHosts.add(variable);
      return changeInventory(() => [
        inventory.addHost(name, variables, task.position),
        ...groups.map((group) => inventory.addToGroup(name, inventory.validGroupName(group))),
      ]);
    },
    joinGroup(name, parents) {
      const group = inventory.validGroupName(name);
      return changeInventory(() => [
        // It may have left the inventory by a refresh, or be in the group through a child.
        inventory.host(host) !== undefined &&
          !inventory.groupsOf(host).includes(group) &&
          inventory.addToGroup(host, group),
        ...parents.map((parent) => inventory.addChild(inventory.validGroupName(parent), group, task.position)),
      ]);
    },
  };
}
