import { CST, Lexer } from 'yaml';

/** A quoted string or a bracketed collection that runs over several lines. */
export interface ContinuedValue {
  readonly start: number;
  readonly end: number;
}

const QUOTED = /"(?:[^"\\]+(?=["\\])|\\[^])*"|'(?:[^']+(?=')|'')*'/y;
// A quote opens a string only at the start of an item, so the apostrophe of "it's" does not.
const FLOW_PIECE = /(?<=\s)#.*|\s+|[[\]{},:?]|[&!][^\s,[\]{}]*|(?:[^\s[\]{},:]+|:(?![\s,[\]{}])|\s+(?=[^\s#]))+/y;
const MARKERS: readonly string[] = [CST.DOCUMENT, CST.FLOW_END, CST.SCALAR];

export function findContinuedValues(text: string): ContinuedValue[] {
  const found: ContinuedValue[] = [];
  for (let next = findNext(text, 0); next; next = findNext(text, lineEnd(text, next.end))) found.push(next);
  return found;
}

/**
 * PyYAML lets such values go on at any indentation, and the YAML specification does not. Blanks at the start of
 * their lines mean nothing, so adding some changes neither a value nor a line number.
 */
export function indentContinuations(text: string, values: readonly ContinuedValue[]): string {
  let indented = '';
  let done = 0;
  for (const { start, end } of values) {
    const margin = ' '.repeat(start - text.lastIndexOf('\n', start));
    indented += text.slice(done, start) + text.slice(start, end).replace(/\n(?!(?:---|\.\.\.)\s)/g, `\n${margin}`);
    done = end;
  }
  return indented + text.slice(done);
}

function findNext(text: string, from: number): ContinuedValue | undefined {
  let offset = from;
  let checkedUpTo = from;
  let previous = '';
  for (const token of new Lexer().lex(text.slice(from))) {
    if (offset >= checkedUpTo && previous !== CST.SCALAR && /^["'[{]/.test(token)) {
      const end = valueEnd(text, offset);
      if (end === undefined) return undefined;
      if (end > lineEnd(text, offset)) return { start: offset, end };
      checkedUpTo = end;
    }
    if (!MARKERS.includes(token)) offset += token.length;
    previous = token;
  }
  return undefined;
}

function valueEnd(text: string, start: number): number | undefined {
  let [offset, depth] = [start, 0];
  do {
    const first = text.charAt(offset);
    const piece = first === '"' || first === "'" ? QUOTED : FLOW_PIECE;
    piece.lastIndex = offset;
    if (!piece.test(text)) return undefined;
    offset = piece.lastIndex;
    depth += Number('[{'.includes(first)) - Number(']}'.includes(first));
  } while (depth > 0);
  return offset;
}

function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}
