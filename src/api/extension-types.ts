// The public types of a program's own modules, filters and checks.
import type { Severity } from '../core/findings.js';

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json | undefined };

/** Written as a method, so that a filter may declare narrower parameters, such as `(text: string) => ...`. */
export type Filter = { filter(input: Json, ...args: Json[]): Json }['filter'];

export interface CommandResult {
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface CommandOptions {
  /** Secrets belong here, since other users of the host can see arguments. */
  readonly stdin?: string | undefined;
}

export interface HostReader {
  readonly name: string;
  /** Runs a program that changes nothing. No shell reads the words. An exit code other than 0 does not reject. */
  read(argv: readonly string[], options?: CommandOptions): Promise<CommandResult>;
}

export interface Host extends HostReader {
  /** Like `read`, for a program that changes the host. */
  run(argv: readonly string[], options?: CommandOptions): Promise<CommandResult>;
}

interface ArgumentTypes {
  str: string;
  bool: boolean;
  int: number;
  float: number;
  list: readonly Json[];
  dict: { readonly [key: string]: Json | undefined };
}

export interface ModuleArgument {
  readonly type: keyof ArgumentTypes;
  readonly required?: boolean;
  readonly default?: string | number | boolean;
  readonly choices?: readonly string[];
  /** The value never appears in results or events. */
  readonly secret?: boolean;
}

export type ModuleArguments = Readonly<Record<string, ModuleArgument>>;

type ArgumentValues<Declared extends ModuleArguments> = {
  readonly [Name in keyof Declared]:
    | ArgumentTypes[Declared[Name]['type']]
    | (Declared[Name] extends { required: true } | { default: unknown } ? never : undefined);
};

type ReturnValues = { readonly [name: string]: Json | undefined };

export interface Inspection {
  /** What `register` gets. */
  readonly result?: ReturnValues;
  readonly diffs?: readonly { readonly name: string; readonly before: string; readonly after: string }[];
  /** Present only if something differs; the task then counts as changed. It is not called in check mode. */
  readonly apply?: (host: Host) => Promise<ReturnValues | void>;
}

export interface Module<Declared extends ModuleArguments = ModuleArguments> {
  readonly arguments: Declared;
  /** Looks at the host. An error that it or `apply` throws fails the task with that message. */
  inspect(
    args: ArgumentValues<Declared>,
    context: { readonly host: HostReader; readonly signal: AbortSignal },
  ): Inspection | Promise<Inspection>;
}

/** A host of the cluster, as root. */
export interface CheckedHost extends HostReader {
  readonly roles: readonly ('etcd' | 'control-plane' | 'worker')[];
  /** What its services listen on. */
  readonly address: string;
  /** The resolved value of an inventory variable. */
  variable(name: string): Json | undefined;
}

export interface Problem {
  readonly message: string;
  readonly fix: string;
  /** `error` by default, which stops `apply`. */
  readonly severity?: Severity;
  readonly hosts?: readonly string[];
  readonly evidence?: readonly string[];
}

export interface Check {
  /** The code of its findings, by which `tsprov_waive` can name them. */
  readonly code: string;
  /** Gets the hosts that could be logged in to. */
  run(context: {
    readonly hosts: readonly CheckedHost[];
    readonly signal: AbortSignal;
  }): readonly Problem[] | Promise<readonly Problem[]>;
}
