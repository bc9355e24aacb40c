import { escapeCodePoint } from '../text.js';
import type { YamlOutput } from './output.js';
import { LINE_BREAK, UNPRINTABLE, type ScalarStyle } from './scalar-style.js';

const ESCAPES = new Map(
  Array.from('\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029', (raw, index) => [raw, `\\${'0abtnvfre"\\NLP'[index]}`]),
);
const RUNS = / +|[\n\u2028\u2029]+|[^ \n\u2028\u2029]+/g;

/** `mayFold` allows a line break in place of a blank once the line is too long. */
export function writeScalar(output: YamlOutput, text: string, style: ScalarStyle, mayFold: boolean): void {
  if (style === '|' || style === '>') return writeBlock(output, text, style);
  output.token(style);
  if (style === '"') writeEscaped(output, text, mayFold);
  else writeFolded(output, style ? text.replaceAll("'", "''") : text, mayFold);
  output.write(style);
}

function writeFolded(output: YamlOutput, text: string, mayFold: boolean): void {
  const runs = text.match(RUNS) ?? [];
  runs.forEach((run, index) => {
    if (LINE_BREAK.test(run)) {
      // A single line break would be read back as a blank.
      output.lineBreak(run.startsWith('\n') ? `\n${run}` : run);
      output.startLine();
    } else if (run === ' ' && mayFold && output.isPastWidth && index > 0 && index < runs.length - 1) output.startLine();
    else output.write(run);
  });
}

function writeEscaped(output: YamlOutput, text: string, mayFold: boolean): void {
  const characters = Array.from(text);
  characters.forEach((character, index) => {
    const isInnerBlank = character === ' ' && index > 0 && index < characters.length - 1;
    if (isInnerBlank && mayFold && output.isPastWidth && characters[index - 1] !== ' ') {
      output.startLine();
      if (characters[index + 1] === ' ') output.write('\\');
    } else output.write(ESCAPES.get(character) ?? (UNPRINTABLE.test(character) ? hexEscape(character) : character));
  });
}

function hexEscape(character: string): string {
  return escapeCodePoint(character).replace(/[a-f]/g, (digit) => digit.toUpperCase());
}

function writeBlock(output: YamlOutput, text: string, style: '|' | '>'): void {
  const keepsBreaks = /(?:^|[\n\u2028\u2029])[\n\u2028\u2029]$/.test(text);
  const chomping = keepsBreaks ? '+' : LINE_BREAK.test(text.slice(-1)) ? '' : '-';
  output.token(`${style}${/^[ \n\u2028\u2029]/.test(text) ? output.step : ''}${chomping}`);
  output.lineBreak();
  output.needsEndMarker = keepsBreaks;

  const parts = text.split(/([\n\u2028\u2029]+)/);
  parts.forEach((part, index) => {
    if (index % 2 === 1) {
      const joinsLines =
        style === '>' && part.startsWith('\n') && [index - 1, index + 1].every((at) => /^[^ ]/.test(parts[at] ?? ''));
      output.lineBreak(joinsLines ? `\n${part}` : part);
    } else if (part) {
      output.startLine();
      writeFolded(output, part, style === '>');
    }
  });
}
