/** Text for POSIX sh in which every interpolated value is quoted. Made by the `sh` tag. */
export class Command {
  constructor(readonly text: string) {}
}

export type CommandPart = string | number | bigint | Command | readonly CommandPart[];

export function quote(word: string): string {
  if (word.includes('\0')) throw new RangeError('a shell word cannot hold a NUL byte');
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

function render(part: CommandPart): string {
  if (part instanceof Command) return part.text;
  return typeof part === 'object' ? part.map(render).join(' ') : quote(String(part));
}

/**
 * Each value becomes one quoted word, an array one word an item, and a Command is spliced in as it is.
 * The literal parts are JavaScript strings as usual: write `\${name}` and `\\n` to pass them to the shell.
 */
export function sh(literals: TemplateStringsArray, ...parts: readonly CommandPart[]): Command {
  return new Command(literals.reduce((text, literal, index) => text + render(parts[index - 1]!) + literal));
}

/** Lets a trap on EXIT run after a signal too. PIPE is what a script gets for printing once its connection is cut. */
export const EXIT_ON_SIGNALS = sh`trap 'exit 1' HUP INT TERM PIPE`;

/** Runs commands one after another; undefined entries are left out. */
export function script(commands: readonly (Command | undefined)[]): Command {
  return new Command(commands.flatMap((command) => (command ? [command.text] : [])).join('\n'));
}
