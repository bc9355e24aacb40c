import { createHash, randomUUID } from 'node:crypto';
import { Command, script, sh } from './command.js';
import type { CommandOptions, CommandResult, HostReader } from './host.js';
import { printfFormat } from './shell/protocol.js';
import { commandResult } from './shell/shell.js';

export interface BatchItem {
  readonly command: Command;
  readonly stdin?: Buffer | undefined;
}

type Send = (command: Command, options: Pick<CommandOptions, 'stdin'>) => Promise<CommandResult>;

/**
 * Runs commands in order in one request, each in a subshell of its own, and stops after the first that fails. There is
 * a result for each that was started.
 */
export async function sendBatch(
  send: Send,
  items: readonly BatchItem[],
  marker: string = randomUUID(),
): Promise<CommandResult[]> {
  // Input may be secret, so it stays out of the command. The braces keep a part from being taken for the whole.
  const inputs = items.flatMap(({ stdin }, index) =>
    stdin?.length ? [`_tsprov_input${index}='${printfFormat(stdin)}'`] : [],
  );
  const steps = items.map(({ command, stdin }, index) => {
    const feed = new Command(stdin?.length ? `printf "$_tsprov_input${index}" |` : '');
    return sh`${feed} (${command}\n) || exit; _tsprov_next`;
  });
  const whole = await send(
    script([
      inputs.length > 0 ? sh`_tsprov_whole=; eval "$(cat)"; [ -n "$_tsprov_whole" ] || exit` : undefined,
      sh`_tsprov_next() { printf ${marker}; printf ${marker} >&2; }`,
      ...steps,
    ]),
    inputs.length > 0 ? { stdin: `{ ${inputs.join('\n')}\n_tsprov_whole=1; }` } : {},
  );
  const outputs = splitBytes(whole.stdoutBytes, marker, items.length + 1);
  const errors = whole.stderr.split(marker);
  return outputs.slice(0, items.length).map((stdout, index) => {
    const exitCode = index < outputs.length - 1 ? 0 : whole.exitCode || 1;
    return commandResult(exitCode, stdout, Buffer.from(errors[index] ?? ''));
  });
}

/**
 * Answers the first command, and keeps in `answers` what each gave, by its text. One that fails is not kept, so that it
 * is made again in its turn.
 */
export async function readTogether(
  send: Send,
  commands: readonly Command[],
  answers: Map<string, CommandResult>,
  marker?: string,
): Promise<CommandResult> {
  const items = commands.map((command) => ({ command }));
  const results = await sendBatch(send, items, marker);
  for (const [index, result] of results.entries())
    if (result.exitCode === 0) answers.set(commands[index]!.text, result);
  return results[0]!;
}

const SEED = randomUUID();

/** Text that no output is expected to hold. It is the same for one host and question, so that `ReadAhead` knows it again. */
export function separatorFor({ name }: HostReader, question: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify([SEED, name, question]))
    .digest('hex')
    .slice(0, 32);
}

/** At most `count` pieces; the last keeps its separators. */
export function splitBytes(bytes: Buffer, separator: string, count: number): Buffer[] {
  const pieces: Buffer[] = [];
  let start = 0;
  for (let end; pieces.length < count - 1 && (end = bytes.indexOf(separator, start)) >= 0;) {
    pieces.push(bytes.subarray(start, end));
    start = end + separator.length;
  }
  return [...pieces, bytes.subarray(start)];
}
