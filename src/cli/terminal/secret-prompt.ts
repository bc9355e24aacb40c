import { openSync, readSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { ReadStream } from 'node:tty';

const NEWLINE = 0x0a;

/** Asks at the terminal without showing what is typed. Without a terminal, one line of stdin is the answer. */
export async function askSecret(
  question: string,
  { visible = false, signal }: { readonly visible?: boolean; readonly signal?: AbortSignal } = {},
): Promise<string> {
  const terminal = openTerminal();
  process.stderr.write(question);
  try {
    return terminal ? await readTerminalLine(terminal, visible, signal) : readStdinLine();
  } finally {
    terminal?.destroy();
    if (!visible || !terminal) process.stderr.write('\n');
  }
}

function openTerminal(): ReadStream | undefined {
  try {
    return new ReadStream(openSync('/dev/tty', 'r')).setRawMode(true);
  } catch {
    return undefined;
  }
}

function readTerminalLine(terminal: ReadStream, visible: boolean, signal?: AbortSignal): Promise<string> {
  // In its ordinary mode, the terminal itself shows and edits the line.
  if (visible) terminal.setRawMode(false);
  const lines = createInterface({ input: terminal, terminal: !visible, signal });
  return new Promise<string>((resolve) => {
    lines.once('line', resolve).once('close', () => resolve(''));
    lines.once('SIGINT', () => {
      terminal.setRawMode(false);
      process.kill(process.pid, 'SIGINT');
    });
  }).finally(() => lines.close());
}

/** Byte by byte, so that the rest of stdin is left for whoever reads it next. */
function readStdinLine(): string {
  const bytes: number[] = [];
  const next = Buffer.alloc(1);
  while (readSync(0, next) === 1 && next[0] !== NEWLINE) bytes.push(next[0]!);
  return Buffer.from(bytes).toString().replace(/\r$/, '');
}
