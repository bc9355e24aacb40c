import { accessSync, closeSync, constants, existsSync, openSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { InputError, messageOf } from '../../core/errors.js';
import type { TsprovEvent } from '../../core/public-events.js';
import type { ClusterLabel } from '../../operations/cluster-label.js';
import { EventStream } from '../../operations/event-stream.js';
import type { Outcome } from '../../operations/open-cluster.js';
import type { RunOptions } from '../../operations/open-run.js';
import type { Plan } from '../../operations/plan.js';
import { describeError, printError } from '../../report/errors.js';
import { junitXml } from '../../report/run/junit.js';
import { reportPage } from '../../report/run/page.js';
import { formatProfile } from '../../report/run/profile.js';
import { Timeline } from '../../report/run/timeline.js';
import { painterFor, widthOf } from '../../report/style.js';

export interface OutputFlags {
  readonly events?: string | undefined;
  readonly junit?: string | undefined;
  readonly report?: string | undefined;
  readonly profile?: boolean | undefined;
}

export const STDOUT = '-';

export function addOutputOptions(command: Command): Command {
  // `doctor` has a `--report` of its own.
  if (!command.options.some(({ long }) => long === '--report')) {
    command.option('--report <file>', 'write an HTML page with the timeline, the diffs and the findings');
  }
  return command
    .option('--junit <file>', 'write the tasks and findings as JUnit XML')
    .option('--events <file>', 'write each event as a line of JSON; - is stdout')
    .option('--profile', 'print the critical path and the slowest steps');
}

function unwritable(file: string, error: unknown): InputError {
  return new InputError(`the file cannot be written: ${messageOf(error)}`, {
    position: { file },
    code: 'report-unwritable',
    fix: 'Name a file in a folder that exists and that you may write to.',
  });
}

function checkWritable(file: string): void {
  try {
    if (statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? file === '') throw new Error('it is a folder');
    accessSync(existsSync(file) ? file : dirname(resolve(file)), constants.W_OK);
  } catch (error) {
    throw unwritable(file, error);
  }
}

/** The files and the profile that the flags ask for. A file that fails during the run never stops the run. */
export class RunOutputs {
  private readonly timeline = new Timeline();
  private readonly stream: EventStream | undefined;
  private readonly eventFile: number | undefined;
  private readonly failures = new Map<string, InputError>();
  private cluster: ClusterLabel = {};

  /** Throws InputError for a file that cannot be written, so that this is known before the run. */
  constructor(
    private readonly command: string,
    private readonly flags: OutputFlags,
  ) {
    const { events, junit, report, profile } = flags;
    const eventPath = events === STDOUT ? undefined : events;
    for (const file of [eventPath, junit, report]) if (file !== undefined) checkWritable(file);
    this.eventFile = eventPath === undefined ? undefined : openSync(eventPath, 'w');
    this.stream = events || junit || report || profile ? new EventStream((event) => this.record(event)) : undefined;
  }

  /** The same run, watched. */
  watch<Options extends RunOptions>(options: Options): Options {
    const { stream } = this;
    if (!stream) return options;
    const emit: RunOptions['emit'] = (event) => {
      stream.emit(event);
      options.emit?.(event);
    };
    const onLabel = (more: ClusterLabel): void => void (this.cluster = { ...this.cluster, ...more });
    return { ...options, emit, onLabel, secrets: stream.secrets };
  }

  /** Writes the files and prints the profile. Tells whether all could be written. */
  finish(outcome: Outcome, screen: NodeJS.WriteStream, plan?: Plan): boolean {
    const { command, timeline, eventFile } = this;
    const { junit, report, profile } = this.flags;
    this.stream?.end(outcome);
    if (eventFile !== undefined) closeSync(eventFile);
    if (junit) this.write(junit, junitXml(command, timeline));
    if (report) this.write(report, reportPage(command, timeline, this.cluster, plan));
    if (profile) screen.write(`${formatProfile(timeline, painterFor(screen), widthOf(screen)).join('\n')}\n`);
    for (const failure of this.failures.values()) printError(describeError(failure));
    return this.failures.size === 0;
  }

  private record(event: TsprovEvent): void {
    const { events } = this.flags;
    this.timeline.record(event);
    if (events === STDOUT) process.stdout.write(`${JSON.stringify(event)}\n`);
    else if (events) this.write(events, `${JSON.stringify(event)}\n`, this.eventFile);
  }

  private write(file: string, text: string, descriptor?: number): void {
    try {
      writeFileSync(descriptor ?? file, text);
    } catch (error) {
      this.failures.set(file, unwritable(file, error));
    }
  }
}
