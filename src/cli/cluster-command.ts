import { Command, CommanderError } from 'commander';
import { findingsOf } from '../cluster/checks/check.js';
import type { Outcome } from '../operations/open-cluster.js';
import type { RunOptions } from '../operations/open-run.js';
import { formatFindings } from '../report/cluster/findings.js';
import { progressView } from '../report/cluster/progress.js';
import { painterFor, type Paint } from '../report/cluster/style.js';
import { addRunOptions, runOptionsFrom, type RunFlags } from './common-options.js';
import { confirmAtTerminal } from './confirm.js';
import type { Subcommand } from './dispatch.js';
import { interruptSignal } from './interrupt.js';

export const EXIT = { ok: 0, findings: 1, usage: 2, interrupted: 130 } as const;

export interface ClusterFlags extends RunFlags {
  readonly json?: boolean;
  readonly yes?: boolean;
}

/** One cluster command: its own flags, the operation that it calls, and how its outcome reads. */
export interface ClusterCommand<Flags, Result extends Outcome> {
  readonly name: string;
  readonly summary: string;
  readonly example: string;
  addFlags?(command: Command): void;
  /** `words` are the arguments that `addFlags` has declared. */
  run(options: RunOptions, flags: Flags, words: string[]): Promise<Result>;
  /** The lines above the findings. */
  describe?(outcome: Result, paint: Paint): string[];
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
  addRunOptions(command)
    .option('--json', 'print one JSON object; progress goes to stderr')
    .option('--yes', 'answer yes to every question')
    .addHelpText('after', `\nExample:\n  ${definition.example}`);
  try {
    command.parse(argv, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    throw error;
  }
  const flags = command.opts() as ClusterFlags & Flags;
  let options: RunOptions;
  try {
    options = await runOptionsFrom(flags);
  } catch (error) {
    const findings = findingsOf(error);
    print(
      flags.json
        ? [JSON.stringify({ ok: false, findings }, null, 2)]
        : formatFindings(findings, painterFor(process.stdout)),
    );
    return EXIT.findings;
  }
  const signal = interruptSignal();
  const progress = await progressView(flags.json ? process.stderr : process.stdout);
  const ask: RunOptions['confirm'] = (losses) => progress.pause(() => confirmAtTerminal(losses, signal));
  const confirm = flags.yes ? () => true : process.stdin.isTTY ? ask : undefined;
  const outcome = await definition
    .run({ ...options, emit: progress.show, signal, confirm }, flags, command.args)
    .finally(() => progress.end());
  print(flags.json ? [JSON.stringify(outcome, null, 2)] : outcomeLines(definition, outcome));
  if (outcome.ok) return definition.exitCode?.(outcome, flags) ?? EXIT.ok;
  return signal.aborted ? EXIT.interrupted : EXIT.findings;
}

export function asSubcommand<Flags, Result extends Outcome>(definition: ClusterCommand<Flags, Result>): Subcommand {
  const main = (argv: string[]): Promise<number> => runClusterCommand(definition, argv);
  return { summary: definition.summary, load: () => Promise.resolve({ main }) };
}

function outcomeLines<Result extends Outcome>(definition: ClusterCommand<never, Result>, outcome: Result): string[] {
  const paint = painterFor(process.stdout);
  const parts = [
    definition.describe?.(outcome, paint) ?? [],
    formatFindings(outcome.findings, paint),
    definition.conclude(outcome, paint, performance.now()),
  ];
  return parts.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}

function print(lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(''));
}
