import { commandsOf } from '../../engine/task/read-ahead.js';
import { readTogether, separatorFor } from '../../transport/batch.js';
import type { CommandResult, HostReader } from '../../transport/host.js';

/**
 * A reader for one inspection, whose first round trip also makes the reads with which `later` starts. An answer serves
 * only the very same command, so a wrong guess costs time and never changes a result.
 */
export function readingEarly(host: HostReader, later: (host: HostReader) => Promise<unknown>): HostReader {
  const early = commandsOf((read) => later({ ...host, read }));
  const answers = new Map<string, CommandResult>();
  return {
    ...host,
    async read(command, options) {
      if (options) return host.read(command, options);
      if (early.length === 0) return answers.get(command.text) ?? host.read(command);
      const commands = [command, ...early.splice(0)];
      return readTogether((batch) => host.read(batch), commands, answers, separatorFor(host, commands));
    },
  };
}
