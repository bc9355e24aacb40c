// Runs commands in a terminal, and saves what it then shows as a picture for the README.
import { realpathSync, writeFileSync } from 'node:fs';
import { Command } from 'commander';
import { positiveNumber } from '../src/cli/flags/values.js';
import { captureInTmux } from './picture/capture.js';
import { terminalSvg } from './picture/svg.js';

const command = new Command('npm run picture --')
  .argument('<file>', 'the SVG file to write')
  .argument('<commands...>', 'lines of shell, each in quotes')
  .option('--in <folder>', 'where to run them', '.')
  .option('--columns <count>', "the terminal's width", positiveNumber, 100)
  .option('--lines <count>', "how many of a command's last lines to keep", positiveNumber, 30)
  .parse();
const [file, ...commands] = command.args as [string, ...string[]];
const { in: cwd, columns, lines: limit } = command.opts<{ in: string; columns: number; lines: number }>();

const screen = commands.flatMap((line) => {
  const { lines, exitCode } = captureInTmux(line, columns, cwd);
  if (exitCode !== 0) command.error(`${lines.join('\n')}\n\nThat exited with ${exitCode}, so no picture was written.`);
  // tmux does not end the last line's colour.
  lines.push(`${lines.pop()}\x1b[0m`);
  const hidden = lines.length - 1 - limit;
  return hidden > 1 ? [lines[0]!, `\x1b[0;2m… ${hidden} lines\x1b[0m`, ...lines.slice(-limit)] : lines;
});
// The picture is public, and where it was taken is not.
const relative = screen.map((line) => line.replaceAll(`${realpathSync(cwd)}/`, ''));
writeFileSync(file, terminalSvg(relative, columns));
