import { sh, type Command } from '../../transport/command.js';
import type { CommandResult } from '../../transport/host.js';
import { operand } from './host-path.js';

const BLOCK_BYTES = 2 ** 23;

/** A file of any size, one block a round trip. */
export async function* readBlocks(
  path: string,
  read: (command: Command) => Promise<CommandResult>,
): AsyncGenerator<Buffer> {
  for (let index = 0; ; index++) {
    // dd only seeks, because that of uutils 0.0.30 loses some of what it writes to a pipe.
    const command = sh`{ dd bs=${BLOCK_BYTES} skip=${index} count=0 && head -c ${BLOCK_BYTES}; } <${operand(path)}`;
    const { stdoutBytes } = await read(command);
    yield stdoutBytes;
    if (stdoutBytes.length < BLOCK_BYTES) return;
  }
}
