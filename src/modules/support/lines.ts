/** The lines of a text without their line feeds; the last need not have one. */
export function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

export function textFrom(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}
