import { dirname } from 'node:path';
import { pyStr } from '../values/text.js';
import { isDict, TemplateString, trustedText, type Dict, type Value } from '../values/value.js';
import { checkPlugins } from './check-plugins.js';
import { collectionOfPlaybooks } from './collections.js';
import { collectionsOf, emptyContext, inherit } from './context.js';
import { asList, didYouMean, Fields, type Located } from './fields.js';
import { HOST_ORDERS, PLAY_KEYWORDS, PROMPT_KEYWORDS, STRATEGIES } from './keywords.js';
import { loadRole } from './load-role.js';
import { loadHandlers, loadSteps } from './load-tasks.js';
import type { Loader, LoaderServices } from './loader.js';
import { readRoleEntry } from './role-request.js';
import { impliedTask } from './task.js';
import type { Condition, Play, PlaySettings, Step, Task, TaskContext, VariablePrompt } from './tree.js';

/** What `import_playbook` passes on to the plays that it imports. */
export interface Imported {
  readonly vars: Dict;
  readonly when: readonly Condition[];
  readonly tags: readonly Value[];
}

export function loadPlay(services: LoaderServices, entry: Located, imported: Imported): Play {
  const fields = new Fields(entry, 'a Play');
  fields.allowOnly(PLAY_KEYWORDS);
  const settings = readSettings(fields, imported);
  checkPlugins(services, settings.vars);
  const user = fields.get('user');
  if (user !== undefined && fields.has('remote_user'))
    throw fields.error('user', "both 'user' and 'remote_user' are set for this play.", "Remove 'user'.");
  const keywords: TaskContext['keywords'] = new Map(user === undefined ? [] : [['remote_user', user]]);
  const handlerContext = withOwnCollection(inherit({ ...emptyContext(settings), keywords, tags: imported.tags }, fields));
  const context = { ...handlerContext, when: imported.when };

  const loader: Loader = { services, contents: { publicRoles: [], handlers: [] } };
  // These come first, even before those of a role that one of them imports.
  const ofRoles: Task[][] = [];
  const roles = fields.items('roles', 'roles').flatMap((role) => {
    const { request, context: roleContext } = readRoleEntry(loader, role, context);
    return loadRole(loader, { ...request, isPublic: !services.privateRoleVars }, roleContext, ofRoles).steps;
  });
  loader.contents.handlers.unshift(
    ...ofRoles,
    loadHandlers(loader, fields.items('handlers', 'handlers'), handlerContext),
  );
  const load = (key: string): Step[] => loadSteps(loader, fields.items(key, 'tasks'), context);
  const sections = [load('pre_tasks'), [...roles, ...load('tasks')], load('post_tasks')];
  return { ...settings, ...loader.contents, context, sections, gatherTask: gatherTask(services, fields, context) };
}

/** A collection's playbook reaches that collection's roles and modules by their short names. */
function withOwnCollection(context: TaskContext): TaskContext {
  const [own, listed] = [collectionOfPlaybooks(context.play.directory), collectionsOf(context)];
  if (own === undefined || listed.includes(own)) return context;
  return { ...context, keywords: new Map(context.keywords).set('collections', [own, ...listed]) };
}

function readSettings(fields: Fields, imported: Imported): PlaySettings {
  const hosts = fields.get('hosts');
  const patterns = asList(hosts);
  if (
    hosts === undefined ||
    hosts === '' ||
    patterns.length === 0 ||
    patterns.some((item) => item === null || isDict(item))
  ) {
    const lead =
      hosts !== undefined && patterns.length === 0 ? 'Hosts list cannot be empty. Please check your playbook. ' : '';
    throw fields.error(
      'hosts',
      `${lead}The play needs 'hosts': a pattern, or a list of them`,
      'Add "hosts: all", say.',
    );
  }
  const vars = new Map([...fields.variables(), ...imported.vars]);
  const needs = vars.get('tsprov_needs');
  return {
    name: fields.get('name') ?? trustedText(patterns.map(pyStr).join(','), fields.position),
    hosts,
    position: fields.position,
    directory: dirname(fields.position.file),
    vars,
    varsFiles: asList(fields.get('vars_files')),
    prompts: asList(fields.get('vars_prompt')).map((value) =>
      readPrompt({ value, position: fields.positionOf('vars_prompt') }),
    ),
    strategy: readChoice(fields, 'strategy', STRATEGIES),
    order: readChoice(fields, 'order', HOST_ORDERS),
    serial: fields.get('serial'),
    maxFailPercentage: fields.get('max_fail_percentage'),
    forceHandlers: fields.get('force_handlers'),
    gatherFacts: fields.get('gather_facts'),
    needs: needs === undefined ? undefined : asList(needs).map(pyStr),
  };
}

function readChoice(fields: Fields, key: string, choices: ReadonlySet<string>): Value | undefined {
  const value = fields.get(key);
  if (value === undefined || value instanceof TemplateString) return value;
  const choice = pyStr(value).replace(/^ansible\.builtin\./, '');
  if (choices.has(choice)) return choice;
  const fix = didYouMean(choice, choices) ?? `Use one of ${[...choices].join(', ')}.`;
  throw fields.error(key, `The ${key} '${choice}' is not supported`, fix);
}

function readPrompt(entry: Located): VariablePrompt {
  const fields = new Fields(entry, 'an entry of vars_prompt');
  const name = fields.text('name');
  if (name === undefined)
    throw fields.error('name', "Invalid vars_prompt data structure, missing 'name' key", 'Name its variable.');
  fields.allowOnly(PROMPT_KEYWORDS);
  return {
    name,
    prompt: fields.get('prompt'),
    default: fields.get('default'),
    isPrivate: fields.flag('private', true),
    confirm: fields.flag('confirm', false),
    unsafe: fields.flag('unsafe', false),
    encrypt: fields.text('encrypt'),
    salt: fields.get('salt'),
    saltSize: fields.get('salt_size'),
  };
}

function gatherTask(services: LoaderServices, fields: Fields, context: TaskContext): Task {
  const task = {
    name: 'Gathering Facts',
    tags: context.tags.length === 0 ? ['always'] : [],
    run_once: false,
    'ansible.builtin.setup': {
      gather_subset: fields.get('gather_subset'),
      gather_timeout: fields.get('gather_timeout'),
      fact_path: fields.get('fact_path'),
    },
  };
  return { ...impliedTask(services, task, context, fields.position), isGathering: true };
}
