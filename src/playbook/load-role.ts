import { join, resolve, sep } from 'node:path';
import { InputError } from '../core/errors.js';
import { isDict, type Dict } from '../values/value.js';
import { checkPlugins, warnOfPythonPlugins } from './check-plugins.js';
import { insideFile } from './context.js';
import { asList, Fields } from './fields.js';
import { findRole, type RoleLocation } from './find-role.js';
import { ROLE_META_KEYWORDS } from './keywords.js';
import { loadHandlers, loadSteps, taskEntriesOf } from './load-tasks.js';
import { missingFile, type Loader } from './loader.js';
import { roleFiles } from './locate.js';
import { checkRequiredVersion } from './required-version.js';
import { readRoleEntry, type RolePart, type RoleRequest } from './role-request.js';
import { impliedTask } from './task.js';
import type { Role, Step, Task, TaskContext } from './tree.js';

export interface LoadedRole {
  readonly role: Role;
  /** Those of its dependencies, then its own. */
  readonly steps: readonly Step[];
}

/** Reads a role with its dependencies, and adds their handlers to `handlers`. `dependents` are the roles waiting for it. */
export function loadRole(
  loader: Loader,
  request: RoleRequest,
  outer: TaskContext,
  handlers: Task[][] = loader.contents.handlers,
  dependents: readonly string[] = [],
): LoadedRole {
  const location = findRole(loader.services, request, outer);
  if (dependents.includes(location.path)) {
    throw new InputError(`The role ${location.name} depends on itself`, {
      position: request.position,
      fix: 'Remove this dependency.',
    });
  }
  loader.services.library.addRole(location.path);
  warnOfPythonPlugins(loader.services, location.path);
  checkRequiredVersion(loader.services, join(location.path, '../..'));
  const meta = readMapping(loader, roleFiles(join(location.path, 'meta'), 'main')[0], "a role's metadata");
  meta.allowOnly(ROLE_META_KEYWORDS);
  const dependencies: Role[] = [];
  const role: Role = {
    ...location,
    defaults: readVariables(loader, partFiles(location, request, 'defaults')),
    vars: readVariables(loader, partFiles(location, request, 'vars')),
    entryVars: request.vars,
    params: request.params,
    parents: outer.role ? [...outer.role.parents, outer.role] : [],
    dependencies,
    identity: `${location.path}\n${request.signature}`,
    allowDuplicates: request.allowDuplicates ?? meta.flag('allow_duplicates', false),
  };
  checkPlugins(loader.services, [role.defaults, role.vars, role.entryVars, role.params]);
  const context = insideRole(outer, role, meta);
  const steps: Step[] = [];
  for (const entry of meta.items('dependencies', 'roles')) {
    const needed = readRoleEntry(loader, entry, context);
    const dependency = loadRole(loader, needed.request, needed.context, handlers, [...dependents, role.path]);
    dependencies.push(dependency.role);
    steps.push(...dependency.steps);
  }
  if (request.isPublic) loader.contents.publicRoles.push(role);
  for (const file of partFiles(role, request, 'handlers'))
    handlers.push(loadHandlers(loader, taskEntriesOf(loader, file), insideFile(context, file, request.position)));
  const tasks = [...validationTask(loader, request, context, meta), ...loadOwnTasks(loader, request, role, context)];
  return { role, steps: [...steps, { kind: 'role', role, tasks }] };
}

function loadOwnTasks(loader: Loader, request: RoleRequest, role: Role, context: TaskContext): Step[] {
  return partFiles(role, request, 'tasks').flatMap((file) =>
    loadSteps(loader, taskEntriesOf(loader, file), insideFile(context, file, request.position)),
  );
}

function insideRole(outer: TaskContext, role: Role, meta: Fields): TaskContext {
  const collections = [...asList(role.collection), ...asList(meta.get('collections'))];
  const keywords = collections.length > 0 ? new Map(outer.keywords).set('collections', collections) : outer.keywords;
  return { ...outer, role, keywords };
}

function partFiles({ name, path }: RoleLocation, { from, position }: RoleRequest, part: RolePart): string[] {
  const wanted = from[part];
  if (wanted !== undefined && !resolve(path, part, wanted).startsWith(resolve(path) + sep)) {
    const message = `The role ${name} cannot load ${wanted}, as it is not inside the expected role path ${path}`;
    throw new InputError(message, { position, fix: `Name a file in the role's ${part} folder.` });
  }
  const files = roleFiles(join(path, part), wanted ?? 'main', part === 'defaults' || part === 'vars');
  if (files.length > 0 || wanted === undefined) return files;
  throw missingFile(`Could not find specified file in role ${name}: ${part}/${wanted}`, position);
}

function readMapping({ services }: Loader, file: string | undefined, what: string): Fields {
  const data = file === undefined ? null : services.readData(file);
  const isEmpty = data === null || (Array.isArray(data) && data.length === 0);
  return new Fields({ value: isEmpty ? new Map() : data, position: { file: file ?? '' } }, what);
}

function readVariables(loader: Loader, files: readonly string[]): Dict {
  const layers = files.map((file) => readMapping(loader, file, 'a mapping of variables').dict);
  if (layers.length === 1) return layers[0]!;
  const merged: Dict = new Map();
  for (const layer of layers) for (const [name, value] of layer) merged.set(name, value);
  return merged;
}

/** The check of the role's argument specification, if it has one for this entry point. */
function validationTask(loader: Loader, request: RoleRequest, context: TaskContext, meta: Fields): Task[] {
  const { name, path } = context.role!;
  const [file] = roleFiles(join(path, 'meta'), 'argument_specs');
  const holder = file === undefined ? meta : readMapping(loader, file, 'argument specifications');
  const specs = holder.mapping('argument_specs', 'a mapping of entry points');
  const entryPoint = request.from.tasks ?? 'main';
  if (!request.validates || !isDict(specs.get(entryPoint))) return [];
  const spec = specs.mapping(entryPoint, 'an argument specification');
  const description = spec.text('short_description');
  const task = {
    name: `Validating arguments against arg spec '${entryPoint}'${description ? ` - ${description}` : ''}`,
    tags: ['always'],
    'ansible.builtin.validate_argument_spec': {
      argument_spec: spec.get('options') ?? {},
      provided_arguments: request.params,
      validate_args_context: { type: 'role', name, argument_spec_name: entryPoint, path },
    },
  };
  return [impliedTask(loader.services, task, context, spec.position)];
}
