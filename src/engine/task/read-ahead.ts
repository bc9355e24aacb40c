import { guess, sideEffectCount } from '../../template/effects.js';
import { ignore } from '../../transport/abort.js';
import { readTogether } from '../../transport/batch.js';
import type { Command } from '../../transport/command.js';
import type { CommandResult } from '../../transport/host.js';

/** The reads that a later item of the loop is likely to make, and as whom. */
export interface Forecast {
  readonly access: string;
  readonly commands: readonly Command[];
}

/** How many items are read ahead for each that has changed nothing, while none has changed anything. */
const GROWTH = 8;
const MOST_ITEMS = 256;

/**
 * Answers a loop's reads from ones that were made early, several to a round trip. The items still run one by one, and
 * an answer serves only the very same command, until anything is written or a template has a side effect. So a wrong
 * forecast costs time, and never changes a result.
 */
export class ReadAhead {
  private readonly answers = new Map<string, CommandResult>();
  private access: string | undefined;
  private effects = sideEffectCount();
  private item = 0;
  /** The first item that has not been forecast. */
  private horizon = 0;
  private setbacks = 0;

  constructor(
    private readonly length: number,
    private readonly forecast: (item: number) => Forecast | undefined,
  ) {}

  startItem(item: number): void {
    this.item = item;
  }

  forget(): void {
    this.answers.clear();
    this.horizon = 0;
    this.setbacks++;
  }

  /** `access` stands for the connection, the user and the environment with which `send` runs a command. */
  async read(
    access: string,
    command: Command,
    send: (command: Command) => Promise<CommandResult>,
  ): Promise<CommandResult> {
    if (this.effects !== sideEffectCount() || access !== (this.access ?? access)) this.forget();
    [this.effects, this.access] = [sideEffectCount(), access];
    const known = this.answers.get(command.text);
    if (known) return known;
    const commands = this.item < this.horizon ? [command] : this.withLaterReads(command);
    if (commands.length === 1) return send(command);
    this.answers.clear();
    return readTogether(send, commands, this.answers);
  }

  private withLaterReads(command: Command): Command[] {
    const count = Math.min(MOST_ITEMS, Math.floor((GROWTH * this.item) / (1 + 2 * GROWTH * this.setbacks)));
    this.horizon = Math.min(this.length, this.item + 1 + count);
    const commands = new Map([[command.text, command]]);
    for (let item = this.item; count > 0 && item < this.horizon; item++) {
      const forecast = guess(() => this.forecast(item));
      if (forecast?.access !== this.access) continue;
      for (const each of forecast?.commands ?? []) commands.set(each.text, each);
    }
    return [...commands.values()];
  }
}

/** The commands that `start` sends before it waits for any answer. None is run. */
export function commandsOf(start: (read: (command: Command) => Promise<never>) => Promise<unknown>): Command[] {
  const commands: Command[] = [];
  start((command) => new Promise(() => void commands.push(command))).catch(ignore);
  return commands;
}
