import { Command, CommanderError } from 'commander';
import type { Outcome } from '../../operations/open-cluster.js';
import type { RunOptions } from '../../operations/open-run.js';
import type { Plan } from '../../operations/plan.js';
import { Secrets } from '../../operations/secrets.js';
import { withBundle } from '../../operations/with-bundle.js';
import { formatFindings } from '../../report/cluster/findings.js';
import { progressView } from '../../report/cluster/progress.js';
import { painterFor, widthOf, type Paint } from '../../report/style.js';
import { BAD_USAGE, type Subcommand } from '../dispatch.js';
import { addRunOptions, runOptionsFrom, type RunFlags } from '../flags/run.js';
import { confirmAtTerminal } from '../terminal/confirm.js';
import { INTERRUPTED, interruptSignal } from '../terminal/interrupt.js';
import { examples } from './new-command.js';
import { addOutputOptions, RunOutputs, STDOUT, type OutputFlags } from './run-outputs.js';
import { findingsOf } from '../../core/errors.js';

export const EXIT = { ok: 0, findings: 1, usage: BAD_USAGE, interrupted: INTERRUPTED } as const;

export interface ClusterFlags extends RunFlags, OutputFlags {
  readonly json?: boolean;
  readonly yes?: boolean;
  readonly bundle?: string;
}

/** One cluster command: its own flags, the operation that it calls, and how its outcome reads. */
export interface ClusterCommand<Flags, Result extends Outcome> {
  readonly name: string;
  readonly summary: string;
  readonly example: string;
  /** Whether it may install something, and so takes `--bundle`. */
  readonly installs?: boolean;
  addFlags?(command: Command): void;
  /** Why these flags do not go together. */
  misuse?(flags: Flags): string | undefined;
  /** `words` are the arguments that `addFlags` has declared. */
  run(options: RunOptions, flags: Flags, words: string[]): Promise<Result>;
  /** The lines above the findings. */
  describe?(outcome: Result, paint: Paint, width: number, flags: Flags): string[];
  /** Whether `describe` shows the findings itself. */
  readonly describesFindings?: boolean;
  /** For the HTML page of a command that only says what would change. */
  planned?(): Plan;
  /** If the flags ask for it: a form of the outcome that has stdout to itself, as `--json` has. */
  document?(flags: Flags): ((outcome: Result) => string) | undefined;
  /** Whether the command writes this `--report` file itself, in the place of the HTML page. */
  writesReport?(file: string): boolean;
  /** The last lines, below the findings. */
  conclude(outcome: Result, paint: Paint, elapsedMs: number): string[];
  /** For an outcome that is ok; 0 by default. */
  exitCode?(outcome: Result, flags: Flags): number;
}

/** What all cluster commands share: Ansible's flags, progress, `--json`, findings and the exit code. */
export async function runClusterCommand<Flags, Result extends Outcome>(
  definition: ClusterCommand<Flags, Result>,
  argv: string[],
): Promise<number> {
  const command = new Command(`tsprov ${definition.name}`).description(definition.summary).exitOverride();
  definition.addFlags?.(command);
  if (definition.installs)
    command.option('--bundle <file>', 'download and pull nothing: use this file from `tsprov bundle`');
  addOutputOptions(addRunOptions(command))
    .option('--json', 'print one JSON object; progress goes to stderr')
    .option('--yes', 'answer yes to every question')
    .addHelpText('after', examples(definition.example));
  try {
    command.parse(argv, { from: 'user' });
    const { json, events, bundle } = command.opts<ClusterFlags>();
    const misuse = definition.misuse?.(command.opts() as Flags);
    if (misuse) command.error(`error: ${misuse}`);
    // An unset shell variable must not make an offline run download.
    if (bundle === '') command.error('error: --bundle needs a file');
    if (json && events === STDOUT) command.error('error: --json and --events - both need stdout; give --events a file');
    if (events === STDOUT && definition.document?.(command.opts() as Flags))
      command.error('error: this output and --events - both need stdout; give --events a file');
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    throw error;
  }
  const flags = command.opts() as ClusterFlags & Flags;
  const document = definition.document?.(flags);
  const screen = flags.json || document || flags.events === STDOUT ? process.stderr : process.stdout;
  const report = flags.report !== undefined && definition.writesReport?.(flags.report) ? undefined : flags.report;
  let options: RunOptions;
  let outputs: RunOutputs | undefined;
  try {
    outputs = new RunOutputs(command.name(), { ...flags, report });
    const given = withBundle(await runOptionsFrom(flags), flags.bundle);
    // Diffs cost extra reads, so they are made only for the page.
    options = { ...given, config: { ...given.config, diffAlways: given.config.diffAlways || report !== undefined } };
  } catch (error) {
    const refusal = { ok: false, findings: findingsOf(error) };
    outputs?.finish(refusal, screen);
    if (flags.json) printJson(refusal);
    else print(formatFindings(refusal.findings, painterFor(screen)), screen);
    return EXIT.findings;
  }
  const signal = interruptSignal();
  const progress = await progressView(screen);
  const ask: RunOptions['confirm'] = (losses) => progress.pause(() => confirmAtTerminal(losses, signal));
  const confirm = flags.yes ? () => true : process.stdin.isTTY ? ask : undefined;
  const emit: RunOptions['emit'] = (event): void => progress.show(watched.secrets.removeFromEvent(event));
  const watched = outputs.watch({ ...options, emit, signal, confirm, secrets: new Secrets() });
  const result = await definition.run(watched, flags, command.args).finally(() => progress.end());
  const outcome = { ...result, findings: result.findings.map((found) => watched.secrets.removeFromFinding(found)) };
  if (flags.json) printJson(outcome);
  else if (document) process.stdout.write(document(outcome));
  else print(outcomeLines(definition, outcome, flags, screen), screen);
  const isWritten = outputs.finish(result, screen, definition.planned?.());
  if (outcome.ok && isWritten) return definition.exitCode?.(outcome, flags) ?? EXIT.ok;
  return signal.aborted ? EXIT.interrupted : EXIT.findings;
}

export function asSubcommand<Flags, Result extends Outcome>(definition: ClusterCommand<Flags, Result>): Subcommand {
  const main = (argv: string[]): Promise<number> => runClusterCommand(definition, argv);
  return { summary: definition.summary, load: () => Promise.resolve({ main }) };
}

function outcomeLines<Flags, Result extends Outcome>(
  definition: ClusterCommand<Flags, Result>,
  outcome: Result,
  flags: Flags,
  screen: NodeJS.WriteStream,
): string[] {
  const paint = painterFor(screen);
  const parts = [
    definition.describe?.(outcome, paint, widthOf(screen), flags) ?? [],
    definition.describesFindings ? [] : formatFindings(outcome.findings, paint),
    definition.conclude(outcome, paint, performance.now()),
  ];
  return parts.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}

function printJson(outcome: Outcome): void {
  print([JSON.stringify(outcome, null, 2)], process.stdout);
}

function print(lines: readonly string[], stream: NodeJS.WriteStream): void {
  stream.write(lines.map((line) => `${line}\n`).join(''));
}
