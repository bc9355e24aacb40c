import { PyError } from '../../../values/errors.js';

export interface WrapOptions {
  readonly width: number;
  readonly breaksLongWords: boolean;
  readonly breaksOnHyphens: boolean;
}

/** After a hyphen between letters, and on both sides of a dash written `--`. */
const BREAK_IN_WORD =
  /(?<=\p{L}\p{L}-|\p{L}-\p{L}-)(?=\p{L}-?\p{L})|(?<=[\w!"'&.,?])(?=--+\w)|(?<=[\w!"'&.,?]--+)(?=\w)/u;

/** Fills lines greedily, as Python's `textwrap` does. */
export function wrapLine(text: string, options: WrapOptions): string[] {
  if (options.width < 1) throw new PyError('ValueError', 'the width must be at least 1');
  const pieces = text.match(/[\t-\r ]+|[^\t-\r ]+/g) ?? [];
  const pending = pieces
    .flatMap((piece) => (options.breaksOnHyphens ? piece.split(BREAK_IN_WORD) : [piece]))
    .map((piece) => Array.from(piece))
    .reverse();
  const lines: string[] = [];
  while (pending.length > 0) {
    if (lines.length > 0 && isBlank(pending.at(-1)!)) pending.pop();
    const line = takeLine(pending, options);
    if (line.length > 0 && isBlank(line.at(-1)!)) line.pop();
    if (line.length > 0) lines.push(line.flat().join(''));
  }
  return lines;
}

function isBlank(piece: readonly string[]): boolean {
  return piece.join('').trim() === '';
}

function takeLine(pending: string[][], { width, breaksLongWords, breaksOnHyphens }: WrapOptions): string[][] {
  const line: string[][] = [];
  let room = width;
  while (pending.length > 0 && pending.at(-1)!.length <= room) {
    room -= pending.at(-1)!.length;
    line.push(pending.pop()!);
  }
  const next = pending.at(-1);
  if (!next || next.length <= width) return line;
  if (!breaksLongWords) return line.length > 0 ? line : [pending.pop()!];
  const hyphen = breaksOnHyphens ? next.slice(0, room).lastIndexOf('-') : -1;
  const endsAtHyphen = hyphen > 0 && next.slice(0, hyphen).some((character) => character !== '-');
  return [...line, next.splice(0, endsAtHyphen ? hyphen + 1 : room)];
}
