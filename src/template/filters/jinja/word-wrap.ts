import { PyError } from '../../../values/errors.js';

export interface WrapOptions {
  readonly width: number;
  readonly breaksLongWords: boolean;
  readonly breaksOnHyphens: boolean;
}

/** After a hyphen between letters, and on both sides of a dash written `--`. */
const BREAK_IN_WORD =
  /(?<=\p{L}\p{L}-|\p{L}-\p{L}-)(?=\p{L}-?\p{L})|(?<=[\w!"'&.,?])(?=--+\w)|(?<=[\w!"'&.,?]--+)(?=\w)/u;

/** Python counts code points, so text with a surrogate is held as a list of them. */
type Piece = string | readonly string[];

const toPiece = (text: string): Piece => (/[\uD800-\uDBFF]/.test(text) ? Array.from(text) : text);
const textOf = (piece: Piece): string => (typeof piece === 'string' ? piece : piece.join(''));
const isBlank = (piece: Piece): boolean => textOf(piece).trim() === '';

/** Fills lines greedily, as Python's `textwrap` does. */
export function wrapLine(text: string, options: WrapOptions): string[] {
  if (options.width < 1) throw new PyError('ValueError', 'the width must be at least 1');
  const words = text.match(/[\t-\r ]+|[^\t-\r ]+/g) ?? [];
  const isSplit = options.breaksOnHyphens && text.includes('-');
  const pending = (isSplit ? words.flatMap((word) => word.split(BREAK_IN_WORD)) : words).map(toPiece).reverse();
  const lines: string[] = [];
  while (pending.length > 0) {
    if (lines.length > 0 && isBlank(pending.at(-1)!)) pending.pop();
    const line = takeLine(pending, options);
    if (line.length > 0 && isBlank(line.at(-1)!)) line.pop();
    if (line.length > 0) lines.push(line.map(textOf).join(''));
  }
  return lines;
}

function takeLine(pending: Piece[], { width, breaksLongWords, breaksOnHyphens }: WrapOptions): Piece[] {
  const line: Piece[] = [];
  let room = width;
  while (pending.length > 0 && pending.at(-1)!.length <= room) {
    room -= pending.at(-1)!.length;
    line.push(pending.pop()!);
  }
  const next = pending.at(-1);
  if (!next || next.length <= width) return line;
  if (!breaksLongWords) return line.length > 0 ? line : [pending.pop()!];
  const hyphen = breaksOnHyphens ? next.slice(0, room).lastIndexOf('-') : -1;
  const end = hyphen > 0 && /[^-]/.test(textOf(next.slice(0, hyphen))) ? hyphen + 1 : room;
  pending[pending.length - 1] = next.slice(end);
  return [...line, next.slice(0, end)];
}
