import { styleText } from 'node:util';

export type Tone = 'red' | 'yellow' | 'green' | 'cyan' | 'dim' | 'bold';
export type Paint = (tone: Tone, text: string) => string;

export const unpainted: Paint = (_, text) => text;

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && process.env.TERM !== 'dumb';
}

export function painterFor(stream: NodeJS.WriteStream): Paint {
  const usesColour = isTerminal(stream) && !process.env.NO_COLOR;
  return (tone, text) => (usesColour ? styleText(tone, text, { validateStream: false }) : text);
}

/** A host's text must not move the cursor or start a line of its own. */
export function oneLine(text: string): string {
  return text.replace(/\p{Cc}+/gu, ' ');
}

/** Rows as left-aligned columns. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column]!))
      .join('  ')
      .trimEnd(),
  );
}

export function seconds(milliseconds: number): string {
  return `${(milliseconds / 1000).toFixed(1)} s`;
}

export function utcTime(isoTime: string): string {
  return `${isoTime.slice(0, 19).replace('T', ' ')} UTC`;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** The columns that a line may fill. A file or a pipe has no limit. */
export function widthOf(stream: NodeJS.WriteStream): number {
  return isTerminal(stream) ? (stream.columns || 80) - 1 : Infinity;
}

export function clip(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, Math.max(0, width - 1))}…` : text;
}
