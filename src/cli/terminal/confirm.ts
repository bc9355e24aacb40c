import { createInterface } from 'node:readline/promises';
import { oneLine } from '../../report/style.js';

/** Says what is about to be destroyed, and takes only a typed "yes" for consent. */
export async function confirmAtTerminal(losses: readonly string[], signal: AbortSignal): Promise<boolean> {
  process.stderr.write(`\nThis will:\n${losses.map((loss) => `  - ${oneLine(loss)}\n`).join('')}`);
  const terminal = createInterface({ input: process.stdin, terminal: false, signal });
  process.stderr.write('Type yes to go on: ');
  for await (const answer of terminal) return answer.trim().toLowerCase() === 'yes';
  return false;
}
