import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const STDERR = 2;

/** Node's own pipes to a child cannot be waited on, and a template cannot await. So these are named ones, which block. */
function blockingPipe(): { readEnd: number; writeEnd: number } {
  const folder = mkdtempSync(join(tmpdir(), 'tsprov-pipe-'));
  try {
    const path = join(folder, 'pipe');
    execFileSync('mkfifo', [path]);
    // Opening either end waits until the other is open.
    const both = openSync(path, 'r+');
    const ends = { readEnd: openSync(path, 'r'), writeEnd: openSync(path, 'w') };
    closeSync(both);
    return ends;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A program that takes turns with this one, a line each, on its descriptors 3 and 4. What it prints goes to stderr. */
export class LineProcess {
  private readonly child: ChildProcess;
  private readonly requests = blockingPipe();
  private readonly answers = blockingPipe();
  private readonly buffer = Buffer.alloc(1 << 16);

  constructor(program: string, args: readonly string[], env: NodeJS.ProcessEnv) {
    const theirs = [this.requests.readEnd, this.answers.writeEnd];
    // One that does not start gives no answer, which is reported.
    this.child = spawn(program, args, { env, stdio: ['ignore', STDERR, STDERR, ...theirs] }).on('error', () => {});
    this.child.unref();
    theirs.forEach((descriptor) => closeSync(descriptor));
  }

  /** Undefined if the program has ended. */
  exchange(line: string): string | undefined {
    try {
      writeFileSync(this.requests.writeEnd, `${line}\n`);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EPIPE') return undefined;
      throw error;
    }
    let answer = '';
    for (let size = 0; size === 0 || this.buffer[size - 1] !== 0x0a;) {
      size = readSync(this.answers.readEnd, this.buffer);
      if (size === 0) return undefined;
      answer += this.buffer.toString('latin1', 0, size);
    }
    return answer;
  }

  close(): void {
    closeSync(this.requests.writeEnd);
    closeSync(this.answers.readEnd);
    this.child.kill();
  }
}
