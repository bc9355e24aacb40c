import type { PlaybookOptions, Run } from '../../engine/run.js';
import { INCLUDE_ROLE } from '../../playbook/module-names.js';
import { isSelected } from '../../playbook/tags.js';
import type { Play, Playbook, Step, Task } from '../../playbook/tree.js';
import { pyRepr, pyStr } from '../../values/text.js';
import type { Value } from '../../values/value.js';

export interface Listings {
  readonly listHosts?: boolean;
  readonly listTasks?: boolean;
  readonly listTags?: boolean;
}

type Resolve = (value: Value) => Value;

/** Ansible lists neither `rescue` nor `always`. */
function listedTasks(steps: readonly Step[]): Task[] {
  return steps.flatMap((step) => (step.kind === 'task' ? [step] : listedTasks(step.tasks)));
}

function tagNames(tags: readonly Value[], resolve: Resolve): string[] {
  return [...new Set(tags.map(resolve).flat().map(pyStr))].sort();
}

function taskName({ name, action, context: { role } }: Task): string {
  if (name === undefined) return pyStr(action.written);
  return role && action.name !== INCLUDE_ROLE ? `${role.fullName} : ${pyStr(name)}` : pyStr(name);
}

function listTasks(
  play: Play,
  resolve: Resolve,
  { tags = [], skipTags = [] }: PlaybookOptions,
  wanted: Listings,
): string[] {
  const tasks = listedTasks(play.sections.flat())
    .map((task) => ({ name: taskName(task), tags: tagNames(task.context.tags, resolve) }))
    .filter((task) => isSelected(task.tags, { tags, skipTags }));
  const taskLines = tasks.map((task) => `      ${task.name}\tTAGS: [${task.tags.join(', ')}]`);
  const allTags = tagNames(
    tasks.flatMap((task) => task.tags),
    resolve,
  );
  return [
    ...(wanted.listTasks ? ['    tasks:', ...taskLines] : []),
    ...(wanted.listTags ? [`      TASK TAGS: [${allTags.join(', ')}]`] : []),
  ];
}

/** The lines of `--list-hosts`, `--list-tasks` and `--list-tags`. */
export function listPlaybook(run: Run, { plays }: Playbook, options: PlaybookOptions, wanted: Listings): string[] {
  if (!wanted.listHosts && !wanted.listTasks && !wanted.listTags) return [];
  return plays.flatMap((play, index) => {
    const described = run.describe(play, options);
    const resolve: Resolve = (value) => described.resolve(value);
    const patterns = [resolve(play.hosts)].flat().map(pyStr);
    const tags = tagNames(play.context.tags, resolve).join(',');
    const hostLines = [
      `    pattern: ${pyRepr(patterns)}`,
      `    hosts (${described.hosts.length}):`,
      ...described.hosts.map((host) => `      ${host}`),
    ];
    return [
      `\n  play #${index + 1} (${patterns.join(',')}): ${described.name}\tTAGS: [${tags}]`,
      ...(wanted.listHosts ? hostLines : []),
      ...listTasks(play, resolve, options, wanted),
    ];
  });
}
