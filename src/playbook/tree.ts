import type { InputError } from '../core/errors.js';
import type { SourcePosition } from '../core/source.js';
import type { Dict, TemplateString, Value } from '../values/value.js';
import type { AnsibleCore } from '../core/ansible-core.js';
import type { InheritedKeyword } from './keywords.js';
import type { Library } from './library.js';

/** One entry of `when`, `until`, `changed_when` or `failed_when`. */
export interface Condition {
  readonly test: Value;
  readonly position: SourcePosition;
}

/** All that a task takes from the play, roles, blocks and imports around it. Lists run from the outside in. */
export interface TaskContext {
  readonly play: PlaySettings;
  readonly role: Role | undefined;
  /** The nearest value of each keyword. */
  readonly keywords: ReadonlyMap<InheritedKeyword, Value>;
  /** The values that a template hides, nearest first. They count where it gives `omit`. */
  readonly hiddenKeywords: ReadonlyMap<InheritedKeyword, readonly Value[]>;
  readonly when: readonly Condition[];
  readonly tags: readonly Value[];
  readonly environment: readonly Value[];
  readonly moduleDefaults: readonly Dict[];
  readonly vars: readonly Dict[];
  /** The `vars` of dynamic includes, which outrank `set_fact`. */
  readonly includeParams: readonly Dict[];
  /** The task files that were imported or included on the way here. */
  readonly files: readonly string[];
  readonly isHandler: boolean;
}

/** A module that is a file: of a `library` folder, or of an installed collection. */
export interface ModuleProgram {
  /** With its collection's name in front, if it is in one. */
  readonly name: string;
  readonly path: string;
  /** Set if it imports Ansible's support code. */
  readonly core: AnsibleCore | undefined;
  readonly library: Library;
}

/** What a module's name stands for: one of these three. */
export interface FoundModule {
  /** The full name of a module that tsprov has. */
  readonly name?: string;
  readonly program?: ModuleProgram;
  /** Why a module that is installed cannot run. */
  readonly refusal?: InputError;
}

/** If the name is a template, it stands for nothing yet. */
export interface Action extends FoundModule {
  /** The module's name as the user wrote it. A template is resolved for each host. */
  readonly written: string | TemplateString;
  /** A free-form argument is under `_raw_params`. */
  readonly args: Dict;
  /** Arguments given as one template; `args` outrank them. */
  readonly templatedArgs: TemplateString | undefined;
}

export interface Loop {
  /** The NAME of `with_NAME`; undefined for `loop`. */
  readonly lookup: string | undefined;
  readonly terms: Value;
  readonly control: Dict;
  readonly breakWhen: readonly Condition[];
}

export interface Task {
  readonly kind: 'task';
  readonly name: Value | undefined;
  readonly action: Action;
  /** The task with which a play gathers facts. */
  readonly isGathering?: boolean;
  /** With the task's own keywords. */
  readonly context: TaskContext;
  /** Without them: what the tasks of a dynamic include start from. */
  readonly outerContext: TaskContext;
  readonly vars: Dict;
  readonly position: SourcePosition;
  readonly loop: Loop | undefined;
  readonly register: string | undefined;
  readonly until: readonly Condition[];
  readonly retries: Value | undefined;
  readonly delay: Value | undefined;
  readonly changedWhen: readonly Condition[];
  readonly failedWhen: readonly Condition[];
  readonly async: Value | undefined;
  readonly poll: Value | undefined;
  readonly listen: readonly string[];
}

export interface Block {
  readonly kind: 'block';
  readonly tasks: readonly Step[];
  readonly rescue: readonly Step[];
  readonly always: readonly Step[];
}

/** The tasks of one role, without those of its dependencies. */
export interface RoleBody {
  readonly kind: 'role';
  readonly role: Role;
  readonly tasks: readonly Step[];
}

export type Step = Task | Block | RoleBody;

/** One use of a role. */
export interface Role {
  readonly name: string;
  /** With the collection's name in front, if the role is in one. */
  readonly fullName: string;
  readonly path: string;
  readonly collection: string | undefined;
  readonly defaults: Dict;
  /** From `vars/`. */
  readonly vars: Dict;
  /** The `vars` keyword of the entry that names the role. */
  readonly entryVars: Dict;
  readonly params: Dict;
  /** The roles that depend on this one or include it, outermost first. */
  readonly parents: readonly Role[];
  readonly dependencies: readonly Role[];
  /** Equal for the uses that count as duplicates of each other. */
  readonly identity: string;
  readonly allowDuplicates: boolean;
}

/** What loading a role adds to the play around it. */
export interface PlayContents {
  /** The roles whose defaults and variables the whole play sees. */
  readonly publicRoles: Role[];
  /** In the order in which they run. A name refers to its first handler in the last list that has it. */
  readonly handlers: Task[][];
}

export interface VariablePrompt {
  readonly name: string;
  readonly prompt: Value | undefined;
  readonly default: Value | undefined;
  readonly isPrivate: boolean;
  readonly confirm: boolean;
  readonly unsafe: boolean;
  readonly encrypt: string | undefined;
  readonly salt: Value | undefined;
  readonly saltSize: Value | undefined;
}

export interface PlaySettings {
  /** The hosts pattern, if the play has no name. */
  readonly name: Value;
  readonly hosts: Value;
  readonly position: SourcePosition;
  /** The folder of the file that holds the play. */
  readonly directory: string;
  readonly vars: Dict;
  /** Each entry is a file, or a list of which the first that exists is read. */
  readonly varsFiles: readonly Value[];
  readonly prompts: readonly VariablePrompt[];
  readonly strategy: Value | undefined;
  readonly serial: Value | undefined;
  readonly order: Value | undefined;
  readonly maxFailPercentage: Value | undefined;
  readonly forceHandlers: Value | undefined;
  readonly gatherFacts: Value | undefined;
  /** `tsprov_needs`: the names of the plays to wait for. Undefined waits for all earlier ones. */
  readonly needs: readonly string[] | undefined;
}

export interface Play extends PlaySettings, PlayContents {
  readonly context: TaskContext;
  readonly gatherTask: Task;
  /** `pre_tasks`, then roles and `tasks`, then `post_tasks`. Handlers run after each. */
  readonly sections: readonly (readonly Step[])[];
}

export interface Playbook {
  readonly path: string;
  readonly plays: readonly Play[];
}

/** Every task in the order in which it is written. */
export function* tasksIn(steps: readonly Step[]): Generator<Task> {
  for (const step of steps) {
    if (step.kind === 'task') yield step;
    else yield* tasksIn(step.kind === 'role' ? step.tasks : [...step.tasks, ...step.rescue, ...step.always]);
  }
}

/** Direct and indirect dependencies, each before the role that needs it. */
export function allDependencies(role: Role): Role[] {
  return role.dependencies.flatMap((dependency) => [...allDependencies(dependency), dependency]);
}
