import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { Command } from '../command.js';
import type { Session } from '../connection.js';
import { ConnectionLost, lastLines } from '../errors.js';
import type { CommandOptions, CommandResult } from '../host.js';
import { FrameReader, textOf } from './frame-reader.js';
import * as protocol from './protocol.js';

/** A session with readers on its output. */
export class FramedSession {
  readonly stdout: FrameReader;
  readonly stderr: FrameReader;

  constructor(readonly session: Session) {
    this.stdout = new FrameReader(session.stdout);
    this.stderr = new FrameReader(session.stderr);
  }

  /** What each stream gave before `marker`, or undefined if the session ended first. */
  async until(marker: string): Promise<[stdout: Buffer, stderr: Buffer] | undefined> {
    const [stdout, stderr] = await Promise.all([this.stdout.until(marker), this.stderr.until(marker)]);
    return stdout && stderr && [stdout, stderr];
  }

  close(): void {
    this.session.close();
    this.stdout.end();
    this.stderr.end();
  }
}

/** A long-lived `sh` on a host, which serves one request at a time. */
export class Shell {
  /** Resolves when the shell has ended or has been closed. */
  readonly closed: Promise<void>;
  /** Known one round trip after the start; the first request does not wait for it. */
  readonly pid: Promise<number | undefined>;
  isReusable = true;
  private readsBlocks = false;
  private markClosed!: () => void;

  constructor(readonly io: FramedSession) {
    this.closed = new Promise((resolve) => (this.markClosed = resolve));
    // One stream may end while the other still holds the last answer.
    const ends = [io.session.stdout, io.session.stderr].map((stream) =>
      new Promise((resolve) => stream.once('end', resolve).once('close', resolve)).then(
        () => (this.isReusable = false),
      ),
    );
    void Promise.all(ends).then(this.markClosed);
    io.session.stdin.write(protocol.SETUP);
    this.pid = io.stdout.until('\n').then((line) => {
      this.readsBlocks = line?.includes(protocol.BYTEWISE) === false;
      return line && Number.parseInt(line.toString(), 10);
    });
  }

  execute(request: protocol.Request, stdin: CommandOptions['stdin']): Promise<CommandResult> {
    const input = typeof stdin === 'string' ? Buffer.from(stdin) : stdin;
    if (input instanceof Readable) return this.stream(request, input);
    if (input && isStreamed(input) && !this.takesInline(input)) return this.stream(request, Readable.from(input));
    const marker = protocol.newMarker();
    this.io.session.stdin.write(protocol.requestText(request, input, marker));
    return this.answer(marker);
  }

  /** Runs `command` without a subshell. It must neither read its input nor exit. */
  evaluate(command: Command): Promise<CommandResult> {
    const marker = protocol.newMarker();
    this.io.session.stdin.write(protocol.inShellRequestText(command, marker));
    return this.answer(marker);
  }

  close(): void {
    this.isReusable = false;
    this.io.close();
    this.markClosed();
  }

  /** Binary data would grow threefold by its escapes. */
  private takesInline(input: Buffer): boolean {
    if (!this.readsBlocks || input.length > protocol.INLINE_TEXT_BYTES) return false;
    return protocol.printfFormat(input).length < 1.25 * input.length;
  }

  /** The command reads the session's own input, with no copy between. Ending that input spends the shell. */
  private async stream(request: protocol.Request, source: Readable): Promise<CommandResult> {
    this.isReusable = false;
    const { stdin } = this.io.session;
    const marker = protocol.newMarker();
    stdin.write(protocol.streamingRequestText(request, marker));
    const answered = async (): Promise<CommandResult> => {
      await this.pid;
      if (await this.io.stdout.until('\n')) source.pipe(stdin);
      return this.answer(marker);
    };
    // A source that fails leaves the input open, so that the command never takes a part for the whole.
    const failed = finished(source, { writable: false }).then(() => new Promise<never>(() => {}));
    try {
      return await Promise.race([answered(), failed]);
    } finally {
      source.unpipe(stdin).destroy();
    }
  }

  private async answer(marker: string): Promise<CommandResult> {
    await this.pid;
    const frames = await this.io.until(marker);
    const status = frames && (await this.io.stderr.until('\n'))?.toString();
    if (!frames || status === undefined) throw new ConnectionLost(lastLines(this.io.stderr.pending));
    if (status.endsWith(protocol.SPENT)) this.isReusable = false;
    return commandResult(Number.parseInt(status, 10), ...frames);
  }
}

export function isStreamed(stdin: CommandOptions['stdin']): boolean {
  return stdin instanceof Readable || Buffer.byteLength(stdin ?? '') > protocol.INLINE_INPUT_BYTES;
}

export function commandResult(exitCode: number, stdoutBytes: Buffer, stderrBytes: Buffer): CommandResult {
  let stdout: string | undefined;
  let stderr: string | undefined;
  return {
    exitCode,
    // Decoded on demand: a fetched file may be too large for a string.
    get stdout() {
      return (stdout ??= textOf(stdoutBytes));
    },
    get stderr() {
      return (stderr ??= textOf(stderrBytes));
    },
    stdoutBytes,
  };
}
