// What roles add to a task's variables. Every list runs from weakest to strongest.
import { allDependencies, type Role } from '../../playbook/tree.js';
import type { Dict } from '../../values/value.js';

export interface RoleLayers {
  readonly defaults: readonly Dict[];
  readonly vars: readonly Dict[];
  readonly params: readonly Dict[];
}

const filled = (layers: readonly Dict[]): Dict[] => layers.filter(({ size }) => size > 0);
const ownLayers = new WeakMap<Role, RoleLayers>();
const publicLayers = new WeakMap<readonly Role[], RoleLayers & { count: number }>();

/** For the tasks of this role. */
export function layersInside(role: Role): RoleLayers {
  let layers = ownLayers.get(role);
  if (!layers) {
    const dependencies = allDependencies(role);
    layers = {
      defaults: filled([...dependencies, ...role.parents, role].map(({ defaults }) => defaults)),
      vars: filled([
        ...role.parents.flatMap(({ vars, entryVars }) => [vars, entryVars]),
        ...dependencies.map(({ vars }) => vars),
        role.vars,
        role.entryVars,
      ]),
      params: filled([...role.parents, role].map(({ params }) => params)),
    };
    ownLayers.set(role, layers);
  }
  return layers;
}

/** For every task of a play with these public roles. The list grows when `include_role` is public. */
export function layersOfPlay(roles: readonly Role[]): RoleLayers {
  let layers = publicLayers.get(roles);
  if (layers?.count !== roles.length) {
    const all = roles.flatMap((role) => [...allDependencies(role), role]);
    const defaults = filled(all.map((role) => role.defaults));
    layers = { count: roles.length, defaults, vars: filled(all.map(({ vars }) => vars)), params: [] };
    publicLayers.set(roles, layers);
  }
  return layers;
}
