import type { Inspection } from '../../engine/module.js';
import { ignore } from '../../transport/abort.js';
import { sendBatch, type BatchItem } from '../../transport/batch.js';
import type { Command } from '../../transport/command.js';
import type { CommandOptions, CommandResult, Host } from '../../transport/host.js';
import { isStreamed } from '../../transport/shell/shell.js';

type Change = NonNullable<Inspection['apply']>;

/** Of commands and input. The host's shell holds a batch in memory. */
const BATCH_BYTES = 4 * 2 ** 20;

interface Queued extends BatchItem {
  readonly mayLeaveProcesses: boolean;
  readonly answer: (result: CommandResult) => void;
  readonly ended: Promise<unknown>;
}

/**
 * Makes changes in order, in few round trips, and stops at the first that fails. Each must be one command, which it
 * sends at once and whose exit code alone tells a failure.
 */
export async function applyTogether(host: Host, changes: readonly Change[]): Promise<void> {
  let [queue, bytes]: [Queued[], number] = [[], 0];
  const flush = async (): Promise<void> => {
    const batch = queue;
    [queue, bytes] = [[], 0];
    if (batch.length === 0) return;
    const mayLeaveProcesses = batch.some((item) => item.mayLeaveProcesses);
    const results = await sendBatch((command, input) => host.run(command, { ...input, mayLeaveProcesses }), batch);
    for (const [index, result] of results.entries()) {
      batch[index]!.answer(result);
      await batch[index]!.ended;
    }
  };
  for (const change of changes) {
    let request: { command: Command; options: CommandOptions; answer: Queued['answer'] } | undefined;
    const ended = change({
      ...host,
      run: (command, options = {}) => new Promise((answer) => (request = { command, options, answer })),
    });
    // An earlier change may be the one whose failure is reported.
    ended.catch(ignore);
    if (request && !isStreamed(request.options.stdin)) {
      const { command, options, answer } = request;
      const stdin = Buffer.from((options.stdin ?? '') as Buffer | string);
      queue.push({ command, stdin, mayLeaveProcesses: options.mayLeaveProcesses ?? true, answer, ended });
      if ((bytes += command.text.length + stdin.length) > BATCH_BYTES) await flush();
      continue;
    }
    await flush();
    request?.answer(await host.run(request.command, request.options));
    await ended;
  }
  await flush();
}
