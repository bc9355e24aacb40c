import { InputError } from '../../core/errors.js';
import { readArguments, takesFreeForm } from '../../playbook/action.js';
import { CORE_COLLECTION, splitFullName } from '../../playbook/collections.js';
import { collectionsOf } from '../../playbook/context.js';
import { findModule } from '../../playbook/find-module.js';
import { FREE_FORM } from '../../playbook/key-value.js';
import { pyStr } from '../../values/text.js';
import { isDict, VaultString, type Dict, type Value } from '../../values/value.js';
import type { Module } from '../module.js';
import type { VariableScope } from '../variables/scope.js';
import { withoutOmitted } from './omitted.js';
import type { TaskRun } from './task-run.js';

const GROUP = 'group/';

export interface GivenArguments {
  readonly values: Dict;
  readonly fromHost: boolean;
}

/** The groups and modules that this one stands for, and whose defaults it takes too. */
function standsFor({ name, groups }: Module, scope: VariableScope): string[] {
  if (groups) return groups.map((group) => `group/${group}`);
  if (name === 'ansible.builtin.setup') return ['ansible.builtin.gather_facts'];
  if (name === 'ansible.builtin.gather_facts') return ['ansible.builtin.setup'];
  const facts = name === 'ansible.builtin.package' ? scope.lookup('ansible_facts') : undefined;
  return isDict(facts) && facts.has('pkg_mgr') ? [`ansible.builtin.${pyStr(facts.get('pkg_mgr')!)}`] : [];
}

function isInGroup({ task, execution }: TaskRun, { name }: Module, group: string): boolean {
  const [own] = splitFullName(name) ?? [];
  const homes = [...(own ? [own] : []), ...collectionsOf(task.context), CORE_COLLECTION];
  const groups = splitFullName(group) ? [group] : homes.map((collection) => `${collection}.${group}`);
  return groups.some((each) =>
    execution.services.library.collections.groupHas(each, own ? name : `ansible.legacy.${name}`),
  );
}

function defaultsFor(taskRun: TaskRun, module: Module): Dict {
  const { task, execution, scope } = taskRun;
  const { moduleNames } = execution.services;
  const { name = module.name, program, written: used } = task.action;
  const entries = task.context.moduleDefaults.flatMap((defaults) => [...defaults]);
  const defaultsOf = (wanted: string): [Value, Value][] => {
    const isWanted = ([key]: [Value, Value]): boolean => {
      if (wanted.startsWith(GROUP)) return key === wanted;
      if (!program) return (moduleNames.resolve(pyStr(key), collectionsOf(task.context)) ?? key) === wanted;
      // A program may be named without its collection.
      const names = [wanted, wanted.replace(/\w+\.\w+\./, ''), ...(wanted === name ? [used] : [])];
      return names.includes(pyStr(key).replace(/^ansible\.legacy\./, ''));
    };
    const written = entries.findLast(isWanted)?.[1] ?? null;
    const defaults = isDict(written) ? written : scope.templar.resolve(written);
    return isDict(defaults) ? [...defaults] : [];
  };
  const groups = entries
    .map(([key]) => pyStr(key))
    .filter((key) => key.startsWith(GROUP) && isInGroup(taskRun, module, key.slice(GROUP.length)));
  return new Map([...groups, ...standsFor(module, scope), module.name, name].flatMap(defaultsOf));
}

/** The `module_defaults` of a module that the task calls on its own account, by the name `written`. */
export function resolveDefaults(taskRun: TaskRun, module: Module, written: string): Dict {
  const { task, execution, scope } = taskRun;
  const action = {
    ...findModule(execution.services, written, task.context, task.position),
    written,
    args: new Map(),
    templatedArgs: undefined,
  };
  return withoutOmitted(
    scope.templar.resolve(defaultsFor({ ...taskRun, task: { ...task, action } }, module)),
    scope,
  ) as Dict;
}

/** Arguments given as one template. Text that it gives is split into options, but never evaluated again. */
function templatedArguments({ task, scope }: TaskRun): GivenArguments {
  const { templatedArgs, written } = task.action;
  if (!templatedArgs) return { values: new Map(), fromHost: false };
  const { value, fromHost } = scope.templar.resolveTraced(templatedArgs);
  if (isDict(value)) return { values: value, fromHost };
  const options = readArguments(pyStr(written), value, task.position);
  const stray = options.get(FREE_FORM);
  if (stray !== undefined && task.action.name !== undefined && !takesFreeForm(task.action.name)) {
    const fix = 'Make it a mapping, or write name=value.';
    throw new InputError(`invalid or malformed argument: '${pyStr(stray)}'`, { position: task.position, fix });
  }
  return { values: new Map(Array.from(options, ([key, item]) => [pyStr(key), pyStr(item)])), fromHost };
}

/** The task's arguments with `module_defaults` below them, templates resolved and `omit` taken out. */
export function resolveArguments(taskRun: TaskRun, module: Module | undefined): GivenArguments {
  const { task, scope } = taskRun;
  const whole = templatedArguments(taskRun);
  let { fromHost } = whole;
  const expression = [...whole.values.keys()].map(pyStr).find((key) => module?.arguments[key]?.untemplated);
  if (fromHost && expression !== undefined) {
    throw new InputError(`'${expression}' is made of text from a host, and so cannot be evaluated`, {
      position: task.position,
      fix: `Write '${expression}' in the task itself.`,
    });
  }
  const resolveAll = (written: Dict | undefined): [Value, Value][] =>
    Array.from(written ?? [], ([writtenKey, value]) => {
      const key = pyStr(scope.templar.resolve(writtenKey));
      if (module ? module.arguments[key]?.untemplated : key === 'apply') return [key, value];
      // What becomes a variable keeps track of where it came from.
      if (!module?.rest) return [key, scope.templar.resolve(value)];
      // A `!vault` value stays encrypted until it is used.
      if (value instanceof VaultString && module.name === 'ansible.builtin.set_fact') return [key, value];
      // Ansible never evaluates again what was made with the item of a `with_` loop.
      const traced = (task.loop?.lookup ? scope : scope.storing()).templar.resolveTraced(value);
      fromHost ||= traced.fromHost;
      return [key, traced.value];
    });
  const given = [...whole.values, ...resolveAll(task.action.args)];
  const defaults = resolveAll(module && defaultsFor(taskRun, module));
  return { values: withoutOmitted(new Map([...defaults, ...given]), scope) as Dict, fromHost };
}
