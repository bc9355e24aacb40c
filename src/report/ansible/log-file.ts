import { appendFileSync, openSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { ownUser } from '../../core/account.js';
import { messageOf } from '../../core/errors.js';
import { currentDateTime } from '../../values/datetime.js';

export type LogLevel = 'INFO' | 'WARNING' | 'ERROR';

/** `log_path`: all that is shown, in the form of Ansible's log. A log that cannot be written stops no run. */
export class LogFile {
  private descriptor: number | undefined;
  private hasFailed = false;
  private readonly origin = `p=${process.pid} u=${ownUser()} n=ansible`;

  constructor(
    private readonly path: string,
    private readonly warn: (message: string) => void,
  ) {}

  write(level: LogLevel, text: string): void {
    if (this.hasFailed) return;
    const time = currentDateTime(false).format('%Y-%m-%d %H:%M:%S,%f').slice(0, -3);
    const line = `${time} ${this.origin} ${level}| ${stripVTControlCharacters(text).replace(/^\n/, '')}\n`;
    try {
      appendFileSync((this.descriptor ??= openSync(this.path, 'a')), line);
    } catch (error) {
      this.hasFailed = true;
      this.warn(`The log ${this.path} cannot be written, and the run goes on without it: ${messageOf(error)}`);
    }
  }
}
