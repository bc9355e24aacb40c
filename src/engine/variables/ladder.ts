import { resolve } from 'node:path';
import { InputError } from '../../core/errors.js';
import { isFile } from '../../core/local-paths.js';
import { formatPosition } from '../../core/source.js';
import { asList } from '../../playbook/fields.js';
import { findInSearchPath } from '../../playbook/locate.js';
import { UndefinedVariableError } from '../../template/errors.js';
import type { Templar } from '../../template/templar.js';
import { pyStr } from '../../values/text.js';
import { isDict, type Dict, type Value } from '../../values/value.js';
import { layersInside, layersOfPlay, type RoleLayers } from './role-layers.js';
import { hostLayer, type Layer, type Viewpoint } from './viewpoint.js';

const NO_ROLE: RoleLayers = { defaults: [], vars: [], params: [] };

function own(dicts: readonly (Dict | undefined)[]): Layer[] {
  return dicts
    .filter((values): values is Dict => values !== undefined && values.size > 0)
    .map((values) => ({ values }));
}

/** Ansible's variable precedence, weakest first. `templarOver` resolves the names of `vars_files`. */
export function ladder(viewpoint: Viewpoint, templarOver: (layers: readonly Layer[]) => Templar): Layer[] {
  const { run, store, host, play, context, playbookDir } = viewpoint;
  const record = host === undefined ? undefined : store.of(host);
  const ofPlay = play ? layersOfPlay(play.contents.publicRoles) : NO_ROLE;
  const ofRole = context?.role ? layersInside(context.role) : NO_ROLE;
  const inventoryLayers = host === undefined ? [] : run.inventory.variableLayers(host, playbookDir);
  const below = [
    ...own([viewpoint.defaults, ...ofPlay.defaults, ...ofRole.defaults]),
    ...inventoryLayers.map((values) => ({ values, isFromHost: (name: string) => run.addedFromHosts.has(name) })),
    ...(record && run.config.injectFactsAsVars ? [hostLayer(record.facts)] : []),
    ...own([context?.play.vars, play?.prompted]),
  ];
  const above = [
    ...own([...ofPlay.vars, ...ofRole.vars, ...(context?.vars ?? [])]),
    ...(record
      ? [{ values: record.included }, { values: record.set, isFromHost: (name: string) => !record.trusted.has(name) }]
      : []),
    ...own(ofRole.params),
    ...(context?.includeParams ?? []).filter(({ size }) => size > 0).map(includeLayer),
    ...own([run.extraVariables]),
    ...(viewpoint.locals ?? []),
  ];
  for (const entry of context?.play.varsFiles ?? []) {
    const values = readVarsFile(viewpoint, entry, templarOver([...below, ...own([run.extraVariables])]));
    below.push(...own([values]));
  }
  return [...below, ...above];
}

/** The dicts of include parameters whose loop item came from a host. */
const itemsFromHosts = new WeakSet<Dict>();

export function markFromHost(params: Dict): void {
  itemsFromHosts.add(params);
}

function includeLayer(values: Dict): Layer {
  return hostLayer(values, itemsFromHosts.has(values));
}

function readVarsFile({ run, store, host, context }: Viewpoint, entry: Value, templar: Templar): Dict | undefined {
  const { directory, position } = context!.play;
  let names: string[];
  try {
    names = asList(entry).map((name) => pyStr(templar.resolve(name)));
  } catch (error) {
    // A name may need facts, and is passed over until they are there.
    if (error instanceof UndefinedVariableError && (host === undefined || !store.hasFacts(host))) return undefined;
    throw error;
  }
  const path = names.map((name) => findInSearchPath([directory], 'vars', name)).find((found) => found && isFile(found));
  if (path === undefined) {
    const message = `The vars file ${names.map((name) => resolve(directory, name)).join(' or ')} was not found`;
    if (host !== undefined) run.templates.warn?.(`${formatPosition(position)}: ${message}`);
    return undefined;
  }
  const data = run.readData(path);
  if (data === null || isDict(data)) return data ?? undefined;
  if (Array.isArray(data) && data.every(isDict)) return new Map(data.flatMap((part) => [...part]));
  throw new InputError('A vars file must hold a mapping', {
    position: { file: path },
    fix: 'Write "name: value" lines.',
  });
}
