import type { AnsibleConfig } from '../../core/ansible-config.js';
import type { ActivityEvent } from '../../core/events.js';
import { formatPosition } from '../../core/source.js';
import { isTerminal, oneLine } from '../style.js';
import { LogFile } from './log-file.js';

const COLOURS = {
  ok: '0;32',
  changed: '0;33',
  skipped: '0;36',
  failed: '0;31',
  unreachable: '1;31',
  warning: '1;35',
  detail: '1;30',
} as const;

export type Colour = keyof typeof COLOURS;

export interface Streams {
  readonly stdout: NodeJS.WriteStream;
  readonly stderr: NodeJS.WriteStream;
}

/** Writes lines in Ansible's colours. */
export class Screen {
  readonly usesColour: boolean;
  private readonly warned = new Set<string>();
  private readonly log: LogFile | undefined;

  constructor(
    private readonly streams: Streams,
    { noColor, forceColor, logPath }: Pick<AnsibleConfig, 'noColor' | 'forceColor' | 'logPath'>,
  ) {
    this.usesColour = forceColor || (isTerminal(streams.stdout) && !noColor && !process.env.NO_COLOR);
    if (logPath !== undefined)
      this.log = new LogFile(logPath, (message) => this.activity({ type: 'warning', message }));
  }

  paint(text: string, colour: Colour | undefined): string {
    if (colour === undefined || !this.usesColour) return text;
    return text.replace(/^.+$/gm, (line) => `\x1b[${COLOURS[colour]}m${line}\x1b[0m`);
  }

  line(text: string, colour?: Colour): void {
    this.streams.stdout.write(`${this.paint(text, colour)}\n`);
    this.log?.write(colour === 'failed' || colour === 'unreachable' ? 'ERROR' : 'INFO', text);
  }

  error(text: string): void {
    this.streams.stderr.write(`${text}\n`);
    this.log?.write('ERROR', text);
  }

  banner(title: string): void {
    const width = Math.max(79, (this.streams.stdout.columns ?? 0) - 1);
    this.line(`\n${title} ${'*'.repeat(Math.max(3, width - title.length))}`);
  }

  /** Each warning is shown once. Waits go to stderr, as they are not part of Ansible's output. */
  activity(event: ActivityEvent): void {
    if (event.type === 'notice') this.line(event.message);
    if (event.type === 'waiting') {
      const text = oneLine(`${event.host ? `[${event.host}] ` : ''}waiting for ${event.pending}`);
      this.streams.stderr.write(`${this.paint(text, 'detail')}\n`);
    }
    if (event.type !== 'warning') return;
    const text = `[WARNING]: ${event.position ? `${formatPosition(event.position)}: ` : ''}${event.message}`;
    if (this.warned.has(text)) return;
    this.warned.add(text);
    this.streams.stderr.write(`${this.paint(text, 'warning')}\n`);
    this.log?.write('WARNING', text);
  }
}
