// Brings one object to its state. In check mode the API server is asked for a dry run.
import type { Arguments, ArgumentSpecs } from '../../engine/argument-spec.js';
import { ModuleFailure } from '../../engine/module.js';
import { parseBoolean } from '../../values/boolean.js';
import { pyEquals } from '../../values/compare.js';
import type { Dict } from '../../values/value.js';
import { textFields } from '../support/records.js';
import {
  CONFLICT,
  NOT_FOUND,
  Refused,
  unlessRefused,
  UNSUPPORTED_TYPE,
  type ApiSession,
  type Call,
  type Resource,
} from './api/session.js';
import { appliedTo, withAppliedNote } from './client-apply.js';
import { textAt, withField, withoutFields } from './fields.js';

export const changeArguments = {
  state: { type: 'str', default: 'present', choices: ['absent', 'present', 'patched'] },
  force: { type: 'bool', default: false },
  merge_type: { type: 'str[]', choices: ['merge', 'strategic-merge'] },
  apply: { type: 'bool', default: false },
  server_side_apply: { type: 'dict' },
  delete_options: { type: 'dict' },
} as const satisfies ArgumentSpecs;

export interface Target {
  readonly api: ApiSession;
  readonly resource: Resource;
  readonly wanted: Dict;
  readonly isDryRun: boolean;
}

export interface Outcome {
  readonly changed: boolean;
  readonly method?: string;
  readonly before?: Dict | undefined;
  /** The object afterwards, or the server's word on its removal. */
  readonly result: Dict;
}

const MOST_CONFLICTS = 5;

export function pathOf({ resource }: Pick<Target, 'resource'>, object: Dict): string {
  return resource.path(textAt(object, 'metadata', 'namespace'), textAt(object, 'metadata', 'name') ?? '');
}

/** Without what a controller may change at any moment. */
export function essenceOf(object: Dict): Dict {
  return withoutFields(object, ['status', 'metadata.resourceVersion', 'metadata.managedFields']);
}

function write({ api, isDryRun }: Target, method: string, path: string, call: Call): Promise<Dict> {
  return api.send(method, path, { ...call, query: { ...call.query, dryRun: isDryRun ? 'All' : undefined } });
}

export async function removeObject(target: Target, found: Dict, options: Dict = new Map()): Promise<Outcome> {
  // With a body, the server heeds only the dry run that the body asks for.
  const body: Dict = new Map([...options, ['apiVersion', 'v1'], ['kind', 'DeleteOptions']]);
  if (target.isDryRun) body.set('dryRun', ['All']);
  const result = await write(target, 'DELETE', pathOf(target, found), { body }).catch(unlessRefused(NOT_FOUND));
  return { changed: result !== undefined, method: 'delete', before: found, result: result ?? new Map() };
}

async function patch(target: Target, types: readonly string[]): Promise<Dict> {
  const sending = write(target, 'PATCH', pathOf(target, target.wanted), {
    body: target.wanted,
    type: `application/${types[0]}-patch+json`,
  });
  // A custom resource knows no strategic merge.
  return types.length === 1
    ? sending
    : ((await sending.catch(unlessRefused(UNSUPPORTED_TYPE))) ?? patch(target, types.slice(1)));
}

function change(
  target: Target,
  found: Dict | undefined,
  args: Arguments<typeof changeArguments>,
): [method: string, sending: Promise<Dict>] {
  const { resource, wanted } = target;
  const create = (body: Dict): Promise<Dict> =>
    write(target, 'POST', resource.path(textAt(wanted, 'metadata', 'namespace')), { body });
  const replace = (body: Dict): Promise<Dict> => write(target, 'PUT', pathOf(target, wanted), { body });
  if (args.apply && args.server_side_apply) {
    const options = textFields('server_side_apply', args.server_side_apply, ['field_manager'], ['force_conflicts']);
    const query = {
      fieldManager: options.field_manager,
      force: String(parseBoolean(options.force_conflicts) ?? false),
    };
    return [
      'apply',
      write(target, 'PATCH', pathOf(target, wanted), { body: wanted, type: 'application/apply-patch+yaml', query }),
    ];
  }
  if (args.apply) return ['apply', found ? replace(appliedTo(found, wanted)) : create(withAppliedNote(wanted))];
  if (!found) return ['create', create(wanted)];
  if (!args.force)
    return ['update', patch(target, args.merge_type?.length ? args.merge_type : ['strategic-merge', 'merge'])];
  const version = textAt(wanted, 'metadata', 'resourceVersion') ?? textAt(found, 'metadata', 'resourceVersion')!;
  return ['replace', replace(withField(wanted, ['metadata', 'resourceVersion'], version))];
}

/** Undefined if the state is `patched` and there is no such object. */
export async function putObject(target: Target, args: Arguments<typeof changeArguments>): Promise<Outcome | undefined> {
  const { api, wanted, isDryRun } = target;
  const isNamed = textAt(wanted, 'metadata', 'name') !== undefined;
  if (!isNamed && !textAt(wanted, 'metadata', 'generateName'))
    throw new ModuleFailure(`The ${target.resource.kind} has no name: give name, generate_name or metadata.name`);
  for (let conflicts = 0; ; conflicts++) {
    const before = isNamed ? await api.get(pathOf(target, wanted)) : undefined;
    if (!before && args.state === 'patched') return undefined;
    const [method, sending] = change(target, before, args);
    try {
      const result = await sending;
      return { changed: !before || !pyEquals(essenceOf(before), essenceOf(result)), method, before, result };
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      // An earlier object or task may be about to make its namespace.
      if (isDryRun && !before && error.status === NOT_FOUND) return { changed: true, method, result: wanted };
      // Another host's task, or a controller, came between the look and the change.
      if (error.status !== CONFLICT || conflicts === MOST_CONFLICTS || args.server_side_apply) throw error;
    }
  }
}
