import type { ActivitySink } from '../core/events.js';
import type { ModuleProgram } from '../playbook/tree.js';
import type { Templar } from '../template/templar.js';
import type { Host, HostReader } from '../transport/host.js';
import type { ConnectionSettings, VariableReader } from '../transport/settings.js';
import type { PlainRecord } from '../values/plain.js';
import type { Dict, Value } from '../values/value.js';
import type { ArgumentRules, Arguments, ArgumentSpecs } from './argument-spec.js';

/** Asks the person at the terminal. */
export type Ask = (
  question: string,
  options: { readonly echo: boolean; readonly signal: AbortSignal },
) => Promise<string>;

/** What the modules that act on the run itself may do, on behalf of one task and host. */
export interface Controller {
  readonly verbosity: number;
  /** Undefined where nobody can answer. */
  readonly ask: Ask | undefined;
  /** A YAML or JSON file of the user's, with its templates unevaluated. */
  readData(path: string): Value;
  /** Each of these tells whether the inventory changed. */
  addHost(name: string, groups: readonly string[], variables: Dict): boolean;
  joinGroup(group: string, parents: readonly string[]): boolean;
  /** Work that goes on after the task. The run waits for it before it closes its connections. */
  inBackground(work: Promise<unknown>): void;
}

export interface ModuleContext {
  readonly controller: Controller;
  /** The inventory name of the host that `host` reaches: the delegate, if the task has one. */
  readonly hostName: string;
  /** Logs in at first use, with the task's become user, environment and abort signal applied. */
  readonly host: HostReader;
  /** How the task's own host is reached, even if the task has a delegate. For programs that log in themselves. */
  readonly ownConnection: () => ConnectionSettings;
  readonly templar: Templar;
  readonly checkMode: boolean;
  /** It runs as an `async` job, whose result has what a program wrote to stderr. */
  readonly isJob?: boolean;
  /** Whether diffs will be shown, and so are worth reading. */
  readonly diffMode: boolean;
  readonly signal: AbortSignal;
  /** Warnings, waits and transfers; `host` is filled in when it is left out. */
  readonly emit: ActivitySink;
}

export type ReadContext = Pick<ModuleContext, 'host' | 'checkMode' | 'diffMode' | 'emit'>;

export interface Diff {
  readonly before: string;
  readonly after: string;
  readonly beforeHeader?: string;
  readonly afterHeader?: string;
  /** Set where the headers name a host as well as a file. */
  readonly file?: { readonly host: string; readonly path: string };
  /** Text that a module has made itself, shown after the comparison. */
  readonly prepared?: string;
}

/** What a module found. With `apply` the task counts as changed, unless a result says `changed: false`. */
export interface Inspection {
  /** The task's return values when nothing is applied, as in check mode. `ansible_facts` become the host's facts. */
  readonly result?: PlainRecord;
  /** Read once `apply` has ended, so a module that learns its diffs by applying may add them then. */
  readonly diffs?: readonly Diff[];
  /** The `diff` of a registered result, where Ansible's module gives one in a form of its own, even without `--diff`. */
  readonly registeredDiff?: PlainRecord;
  /** Variables for the host, at the precedence of `set_fact` or `include_vars`; `ansible_facts` is then only shown. */
  readonly variables?: { readonly as: 'set' | 'set-and-cached' | 'included'; readonly values: Dict };
  /** Printed even without `-v`, as the message of `debug` is. */
  readonly isShown?: boolean;
  /** Makes the change. Its return values go on top of `result`. Never called in check mode. */
  readonly apply?: (host: Host) => Promise<PlainRecord | void>;
}

export interface Module<Specs extends ArgumentSpecs = ArgumentSpecs> extends ArgumentRules {
  /** The full name, such as `ansible.builtin.copy`. */
  readonly name: string;
  /** One sentence for the documentation. */
  readonly summary: string;
  readonly arguments: Specs;
  /** The action groups whose `module_defaults` it takes. */
  readonly groups?: readonly string[];
  /** The option that receives a free-form argument, as in `command: ls -l`. */
  readonly freeForm?: keyof Specs & string;
  /** The `dict` option that collects every option which is not declared, as `set_fact` needs. */
  readonly rest?: keyof Specs & string;
  /** Under the linear strategy it runs for the first host only, as `pause` and `add_host` do. */
  readonly runsOnce?: boolean;
  /** The `diff` of a registered result is a list, and not a single mapping. */
  readonly listsDiffs?: boolean;
  /** The message for an option that is given although the module lacks it, or is required and missing. */
  readonly refusals?: Readonly<Record<string, string>>;
  /** An option that it does not have gives a warning, and not a failure. */
  readonly passesOverOptions?: boolean;
  /**
   * Starts the reads that `inspect` is likely to begin with, so that a loop can make them for many items at once.
   * They are never answered. Only for a module whose every change goes through `run`.
   */
  firstReads?(args: Arguments<Specs>, context: ReadContext): Promise<unknown>;
  inspect(args: Arguments<Specs>, context: ModuleContext): Promise<Inspection>;
}

export function defineModule<const Specs extends ArgumentSpecs>(module: Module<Specs>): Module {
  return module as unknown as Module;
}

/** Fails the task with `msg` and further return values. */
export class ModuleFailure extends Error {
  constructor(
    message: string,
    readonly result: PlainRecord = {},
  ) {
    super(message);
  }
}

/** A task's `async` and `poll`. */
export interface AsyncOptions {
  readonly seconds: number;
  readonly poll: number;
  /** For the job's record, which is written in check mode too. */
  readonly host: Host;
  /** Starts the clock: the task's host and signal, which abort after `seconds`. */
  readonly limited: () => { readonly host: Host; readonly signal: AbortSignal };
}

/** What a module that is a program needs to know of its task. */
export interface ProgramSettings {
  /** The connection variables of the host that it runs on: the delegate, if the task has one. */
  readonly variable: VariableReader;
  /** Whether that host is the `localhost` which no inventory names. */
  readonly isImplicitLocalhost: boolean;
  /** `interpreter_python` of ansible.cfg. */
  readonly interpreterPython: string;
  readonly noLog: boolean;
}

/** Modules that are made when a task needs them. */
export interface ModuleAdapters {
  asynchronous(module: Module, options: AsyncOptions): Promise<Module>;
  fromProgram(program: ModuleProgram, settings: ProgramSettings): Promise<Module>;
}

/** Modules by full name, loaded when first used. An alias is a second key with the same loader. */
export type ModuleLoaders = Readonly<Record<string, () => Promise<Module>>>;
